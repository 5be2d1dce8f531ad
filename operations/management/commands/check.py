from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.base import CommandError
from django.core.management.commands import check

from operations.following import JobCommand
from plumbing.errors import Refusal
from research import checks_api
from research.checks import claims
from research.checks.claims import Verdict
from research.jobs import checking
from research.models import State
from research.reports.spans import printable

COULD_NOT_CHECK = 2  # 1 says that something differs


class Command(JobCommand, check.Command):
    help = (
        "Check a Markdown, HTML or Word file against the pages that it cites, and exit with 1 if "
        "anything differs. Without a file, run Django's checks of the project."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        check.Command.add_arguments(self, parser)  # type: ignore[arg-type]
        self.add_user_argument(parser)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if _is_a_file(args) and not isinstance(error, Differs) and error.returncode == 1:
                error.returncode = COULD_NOT_CHECK
            raise

    def handle(self, *args: Any, **options: Any) -> None:
        if not _is_a_file(args):
            check.Command.handle(self, *args, **options)
        elif len(args) > 1:
            raise Refusal("Name one file.")
        else:
            self.check_file(args[0], options["user"])

    def check_file(self, name: str, user: str | None) -> None:
        with Path(name).open("rb") as file:
            draft = checking.of_text(
                checking.text_of_file(name, file.read(checking.MAX_FILE_BYTES + 1))
            )
        job = self.follow(checking.start(self.payer(user), draft))
        if job.state != State.COMPLETED:
            raise CommandError(job.explanation)
        found = checks_api.described(job)
        for claim in found.claims:
            lines = [f"{claim.verdict}: {claim.text}", claim.reason, claim.quote, claim.url]
            shown = lines[:1] if claim.verdict == Verdict.MATCHES else lines
            self.stdout.write(printable("\n    ".join(" ".join(x.split()) for x in shown if x)))
        for line in (*(f"no source: {each}" for each in found.uncited_figures), *found.notices):
            self.stdout.write(printable(line))
        if found.uncited_sentences:
            self.stdout.write(f"Sentences that cite nothing: {found.uncited_sentences:,}")
        self.stdout.write(f"{claims.summary(job.report.claims)} A match is not proof.")
        verdicts = {claim.verdict for claim in found.claims}
        if Verdict.DIFFERS in verdicts:
            raise Differs("The text differs from its sources.")
        if verdicts == {Verdict.UNREADABLE}:
            raise CommandError("No cited page could be read.")


class Differs(CommandError):
    pass


def _is_a_file(args: tuple[str, ...]) -> bool:
    """Django's own command takes the labels of apps."""
    return not {config.label for config in apps.get_app_configs()}.issuperset(args)
