import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.sentences import spans, split


@pytest.mark.parametrize(
    "marked",
    [
        "The price incl. VAT is 4.50 EUR. |It takes max. 10 days, or est. 4 weeks.",
        "Price inkl. MwSt.: Fr. 4200 until 3. March. |Ask J. R. Smith.",
        "Am 3. März kam z. B. Dr. Maier mit ca. 3 Mio. Euro. |Im 19. Jahrhundert nicht.",
        "The count was 12. |Then it fell to the max. |Nobody knew.",
        "It is long. [1] [2] |it is old.[3] |It is in the U.S. [4, 5] |Yes.",
        "橋は840メートルです。|本当？|はい",
        "यह पुल लंबा है। |वह पुराना है।",
        "A line that is\nwrapped 😀 goes on. |Next\n\n|A list:\n|- one\n|- two",
    ],
)
def test_cuts(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_a_paragraph_longer_than_the_window():
    assert split("The bridge is long. " * 2000) == ["The bridge is long."] * 2000


@pytest.mark.parametrize("space", ["\xa0", "\u2009", "\u3000"])
def test_a_wide_space_before_a_stop(space):
    assert split(f"B{space}.") == [f"B{space}."]


@settings(deadline=None)
@given(st.text(st.sampled_from([*'aB3.。?"([]) \n\r\t\xa0😀ß', "\ud800"])))
def test_spans_are_trimmed_and_lose_nothing(text):
    parts = [text[start:end] for start, end in spans(text)]
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
