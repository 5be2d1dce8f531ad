"""Which records an imported note may be, by its name or by its text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from uuid import UUID

from language import spelling
from vault import keyring
from vault.models import Record
from vault.readers import Note

MOSTLY = 0.9
_FOLDER = "/"


@dataclass(frozen=True)
class Candidates:
    """The newest first."""

    placed: list[Record]  # the same name, in a zip or folder of the same name
    shifted: list[Record]  # the same, but for a top folder that has come or gone
    namesakes: list[Record]  # the same name, from anywhere
    twins: list[Record]  # the same text when it was imported, in this collection

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Matcher:
    """Makes the fingerprints that a record keeps of its file, and finds records by them."""

    def __init__(self, owner_id: int, collection_id: UUID) -> None:
        self.key, self.collection_id = keyring.user_key(owner_id), collection_id
        self.mine = Record.objects.filter(owner_id=owner_id)
        self._of_name = lru_cache(maxsize=5000)(partial(keyring.fingerprint, self.key))

    def look_up(self, notes: list[Note]) -> Callable[[Note, set[UUID]], Candidates]:
        """The function gives the candidates for one of these notes, without those in the set."""
        places = [each for note in notes for each in (self.place(note), *self._shifted(note))]
        origins = [each for note in notes for each in self._origins(note)]
        prints = {id(note): self._either_mark(note) for note in notes}
        by_place = self._by("place", places)
        by_origin = self._by("origin", origins)
        by_text = self._by("imported_as", [each for some in prints.values() for each in some])

        def candidates(note: Note, taken: set[UUID]) -> Candidates:
            def free(found: dict[str, list[Record]], names: Iterable[str]) -> list[Record]:
                return [each for name in names for each in found[name] if each.pk not in taken]

            twins = free(by_text, prints[id(note)])
            return Candidates(
                free(by_place, [self.place(note)]),
                free(by_place, self._shifted(note)),
                free(by_origin, self._origins(note)),
                [each for each in twins if note.home or each.collection_id == self.collection_id],
            )

        return candidates

    def origin(self, note: Note) -> str:
        return "" if note.home else self._of_name(self.collection_id, note.identity_in_source)

    def place(self, note: Note) -> str:
        collection = None if note.home else self.collection_id
        return self._of_name(collection, note.source, note.identity_in_source)

    def lot_of_folder(self, location: str) -> str:
        return _FOLDER + self._of_name(self.collection_id, "folder", location)[1:]

    def lot_of_upload(self, import_id: UUID, source: str) -> str:
        return self._of_name(import_id, source)

    def prints(self, note: Note) -> tuple[str, str]:
        """What `imported_as` holds for this note: today, and as version 0.1.0 wrote it.

        No migration can rewrite the old one, since the file's identity in it was never stored.
        """
        parts = (note.title, note.body, note.date, note.is_journal, note.never_share)
        return (
            keyring.fingerprint(self.key, *parts),
            keyring.fingerprint(self.key, note.identity, *parts),
        )

    def was_imported_as(self, note: Note, record: Record) -> bool:
        return record.imported_as in self._either_mark(note)

    def _either_mark(self, note: Note) -> list[str]:
        return [*self.prints(note), *self.prints(replace(note, never_share=not note.never_share))]

    def _origins(self, note: Note) -> list[str]:
        names = () if note.home else dict.fromkeys([note.identity_in_source, note.identity])
        return [self._of_name(self.collection_id, name) for name in names]

    def _shifted(self, note: Note) -> list[str]:
        return [self._of_name(self.collection_id, *alias) for alias in note.aliases]

    def _by(self, column: str, values: list[str]) -> dict[str, list[Record]]:
        found = self.mine.select_for_update().filter(**{f"{column}__in": values})
        by_value = defaultdict(list)
        for record in sorted(found, key=lambda record: record.created_at, reverse=True):
            by_value[getattr(record, column)].append(record)
        return by_value


def are_two_folders(lot: str, other: str) -> bool:
    return lot != other and is_a_folder(lot) and is_a_folder(other)


def is_a_folder(lot: str) -> bool:
    """One whose whole path is known, which a browser does not tell."""
    return lot.startswith(_FOLDER)


def continues(old: str, new: str) -> bool:
    """Whether `new` has every figure of `old` and nearly all its words, however it is laid out.

    Two invoices differ in little but their figures.
    """
    was = Counter(spelling.split(old))
    lost = was - Counter(spelling.split(new))
    has_figures = not any(letter.isdigit() for word in lost for letter in word)
    return has_figures and was.total() - lost.total() >= MOSTLY * was.total() > 0
