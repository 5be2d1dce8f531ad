"""What is known of a page's last version, so that an unchanged one need not be read again."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Stamp:
    """It is stored, so new fields need defaults."""

    etag: str = ""
    modified: str = ""
    body: str = ""  # a digest of the bytes
    text: str = ""  # and one of the text that counts
    edition: int = 0  # of the rules that read it
    title: str = ""
    given_name: str = field(default="", repr=False)  # the title that things were named after
    odd_looks: int = 0  # in a row, at which it gave data of another shape
    is_a_teaser: bool = False
    may_be_a_wall: bool = False  # ever since its first copy
    words: str = field(default="", repr=False)  # to confirm, until a copy is beyond doubt

    @property
    def conditions(self) -> dict[str, str]:
        """As headers of a request."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value and value.isascii()}
