"""How to reach a search source."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Access:
    """The site's settings, as far as one source needs them."""

    base_url: str
    key: str = field(default="", repr=False)
    user_agent: str = ""
    proxy: str = field(default="", repr=False)
