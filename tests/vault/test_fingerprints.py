import pytest

from vault.fingerprints import Sample, keeps_all_words

SALARY = "My salary is 91,000 EUR."
CLINIC = (
    "On Tuesday the clinic rang to say that the second scan shows a shadow on the left kidney, "
    "and that they want to take a sample before the end of the month."
)
GARDEN = " ".join(f"Bed {n} gets compost in spring and straw in autumn." for n in range(40))
DIARY = " ".join(f"Day {n} was calm, so we walked {n} miles by the river." for n in range(40))


@pytest.mark.parametrize(
    ("withheld", "copy"),
    [
        (SALARY, "my  SALARY is\n**91,000** EUR"),
        (SALARY, "My salary is 93,500 EUR."),
        (SALARY, "My salary is now 93,500 EUR."),
        (SALARY, f"{GARDEN}\n\n{SALARY}"),
        (f"{GARDEN}\n\n{SALARY}", SALARY),
        (f"{DIARY}\n\n{CLINIC}", f"{GARDEN} {CLINIC}"),
        ("PIN 4711", "Bank\n\nPIN 4711\n\nThe branch opens at nine on weekdays."),
        ("| Name | Pay |\n|---|---|\n| Ada | 91000 |", "Name Pay\nAda 91000"),
        ("私の年収は九百万円です。", "メモ：私の年収は九百万円です"),
    ],
)
def test_a_copy_or_a_near_copy_is_recognised(withheld, copy):
    assert Sample(copy).repeats(Sample(withheld).fingerprint)


@pytest.mark.parametrize(
    ("withheld", "other"),
    [
        (SALARY, "The usual salary in Berlin is 75,000 EUR."),
        (SALARY, "My rent is 900 EUR."),
        (
            f"{DIARY} It was before the end of the month.",
            f"{GARDEN} Before the end of the month.",
        ),
        ("Yes", "Yes, the roof is sound."),
        ("", ""),
        ("私の年収は九百万円です。", "明日は雨が降るでしょう。"),
    ],
)
def test_a_text_on_the_same_subject_is_no_copy(withheld, other):
    assert not Sample(other).repeats(Sample(withheld).fingerprint)


def test_stored_fingerprints_keep_their_meaning():
    fingerprint = Sample("Pay is 91,000").fingerprint

    assert (fingerprint.phrases, fingerprint.words) == (
        {1790111870},
        {4270793276, 1022026391, 4108050209},
    )


@pytest.mark.parametrize(
    ("now", "kept"),
    [
        ("# Health\n\nI *do not* take sertraline, and never did.", True),
        ("I do not, as of May, take sertraline.", True),
        ("I do take sertraline. Not in May.", False),
        ("I do not take anything.", False),
    ],
)
def test_words_may_be_added_but_not_taken_out(now, kept):
    assert keeps_all_words("I do not take sertraline.", now) is kept
