"""The spending buttons on a page, read as a person and a browser would read them."""

import re
from dataclasses import dataclass

import lxml.html

PRICE = re.compile(r"· ([\d,]+)\scredits?")


@dataclass(frozen=True)
class Button:
    label: str
    price: int  # as its words give it
    action: str
    fields: dict


def spending_buttons(page):
    for form in lxml.html.fromstring(page).forms:
        for button in form.iter("button"):
            shown = PRICE.search(label := button.text_content())
            if shown or "shown_price" in (*form.fields, button.get("name")):  # or else it is free
                fields = dict(form.form_values()) | {"text": "Tell me more"}
                if button.get("name"):
                    fields[button.get("name")] = button.get("value")
                price = int(shown[1].replace(",", "")) if shown else 0
                yield Button(label, price, button.get("formaction", form.action), fields)
