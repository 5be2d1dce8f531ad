"""What a job searched, read and skipped, and the part of the report that says so."""

from collections import Counter
from dataclasses import dataclass, field

from language.translation import gettext as _
from research.engine.documents import Document
from research.reports.content import Unread
from research.reports.escaping import as_code, escape
from research.reports.links import without_sign_in

MAX_SKIPPED = 60


@dataclass
class Trail:
    searches: dict[str, dict[str, str]] = field(default_factory=dict)  # words, source, outcome
    problems: dict[str, str] = field(default_factory=dict)  # by source
    read: list[Document] = field(default_factory=list)
    attached: list[str] = field(default_factory=list)  # titles
    skipped: dict[str, str] = field(default_factory=dict)  # the cause, by address
    left_out: dict[str, str] = field(default_factory=dict)  # the same, for the filters
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # remarks that stand above the report
    answered: dict[str, None] = field(default_factory=dict)  # the searches that a source served
    cures: dict[str, None] = field(default_factory=dict)  # for an operator
    ran_out_of_time: bool = False
    unread: dict[str, Unread] = field(default_factory=dict)  # by source or address

    def source_missed(self, name: str, cause: str, *, is_relied_on: bool) -> None:
        self.problems.setdefault(name, cause)
        if is_relied_on or name not in self.unread:
            self.unread[name] = Unread(name, cause, is_relied_on=is_relied_on)

    def page_missed(self, url: str, cause: str, *, is_relied_on: bool) -> None:
        self.skipped[url] = cause
        self.unread[url] = Unread(_shown(url).partition("://")[2], cause, _shown(url), is_relied_on)

    @property
    def notices(self) -> tuple[str, ...]:
        late = _("The time ran out, so this rests on what had been read by then.")
        warnings = [*self.warnings, late] if self.ran_out_of_time else self.warnings
        return (*self.troubles, *dict.fromkeys(warnings))

    @property
    def troubles(self) -> list[str]:
        return [why if name in why else f"{name}: {why}" for name, why in self.problems.items()]

    @property
    def is_search_down(self) -> bool:
        return bool(self.problems and not self.answered)

    @property
    def search_trouble(self) -> str:
        return " ".join(
            [
                *self.troubles,
                *(_("For an operator: %(cure)s") % {"cure": cure} for cure in self.cures),
            ]
        )

    @property
    def _tally(self) -> str:
        counts = {"searches": len(self.searches), "pages": len(self.read)}
        return _("Searches: %(searches)s. Pages read: %(pages)s.") % counts

    def facts(self) -> str:
        """For a writer, who should know what the research could not see."""
        counts = f"The research made {len(self.searches)} searches and read {len(self.read)} pages."
        missed = f"{len(self.skipped)} more could not be used." if self.skipped else ""
        return " ".join(filter(None, [counts, missed, *self.notices, *self.remarks]))

    def why_nothing(self) -> str:
        """For a job that ends without one usable passage."""
        causes = Counter([*self.skipped.values(), *self.left_out.values()]).most_common(4)
        return " ".join(
            [
                self._tally,
                *self.notices,
                *(
                    _("Skipped (%(count)s): %(cause)s") % {"count": count, "cause": cause}
                    for cause, count in causes
                ),
            ]
        )

    def as_markdown(self) -> str:
        left = _("Skipped: %(count)s.") % {"count": len(self.skipped) + len(self.left_out)}
        skipped = [f"{as_code(_shown(url))}: {escape(why)}" for url, why in self.skipped.items()]
        if more := len(skipped[MAX_SKIPPED:]):
            skipped[MAX_SKIPPED:] = [_("And %(count)s more.") % {"count": more}]
        filtered = Counter(self.left_out.values())
        sections = {
            _("Searched"): [
                f"{as_code(words)}: {escape(', '.join(f'{s} ({n})' for s, n in found.items()))}"
                for words, found in self.searches.items()
            ],
            _("Trouble with sources"): [escape(each) for each in self.troubles],
            _("Read"): [
                *(_("%(title)s, attached") % {"title": escape(each)} for each in self.attached),
                *(f"{escape(d.page.title)}, {as_code(_shown(d.page.url))}" for d in self.read),
            ],
            _("Skipped"): [
                *skipped,
                *(
                    _("Results left out (%(count)s): %(cause)s") % {"count": count, "cause": cause}
                    for cause, count in filtered.items()
                ),
            ],
        }
        blocks = [" ".join([self._tally, left, *map(escape, self.remarks)])]
        for heading, lines in sections.items():
            if lines:
                blocks += [f"### {heading}", "\n".join(f"- {line}" for line in lines)]
        return "\n\n".join(blocks)


def _shown(url: str) -> str:
    return without_sign_in(url)[:200]
