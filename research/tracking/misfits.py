"""Values that stand beside a column's words, and are still the answer to another question."""

import re
from itertools import dropwhile, takewhile

from filetext.views import STRUCK
from language import dates, quantities, units, words
from language.cues import Cue
from research.tracking import in_prose, values
from research.tracking.candidates import Candidate
from research.tracking.lines import LABEL_WORDS, NUMBERING, Lines
from research.tracking.naming import Names, essence
from research.tracking.restating import Restating
from research.tracking.tables import Column, Type

LINKING_WORDS = 3  # between a span of time and its date, as in "ten days starting on"
OPENING = 1000  # characters, in which a document says what it is
BESIDE_A_LABEL = 2  # other words, up to which a heading names what follows it
OFTEN = 5  # mentions, from which a word is one of a text's subjects
THE_PRICE = essence("price total amount sum Gesamtpreis Gesamtbetrag Summe Betrag")


class Misfits:
    def __init__(self, lines: Lines, column: Column, about: str, by_meaning: bool) -> None:
        self.lines, self.column, self.about, self.by_meaning = lines, column, about, by_meaning
        self.asked = essence(column.name)
        self.is_the_price = values.is_money(column) and (
            self.asked <= THE_PRICE or Cue.PRICE.is_all_of(column.name)
        )

    def answers_another(self, candidate: Candidate, is_named: bool) -> bool:
        """It asks the small models, so it is for a value that has been chosen."""
        restating = Restating(self.column.name, candidate.value.text, self.by_meaning)
        if self.is_the_price and not is_named:
            return bool(name := self._other_price(candidate)) and not restating.by_label(name)
        if self.column.type == Type.TEXT and self._is_another_text(candidate, is_named, restating):
            return True
        if candidate.is_labelled:
            label = _bare(candidate.label)
            is_plain = self.column.type == Type.DATE and len(label.split()) == 1
            is_a_part = is_plain and label.lower() in self.column.name.lower()
            return bool(label) and not (is_a_part or restating.by_label(label))
        if self.column.type == Type.DATE:
            return not is_named and self._dates_a_stranger(candidate)
        if not (self._has_a_figure(candidate) or self.column.is_numeric):
            return False
        after = self.lines.words((candidate.span[1], candidate.line.end)).rstrip(".")
        is_the_verb = self.lines.language == "de" and after.isalpha() and after.islower()
        return not restating.by_sentence(candidate.label, after * is_the_verb, is_named)

    def _has_a_figure(self, candidate: Candidate) -> bool:
        text, language = candidate.value.text, self.lines.language
        return bool(quantities.find(text, language) or dates.find(text, language))

    def _is_another_text(self, candidate: Candidate, is_named: bool, restating: Restating) -> bool:
        """Any words could be a text, so those with no figure need more to speak for them."""
        text, label, name = candidate.value.text, candidate.label, self.column.name
        if not candidate.is_labelled and in_prose.is_not_the_doer(label, name):
            return True
        if self._has_a_figure(candidate):
            return not candidate.is_labelled and self._starts_a_name(candidate)
        if not candidate.is_labelled:
            written = {word.strip(",.;") for word in self.lines.text.split()}
            is_ordinary = all(e in written or words.is_stop_word(e) for e in text.lower().split())
            is_shouted = f"{label} {text}".isupper()
            return is_ordinary or is_shouted or not in_prose.gives_it_the_role(label, name)
        is_long = len(text.split()) > LABEL_WORDS  # the colon is a title's, or within a sentence
        if essence(label) & self.asked:
            return is_long and label.islower()
        is_loose = is_long or essence(text) & self.asked
        return bool(is_loose) or not (is_named or restating.by_itself(label))

    def _starts_a_name(self, candidate: Candidate) -> bool:
        """As the number of "12 Quay Street" does, which is no value by itself."""
        said = self.lines.words((candidate.span[0], candidate.line.end)).split()
        is_bare = (figure := self.quantity(candidate)) and not figure.unit
        return bool(is_bare) and self.lines.language != "de" and "".join(said[1:2]).istitle()

    def _dates_a_stranger(self, candidate: Candidate) -> bool:
        """As in "Under the Master Lease dated 4 May", where nothing earlier has that name."""
        lines, line = self.lines, candidate.line
        before = lines.words((line.start, candidate.span[0]))
        if line == lines.all[0] or not (names := words.names(before)):
            return False
        opening, __, link = before.rpartition(names[-1])
        if len(link.split()) > LINKING_WORDS or not link[:1].isspace() or Cue.IS.is_in(before):
            return False
        is_itself = "this" in opening.lower().split()[-1:] or names[-1].lower().startswith("this ")
        is_known = essence(names[-1]) <= essence(lines.words((0, line.start)))
        return bool(opening and essence(link)) and not (is_itself or is_known)

    def _other_price(self, candidate: Candidate) -> str:
        """Such as "list price", where the column asks for a price with another word before it."""
        name = self.column.name.lower()
        ends = (name[n:] for n in range(1, len(name)))
        head = next((e for e in ends if e.isalpha() and essence(e) & THE_PRICE), "")
        if not head or head not in candidate.label.lower():
            return ""
        before, __, after = candidate.label.lower().rpartition(head)
        if Cue.EACH.is_in("".join(after.split()[:1])):
            return f"unit {head}"
        own = "".join(before.split()[-1:])
        is_its_kind = essence(own) <= essence(self.lines.said(self.lines.all[0]))
        if words.is_stop_word(own) or (is_its_kind and candidate.line != self.lines.all[0]):
            return ""
        return f"{own}{' ' * before.endswith(' ')}{head}"

    def may_be_replaced(self, candidate: Candidate) -> bool:
        """By a like figure after it, as in "was 2 years and is now 12 years", or in "£90 £70"."""
        lines, line, (start, end) = self.lines, candidate.line, candidate.span
        if not (own := self.quantity(candidate)):
            return False
        is_past = Cue.FORMERLY.is_all_of("".join(lines.words((line.start, start)).split()[-1:]))
        following = next((each for each in lines.all if each.start >= line.end), line)
        rest = lines.words((end, following.end if is_past else line.end))
        rest = STRUCK.sub("", rest).partition("|")[0]
        for each in quantities.find(rest, lines.language):
            are_durations = units.is_duration(own.unit) and units.is_duration(each.unit)
            is_alike = each.unit == own.unit and (own.unit or each.counted == own.counted)
            if (are_durations or is_alike) and each.text != own.text:
                between = rest[: each.start].strip(" ,->→")
                is_next = not between or Cue.PRICE.is_all_of(between)
                return is_past or is_next or not (candidate.is_labelled or self.column.is_numeric)
        return False

    def quantity(self, candidate: Candidate) -> quantities.Quantity | None:
        text, language = candidate.value.text, self.lines.language
        if self.column.type == Type.DATE or any(each.month for each in dates.find(text, language)):
            return None
        return next(iter(quantities.find(text, language)), None)

    def may_be_meant(self, candidate: Candidate) -> bool:
        """Not a sum for shipping, nor one that is denied or past, unless the column asks for it."""
        if self._is_said_of_another(candidate) or self._points_elsewhere(candidate):
            return False
        if self._is_misplaced(candidate):
            return False
        if not self.column.is_numeric and not self.quantity(candidate):
            return True
        if not self.column.is_numeric and candidate.is_labelled:  # "Previous result"
            first = "".join(candidate.label.split()[:1])
            return not (Cue.QUALIFIED.is_all_of(first) and essence(first) - self.asked)
        opening = self.lines.words((candidate.line.start, candidate.span[0])).split()[:3]
        said = " ".join([*opening * (not candidate.is_labelled), candidate.label])
        cues = [Cue.QUALIFIED, *[Cue.OTHER_SUM] * self.is_the_price]
        if any(cue.is_in(said) and not cue.is_in(self.column.name) for cue in cues):
            return False
        after = self.lines.words((candidate.span[1], candidate.line.end)).split()[:2]
        # "100 EUR less than" is a difference, and "100 EUR plus tax" a sum.
        is_a_difference = Cue.QUALIFIED.is_in("".join(after[:1])) and all(
            map(words.is_stop_word, after[1:])
        )
        return candidate.is_labelled or not (is_a_difference or words.denials(" ".join(after)))

    def _points_elsewhere(self, candidate: Candidate) -> bool:
        """As "Valid from" does for "Valid until", though only small words tell them apart."""
        pairs = ((of(candidate.label), of(self.column.name)) for of in (_particles, _codes))
        return candidate.is_labelled and any(a and b and a.isdisjoint(b) for a, b in pairs)

    def _is_misplaced(self, candidate: Candidate) -> bool:
        """A day at the wrong end of a span, or what follows a title that has the column's word."""
        lines, line, text = self.lines, candidate.line, candidate.value.text
        before = lines.words((line.start, candidate.span[0]))
        if self.about and not (candidate.is_labelled or line.is_row) and self.column.is_numeric:
            context = lines.document.page.title
            return is_anothers(before, self.asked, self.about, context)
        if self.column.type == Type.DATE or (not self.column.is_numeric and dates.parse(text)):
            said = candidate.label if candidate.is_labelled else before
            if any(is_another_day(e, self.column.name, lines.language) for e in {said, before}):
                return True
        if not candidate.is_labelled or self.column.is_a_figure:
            return False
        label = lines.words(line.lead) if candidate.by_lead else lines.said(line)
        others = essence(candidate.label) - self.asked
        if label == lines.document.page.title:
            return bool(others)
        if not candidate.by_lead or label.endswith(":"):
            return False
        # "Supply agreement" may head any sentence, and as a first line any words.
        is_a_heading = lines.said(line).endswith(".") or label == lines.said(lines.all[0])
        says_more = bool(essence(NUMBERING.sub("", label)) - self.asked)
        return len(others) > BESIDE_A_LABEL or (is_a_heading and says_more)

    def _is_said_of_another(self, candidate: Candidate) -> bool:
        """As in "Viewings are available from 8 January", unless the text is about viewings."""
        needs_a_subject = words.is_stop_word(self.column.name.split()[-1])
        # In "The tiles cost 40 EUR", the column's word is the verb.
        is_a_verb = (
            self.is_the_price and essence("".join(candidate.label.split()[-1:])) & self.asked
        )
        is_prose = (is_a_verb or self.column.type == Type.DATE) and not candidate.is_labelled
        if not (is_prose or (needs_a_subject and not self.column.is_numeric)):
            return False
        start = self.lines.words((candidate.line.start, candidate.span[0]))
        subject = _subject_of(start, self.asked)
        opening = (self.lines.said(e) for e in self.lines.all[:3] if e.start < candidate.line.start)
        itself = re.findall(r"(?i)\b(?:this|diese[rs]?) ((?:[^\s)]+ ?){1,2})", start)
        own = essence(" ".join([self.about, self.lines.document.page.title, *opening, *itself]))
        if not subject or subject[-1] & own:
            return False
        if is_a_verb and any(word & (own | THE_PRICE) for word in subject):
            return False
        return (
            sum(term in subject[-1] for term in words.terms(self.lines.text[: 5 * OPENING])) < OFTEN
        )


