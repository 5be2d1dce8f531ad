"""How to reach a search source."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Access:
    """The site's settings, as far as one source needs them."""

    base_url: str
    key: str = field(default="", repr=False)
    user_agent: str = ""
    proxy: str = field(default="", repr=False)
    folder: Path | None = None  # in which the site's processes keep one pace together
