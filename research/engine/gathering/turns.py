"""The loop that fills a notebook, one turn of a driver at a time, while its owner may steer."""

from language.translation import gettext as _
from language.translation import gettext_noop
from research.engine import omissions
from research.engine.calls import Calls
from research.engine.gathering.code_driver import CodeDriver
from research.engine.gathering.model_driver import ModelDriver
from research.engine.gathering.notebook import Notebook
from research.engine.llm.contract import ModelFailed

TAKEN_OVER = gettext_noop(
    "The model could not go on choosing what to read, so a program did that. {cause}"
)
WRITTEN_EARLY = gettext_noop("You asked for it to be written before the research had ended.")


def gather(notebook: Notebook, calls: Calls | None = None) -> bool:
    """With `calls`, their model drives. Returns whether it has kept all that it needs."""
    notebook.open_own_pages()
    driver = ModelDriver(notebook, calls) if calls else CodeDriver(notebook)
    notebook.is_driven_by_code = calls is None
    remarks, goes_on = notebook.trail.remarks, True
    while (news := notebook.confer(driver.found(), is_writing=not goes_on)) or goes_on:
        if news:
            driver.redirect(news)
            remarks += [_remark_on(words, notebook) for words in news]
        if notebook.standing.write_now and notebook.corpus.passages:
            notebook.trail.warnings.append(_(WRITTEN_EARLY))
            goes_on = False
            continue
        try:
            goes_on = driver.take_a_turn()
        except ModelFailed as cause:
            notebook.trail.warnings.append(_(TAKEN_OVER).format(cause=cause))
            driver, goes_on = CodeDriver(notebook), True
            notebook.is_driven_by_code = True
            if notebook.standing.said:
                driver.redirect(notebook.standing.said)
    if not notebook.pages_left:
        remarks.append(
            _("The budget of %(pages)s pages was used up.") % {"pages": notebook.budget.pages}
        )
    if not notebook.searcher.left:
        remarks.append(
            _("The budget of %(searches)s searches was used up.")
            % {"searches": notebook.budget.searches}
        )
    return isinstance(driver, ModelDriver) and driver.has_finished


def _remark_on(words: str, notebook: Notebook) -> str:
    if notebook.is_driven_by_code and (topics := omissions.topics_in(words)):
        return _(
            "As you asked, passages that name “%(topics)s” were left out, and so were pages that "
            "name it in their title or address, or again and again. Other text may still be "
            "about it."
        ) % {"topics": ", ".join(topics)}
    if notebook.is_driven_by_code and omissions.is_unclear(words):
        return _("You said “%(words)s”, which was not understood.") % {"words": words}
    return _("You added: “%(words)s”") % {"words": words}