def is_a_yardstick(sentence: str, names: Names) -> bool:
    """Whether it names a row only to compare, as "It costs €90, which is less than the Auk"."""
    if not (found := Cue.COMPARED.pattern.search(sentence)):
        return False
    before = sentence[: found.start()]
    return any(map(str.isdigit, before)) and not names.rows_in(before)


def _bare(label: str) -> str:
    """Without its figures and asides."""
    return " ".join(re.sub(r"\([^()]*\)|(?<!\w)\d\S*", " ", label).split())


def _codes(name: str) -> set[str]:
    """As in "Vitamin D" and "Free T4"."""
    return set(re.findall(r"(?<=\w[ -])[A-Z]\d{0,3}\b(?![./])", name))


def _particles(name: str) -> set[str]:
    """The small words that end it or hang on a word, as in "Check-in time"."""
    ends = re.findall(r"(?<=-)[^\W\d]+|(?<= )[^\W\d]+$", name.lower())
    return set(filter(words.is_stop_word, ends))


def _subject_of(before: str, asked: set[str]) -> list[set[str]]:
    """The terms of each word that the column's is said of. `before` is a sentence up to a value."""
    *earlier, clause = re.split("[,;:(]", before.rstrip(":"))
    kept = (e for e in clause.split() if Cue.IS.is_all_of(e) or not Cue.NOW.is_all_of(e))
    said = list(map(essence, kept))
    said = said[: next((n for n, word in enumerate(said) if word & asked), 0)]
    if earlier and said and not any(said) and clause.split()[0] == "which":
        return [*takewhile(bool, map(essence, earlier[-1].split()[::-1]))][::-1]
    return list(takewhile(bool, dropwhile(lambda word: not word, said)))


