"""Splits text into words and gives each one spelling, so that Müller, Mueller and MULLER meet."""

import re
import unicodedata

# Thai, kana, Han and Hangul: scripts in which spaces do not mark off the words.
_UNSPACED = (
    "\u0e01-\u0e4e\u3005-\u3007\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\u1100-\u11ff\uac00-\ud7a3"
    "\U00020000-\U000323af"
)
_SILENT = "\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u2060"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not letters to `re`
_LETTER = f"[^\\W_{_UNSPACED}]"

WORD = re.compile(
    f"{_LETTER}+(?:[{_SILENT}{_INDIC}]+{_LETTER}*)*(?:(?:\\+\\+|(?<=\\b[CFcf])#)(?!\\w))?"
    f"|[{_UNSPACED}]+"
)
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")

_GROUPED_FIGURE = re.compile(r"[1-9](?<![\d.,].)\d{0,2}([,.'’\u00a0\u202f])\d{3}(?:\1\d{3})*(?!\d)")
_ASCII_WORDS = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_SILENT_MARK = re.compile(f"[{_SILENT}]")
_LETTERS_WITHOUT_A_BASE = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
# Not the e of Steuer, Frauen or Quelle, nor an English ending as in issue, issues and issued.
_UMLAUT_E = re.compile(r"e(?:(?<=[ao]e)|(?<=ue)(?<![aeq]ue))(?![sd]?\b)")


def fold(text: str) -> str:
    if text.isascii():
        return _UMLAUT_E.sub("", text.lower())
    text = _SILENT_MARK.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _LETTERS_WITHOUT_A_BASE.items():
        text = text.replace(letter, plain)
    return _UMLAUT_E.sub("", unicodedata.normalize("NFC", text))


def plain_figures(text: str) -> list[str]:
    """18500 for each "18,500" or "18.500"."""
    return list(map(_digits, _GROUPED_FIGURE.finditer(text)))


def with_plain_figures(text: str) -> str:
    return _GROUPED_FIGURE.sub(_digits, text)


def _digits(figure: re.Match[str]) -> str:
    return "".join(filter(str.isdigit, figure[0]))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and UNSPACED_RUN.match(word) is not None


def pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, which stand in for words; a lone character for itself."""
    return [run[start : start + 2] for start in range(len(run) - 1)] or [run]


def split(text: str) -> list[str]:
    """The folded words of a text, in order."""
    words: list[str] = []
    for word in WORD.findall(fold(text)):
        words += pairs(word) if is_unspaced(word) else [word]
    return words


def findable(text: str) -> list[str]:
    """Every word under which a text can be found: `split`, and each CJK character alone."""
    folded = fold(text)
    if folded.isascii() and folded.isalnum():
        return [folded]
    if folded.isascii() and "+" not in folded and "#" not in folded:
        return folded.encode().translate(_ASCII_WORDS).decode().split()
    if not UNSPACED_RUN.search(folded):
        return WORD.findall(folded)
    words: list[str] = []
    for word in WORD.findall(folded):
        words += [*word, *pairs(word)] if len(word) > 1 and is_unspaced(word) else [word]
    return words


def spaced(text: str) -> str:
    """Its words between spaces, so that `in` finds only whole ones, and in their order."""
    return f" {' '.join(split(text))} "
