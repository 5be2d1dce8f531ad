import pytest
from hypothesis import given
from hypothesis import strategies as st

from research.engine.llm.contract import Prompt
from research.engine.llm.tokens import estimate, shorten, size

# Each text, and the tokens that SmolLM2's tokenizer makes of it.
COUNTED = {
    "English": (
        "The grant covers a third of the price of a heat pump, and it is paid once the work "
        "has been inspected. Owners who rent out their houses can apply as well.",
        36,
    ),
    "German": (
        "Der Zuschuss deckt ein Drittel der Anschaffungskosten einer Wärmepumpe und wird nach"
        " der Abnahme ausgezahlt.",
        43,
    ),
    "Dutch": ("De subsidie geldt voor een warmtepomp of zonneboiler in bestaande woningen.", 26),
    "Russian": (
        "Субсидия покрывает треть стоимости теплового насоса и выплачивается после проверки.",
        64,
    ),
    "Chinese": ("补贴覆盖热泵价格的三分之一，验收后发放。", 36),
    "Japanese": ("補助金はヒートポンプの価格の三分の一をまかない、検査の後に支払われます。", 61),
    "table": ("| Denmark | 27,000.50 | 12.5% |\n| Sweden | 1,204,331 | 2026-03-01 |", 48),
    "code": ("def price(job: Job) -> int:\n    return sum(step.cost for step in job.steps)\n", 25),
    "address": ("https://energy.example/tilskud/varmepumpe?id=8f3a91c2&utm_source=nyhedsbrev", 37),
}
ENGLISH, ENGLISH_TOKENS = COUNTED["English"]


@pytest.mark.parametrize("kind", COUNTED)
def test_the_estimate_is_above_the_true_count_but_not_double(kind):
    text, tokens = COUNTED[kind]

    assert tokens <= estimate(text) < 2 * tokens


def test_english_prose_wastes_little():
    assert estimate(ENGLISH) <= ENGLISH_TOKENS * 1.2


def test_lines_take_no_more_together_than_apart():
    lines = [f"{text}\n" for text, _ in COUNTED.values()]

    assert 0 <= sum(map(estimate, lines)) - estimate("".join(lines)) <= len(lines)


def test_a_prompt_is_larger_than_its_texts():
    assert size(Prompt(ENGLISH, ENGLISH, 100)) > 2 * estimate(ENGLISH)


@given(st.text() | st.text("the of.\n Wärme1"), st.integers(0, 30))
def test_what_is_shortened_is_a_start_that_fits(text, tokens):
    short = shorten(text, tokens)

    assert text.startswith(short)
    assert estimate(short) <= tokens
    assert (short == text) == (estimate(text) <= tokens)


def test_text_is_cut_at_a_line_or_else_a_word_or_else_anywhere():
    assert shorten(f"{ENGLISH}\n{ENGLISH}", estimate(ENGLISH) + 4) == ENGLISH
    assert ENGLISH.startswith(shorten(ENGLISH, 30) + " ")
    assert shorten("1234567890", 4) == "1234"
    assert shorten(ENGLISH, -1) == ""