def is_anothers(before: str, asked: set[str], name: str, context: str) -> bool:
    """As after "A spare key costs", unless the thing's `name` or its `context` is about keys."""
    if not essence("".join(before.split()[-1:])) & asked:
        return False
    *opening, rest = re.split(" (?:and|but|und|aber) ", before)[-1].rsplit(" the ", 1)
    # In "Next year the Auk costs", unlike "A key for the Auk costs", the subject starts there.
    is_an_object = opening and not essence("".join(opening[0].split()[-1:]))
    subject = _subject_of(" ".join([*opening, rest]) if is_an_object else rest, asked)
    is_named = essence(name) <= set().union(*subject)
    return bool(subject) and not (is_named or subject[-1] & essence(f"{name} {context}"))


def is_another_day(before: str, column: str, language: str | None) -> bool:
    """One that a span counts from, a start where the column asks for an end, or the reverse."""
    last = [word.strip(":,") for word in before.split()[-2:]]
    said = next(filter(None, map(_side, last[::-1])), None)
    if said and (asked := _side(column)):
        return said != asked
    for span in quantities.find(before, language)[-1:]:
        link = before[span.end :].split()
        is_linked = 0 < len(link) <= LINKING_WORDS and all(map(str.isalpha, link))
        is_a_span = units.is_duration(span.unit or units.named_in(before[span.start :]))
        if is_a_span and is_linked and link[-1].islower() and said != Cue.UNTIL:
            return not essence(" ".join(link)) & essence(column)
    return False


def _side(words: str) -> Cue | None:
    found = [cue for cue in (Cue.SINCE, Cue.UNTIL) if cue.is_in(words)]
    return found[0] if len(found) == 1 else None
