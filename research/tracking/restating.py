"""Whether a value's own words say what its column asks, or only share a word with it.

The entailment model finds that nearly any sentence with a figure entails "The <column> is
<figure>". The reverse tells more: the words of a right value add nothing to that statement.
"""

from itertools import product

from language import models, words
from language.cues import Cue
from research.tracking.naming import MONEY, essence, meaning

STEM = 4  # letters, from which two words that start or end alike are related
RESTATED, LIKELY, POSSIBLE = 0.95, 0.85, 0.5  # by the entailment model
KINDRED, SAME = 0.875, 0.975  # the closeness of two lone words, and of two with one value
ALIKE = 0.85  # the same for two names, which may be in different languages
VALUE = 40  # characters of it that the models read
_TOTAL = meaning("total")  # it qualifies the word after it


def are_related(one: set[str], other: set[str]) -> bool:
    """As "deliver" and "delivery" are."""
    pairs = (sorted((a, b), key=len) for a in one for b in other)
    return any(a == b or (len(a) >= STEM and b.startswith(a)) for a, b in pairs)


class Restating:
    def __init__(self, name: str, value: str, by_meaning: bool) -> None:
        self.name, self.value, self.by_meaning = name.lower(), value[:VALUE], by_meaning
        self.has_an_acronym = any(map(str.isupper, name.replace("-", " ").split()))

    def by_label(self, label: str) -> bool:
        """As "Journey time" does "Travel time", and "Peak power" does not "Rated power"."""
        label = label.lower()
        own, wanted = _beyond(label, self.name), _beyond(self.name, label)
        if not wanted:  # "Weight limit" is a limit, and "Rent amount" is the rent
            *first, last = label.split()
            is_a_head = last in own and bool(first) and not _beyond(first[-1], self.name)
            is_a_head &= meaning(self.name) != _TOTAL and not Cue.NET_OR_GROSS.is_all_of(last)
            return not (is_a_head and self.by_meaning) or self._follows(self.name, label, POSSIBLE)
        if not own:
            return self._follows(label, self.name, LIKELY)
        if meaning(label) & meaning(self.name):
            return self._agrees_with(label) and self._are_synonyms(" ".join(own), " ".join(wanted))
        return all(self._fits_as_a_compound(*pair) for pair in product(own, wanted))

    def by_itself(self, label: str) -> bool:
        """With a value that both names share, even "Title" looks like "Company"."""
        if not self.by_meaning:
            return False
        said, asked = models.embed([label.lower(), self.name])
        return bool(said @ asked >= ALIKE)

    def by_sentence(self, before: str, after: str, is_named: bool) -> bool:
        """As "The battery lasts" does "Battery life", and "The battery is full after" does not."""
        said, asked = before.split(), essence(self.name)
        places = [n for n, word in enumerate(said) if are_related(essence(word), asked)]
        if not places:
            return True
        start, link = places[-1], said[places[-1] + 1 :]
        if self._is_another_compound(said[start]):
            return False
        while start - 1 in places:
            start -= 1
        if is_named and not all(are_related({e}, essence(" ".join(said[start:]))) for e in asked):
            start, is_named = places[0], False  # "Room service costs" does not name a room's price
        # In "The fee for late rent is", the sentence is about the fee.
        is_an_object = any(map(Cue.OF.is_all_of, said[max(start - 2, 1) : start]))
        is_an_object &= not Cue.OF.is_all_of(" ".join(link))
        if is_named and not is_an_object and _only_links(link):
            return True
        while start and (is_an_object or words.is_stop_word(said[start - 1])):
            start -= 1
        opening = said[start : places[-1] + 1]
        stated = " ".join([*opening, *_without_objects(link), self.value, *after.split()])
        return self._entails(RESTATED, (self._statement(self.name), f"{stated}."))

    def _is_another_compound(self, word: str) -> bool:
        """As the noun "Mietbeginn" is for "Miete"."""
        is_longer = word.istitle() and len(word) >= len(self.name) + STEM and " " not in self.name
        return is_longer and not self._fits_as_a_compound(word.lower(), self.name)

    def _fits_as_a_compound(self, word: str, wanted: str) -> bool:
        """A "Kaltmiete" is a "Miete", which a "Mieterhöhung" is not. Nor is it a "Warmmiete"."""
        if word[-STEM:] == wanted[-STEM:]:
            return word.endswith(wanted)
        if word[:STEM] != wanted[:STEM]:
            return True
        is_its_sum = any(meaning(word[n:]) & MONEY for n in range(len(wanted) - 1, len(wanted) + 2))
        if is_its_sum and word.startswith(wanted[:-1]):  # "Mietpreis"
            return True
        if not self.by_meaning:
            return False
        first, second = models.embed([f"{each}: {self.value}" for each in (word, wanted)])
        return bool(first @ second >= SAME)

    def _agrees_with(self, label: str) -> bool:
        """Opposites are as close in meaning as synonyms, but entail nothing."""
        said, asked = self._statement(label), self._statement(self.name)
        return self._entails(LIKELY, (said, asked), (asked, said))

    def _are_synonyms(self, one: str, other: str) -> bool:
        """Without the word that two names share, since it makes any two look alike."""
        if self.has_an_acronym:
            return False
        if self._entails(RESTATED, (one, other), (other, one)):
            return True
        said, asked = f"It is about the {one}.", f"It is about the {other}."
        first, second = models.embed([one, other])
        return first @ second >= KINDRED and self._entails(LIKELY, (said, asked), (asked, said))

    def _follows(self, given: str, claimed: str, least: float) -> bool:
        return self._entails(least, (self._statement(given), self._statement(claimed)))

    def _statement(self, name: str) -> str:
        return f"The {name} is {self.value}."

    def _entails(self, least: float, *pairs: tuple[str, str]) -> bool:
        return self.by_meaning and all(each.supports >= least for each in models.entail(pairs))


def _beyond(text: str, other: str) -> list[str]:
    """The words of `text` that `other` lacks."""
    known = meaning(other)
    return [word for word in text.replace("-", " ").split() if meaning(word) - known]


def _only_links(link: list[str]) -> bool:
    """As "of", "is now" and "for the flat is" do, unlike "limit is" and "is due within"."""
    verb = Cue.IS.pattern.search(text := " ".join(link))
    if len(link) == 2 + bool(verb and not verb.start()) and Cue.REACHED.is_all_of(link[-1]):
        return True
    if not verb:
        return not link or (len(link) == 1 and Cue.OF.is_all_of(text))
    attribute, rest = text[: verb.start()].split(), text[verb.end() :]
    is_plain = all(Cue.NOW.is_all_of(e) or e.endswith(("ly", "lich")) for e in rest.split())
    return is_plain and (not attribute or any(map(words.is_stop_word, attribute[:2])))


def _without_objects(link: list[str]) -> list[str]:
    """Of "deliver the chairs within", the chairs are no part of the question.

    Nor are the parts, of "covers parts and labour for". The model lets "requires" pass as well, so
    no other verb loses a bare object.
    """
    for place, word in enumerate(link[:-2]):
        if word in ("the", "your", "all"):
            start = place - 1 if place and words.is_stop_word(link[place - 1]) else place
            return [*link[:start], *link[place + 2 :]]
    if link[:1] == ["covers"] and link[-1] == "for":
        is_bare = not any(words.is_stop_word(each) for each in link[:-1] if each != "and")
        return [link[0], link[-1]] if is_bare else link
    return link
