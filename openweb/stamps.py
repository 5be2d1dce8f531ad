"""What is known of a page's last version, so that an unchanged one need not be read again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stamp:
    """It is stored, so new fields need defaults."""

    etag: str = ""
    modified: str = ""
    body: str = ""  # a digest of the bytes
    text: str = ""  # and one of the text that counts
    edition: int = 0  # of the rules that read it
    title: str = ""
    odd_looks: int = 0  # in a row, at which it gave data of another shape

    @property
    def conditions(self) -> dict[str, str]:
        """As headers of a request."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in headers.items() if value and value.isascii()}
