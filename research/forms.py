from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from credits.wording import after_label
from plumbing.forms import Form
from research.jobs import catalogue, checking, intake, prices
from research.jobs.intake import Draft


class BriefForm(Form):
    """Words for a provider."""

    text = forms.CharField(
        label=gettext_lazy("Brief"),
        widget=forms.Textarea({"rows": 5}),
        error_messages={
            "required": gettext_lazy("The brief is empty. Say what you want to find out.")
        },
    )

    def clean_text(self) -> str:
        with self.refusals():
            return intake.clean_brief(self.cleaned_data["text"])


class SteeringForm(Form):
    text = forms.CharField(required=False)
    finish = forms.BooleanField(required=False)
    leave_out = forms.BooleanField(required=False)


class TextForm(Form):
    text = forms.CharField(
        label=gettext_lazy("Text"),
        required=False,
        widget=forms.Textarea({"rows": 12, "autofocus": True, "data-keeps-links": True}),
        help_text=gettext_lazy(
            "Its sentences must cite web pages, by links, footnotes or a list of sources."
        ),
    )
    file = forms.FileField(
        label=gettext_lazy("Or a file"),
        required=False,
        widget=forms.FileInput({"accept": ".md,.markdown,.txt,.html,.htm,.docx"}),
        help_text=gettext_lazy("Markdown, HTML or Word."),
    )
    draft: Draft

    def clean(self) -> None:
        text, file = self.cleaned_data.get("text", ""), self.cleaned_data.get("file")
        if text and file:
            raise forms.ValidationError(
                _("There is both a text and a file. Leave one of them out.")
            )
        with self.refusals():
            if not self.errors:
                text = checking.text_of_file(file.name, file.read()) if file else text
                self.draft = checking.of_text(text)


class CompareForm(BriefForm):
    providers = forms.MultipleChoiceField(
        label=gettext_lazy("Providers"),
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("Two or more."),
        error_messages={"required": gettext_lazy("Choose at least two providers to compare.")},
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        offered = [each for each in catalogue.configured() if not each.scans_feeds]
        self.prices = {each.id: catalogue.price(each) for each in offered}
        self.set_choices(
            "providers",
            [(each.id, each.shown_label + after_label(self.prices[each.id])) for each in offered],
        )

    @staticmethod
    def shown_total(sent: QueryDict) -> int | None:
        """The form carries each provider's price, so that no tick can outrun the sum."""
        if prices.FIELD in sent:
            return prices.shown_in(sent)
        shown = [
            prices.shown_in({prices.FIELD: sent.get(f"{prices.FIELD}_{id}", "")})
            for id in set(sent.getlist("providers"))
        ]
        return None if None in shown else sum(filter(None, shown))
