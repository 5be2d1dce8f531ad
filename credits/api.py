from accounts.callers import ApiRequest
from credits import ledger
from credits.models import Account
from plumbing import rest

router = rest.router("Account")


class Credits(rest.Camel):
    available: int
    held: int
    spent: int


@router.get("/me/credits", response=rest.replies(ok=Credits))
def get_credits(request: ApiRequest) -> Account:
    return ledger.balance(request.auth.user)
