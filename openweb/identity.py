"""How Nightbrief names itself to the sites and services that it asks."""

import re
from importlib.metadata import version


def is_contact(text: str) -> bool:
    """Whether it holds an email or web address. Wikipedia takes nothing else for a contact."""
    return re.search(r"[^\s(]@\w|https?://\w", text) is not None


def user_agent(contact: str) -> str:
    """`contact` is an address or an email address at which the operator can be reached."""
    # A header holds one line of ASCII.
    contact = " ".join(contact.encode("ascii", "ignore").decode().split())
    product = f"Nightbrief/{version('nightbrief')}"
    return f"{product} ({contact})" if contact else product
