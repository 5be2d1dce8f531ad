"""Thirty six-page offers and the other notes of a household, as a PDF import leaves them."""

import random

QUESTION = "Compare total price and warranty of every offer"
TART = "Lemon tart. Total time: 90 minutes. Prick every inch of the pastry, and offer it cold."
_SUBJECTS = "garden bicycle piano holiday dentist library attic neighbour marathon sourdough"
_FILLER = [
    "Our fitters protect floors and furniture, and take all packaging away with them.",
    "The outdoor unit stands on a base that keeps its hum from the house.",
    "This offer assumes that the existing radiators stay where they are.",
    "Pipes are insulated along their whole length, indoors and out.",
    "We register the installation with the grid operator on your behalf.",
    "The total weight of the unit is given on its plate.",
]


def price(number):
    return f"{9000 + 137 * number:,} EUR"


def pages(number):
    """The price is on page 4 or 5, and the warranty on page 6."""
    chance = random.Random(number)
    texts = [
        "\n\n".join(" ".join(chance.choices(_FILLER, k=5)) for _ in range(3)) for _ in range(6)
    ]
    texts[0] = f"Offer {number} for a heat pump\n\n{texts[0]}"
    said = ["Total price: {}", "The total price is {}, with installation.", "| Total price | {} |"]
    texts[3 + number % 2] += f"\n\n{said[number % 3].format(price(number))}"
    texts[5] += f"\n\nWarranty: {2 + number % 9} years on parts and labour."
    return texts


def offers(count=30):
    for number in range(1, count + 1):
        marked = (f"[Page {n}]\n\n{text}" for n, text in enumerate(pages(number), 1))
        yield f"Installer {number}", "\n\n".join(marked)


def others(count=200):
    yield "Lemon tart", TART
    yield "Bicycle", "The price of a new chain was 20 EUR."
    for number in range(count - 2):
        subject = _SUBJECTS.split()[number % 10]
        yield f"{subject.title()} {number}", f"Thoughts on the {subject}, in week {number}."
