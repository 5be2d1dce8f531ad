"""How Nightbrief names itself to the sites and services that it asks."""

from importlib.metadata import version


def user_agent(contact: str) -> str:
    """`contact` is an address or an email address at which the operator can be reached."""
    # A header holds one line of ASCII.
    contact = " ".join(contact.encode("ascii", "ignore").decode().split())
    product = f"Nightbrief/{version('nightbrief')}"
    return f"{product} ({contact})" if contact else product
