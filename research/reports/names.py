"""Authors' names in the parts that reference managers sort and abbreviate by."""

from dataclasses import dataclass

SUFFIXES = {"jr", "sr", "ii", "iii"}


@dataclass(frozen=True)
class Name:
    """Without a given name it is an institution's, or the only one that a person has."""

    family: str
    given: str = ""
    suffix: str = ""


def split_name(written: str) -> Name:
    """Of a person: "Curie, Marie", "Marie Curie" or "Ludwig van Beethoven Jr."."""
    parts = [part.split() for part in written.split(",") if part.strip()] or [[""]]
    has_suffix = sum(map(len, parts)) > 2 and parts[-1][-1].rstrip(".").lower() in SUFFIXES
    suffix = parts[-1].pop() if has_suffix else ""
    words, *rest = filter(None, parts)
    if rest:
        return Name(" ".join(words), ", ".join(map(" ".join, rest)), suffix)
    start = next((n for n, word in enumerate(words) if n and word[0].islower()), len(words) - 1)
    return Name(" ".join(words[start:]), " ".join(words[:start]), suffix)
