from concurrent.futures import ThreadPoolExecutor

import pytest

from language.index import Index


def index_of(*bodies):
    return Index((number, "", body) for number, body in enumerate(bodies))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("muller", "Frau Müller"),
        ("Mueller", "Frau Müller"),
        ("Müller", "Frau Mueller"),
        ("Müller", "Frau Mu\u0308ller"),
        ("Uebung", "Übungen"),
        ("strasse", "Die Straße"),
        ("Haus", "drei Häuser"),
        ("Häusern", "ein Haus"),
        ("Preise", "der Preis"),
        ("Steuern", "die Steuer"),
        ("Ergebnis", "alle Ergebnisse"),
        ("Versicherung", "meine Krankenversicherung"),
        ("Versicherungen", "der Versicherungsvertrag"),
        ("Versicherung", "Krankenversicherungsbeitrag"),
        ("Versicherung", "Ver\u00adsiche\u00adrung"),
        ("Amt", "Post vom Finanzamt"),
        ("Krankenversicherung", "eine Versicherung"),
        ("Wärmepumpenförderung", "die Wärmepumpe"),
        ("study", "two studies"),
        ("hoping", "I hope"),
        ("running", "she runs"),
        ("issue", "open issues"),
        ("cafe", "Café"),
        ("2024", "on 2024-05-01"),
        ("bar", "foo_bar"),
        ("abc", "ＡＢＣ"),
        ("猫", "我的猫很可爱"),
        ("京都", "来年は京都に行く"),
        ("健康保险", "我的健康保险到期了"),
        ("iphone", "新しいiPhoneを買う"),
        ("보험", "건강보험을 갱신"),
        ("Москва", "МОСКВА"),
        ("किताब", "मेरी किताब"),
        ("c++", "I write C++."),
        ("c#", "I write C#."),
        ("to be or not", "To be, or not to be"),
    ],
)
def test_a_word_is_found_however_it_is_written(query, text):
    assert index_of("plain filler", text).search(query) == [1]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("rent", "the current parent"),
        ("cat", "category education"),
        ("owner", "a shop downtown"),
        ("c++", "vitamin C"),
        ("京都", "東京の都市"),
        ("2024", "20245"),
        ("the boat", "the car"),
    ],
)
def test_a_word_that_only_looks_alike_is_not_found(query, text):
    assert index_of(text).search(query) == []


@pytest.mark.parametrize(
    "noise", ["c++", "foo-bar", "what's", '"', "*", "NEAR(", "AND", "\0", "\ud800", "a:b", "^"]
)
def test_punctuation_in_a_query_or_a_text_is_never_an_error(noise):
    assert index_of("other", f"{noise} boat").search(f"boat {noise}") == [1]


@pytest.mark.parametrize("query", ["", "  ", "?!", "\0"])
def test_a_query_without_words_finds_nothing(query):
    assert index_of("boat", "").search(query) == []


def test_a_title_counts_more_than_a_body():
    index = Index([("body", "Monday", "garden, garden plans"), ("title", "Garden", "some plans")])
    assert index.search("garden") == ["title", "body"]


def test_the_word_itself_beats_a_rare_compound():
    index = index_of("Hausratversicherung", *["Versicherung"] * 5)
    assert index.search("Versicherung") == [1, 2, 3, 4, 5, 0]


def test_a_compound_beats_both_its_parts_which_beat_one():
    index = index_of("Beitrag offen", "Renten Beitrag", "Rentenbeitrag offen")
    assert index.search("Rentenbeitrag") == [2, 1, 0]


def test_a_rare_word_counts_more_than_a_common_one():
    assert index_of("work day", "work week", "work trip", "kayak day").search("work kayak", 1) == [
        3
    ]


def test_every_word_can_be_required():
    index = index_of("red boat", "red car", "boats in red")
    assert index.search("the red boat", require_all=True) == [0, 2]
    assert index.search("red submarine", require_all=True) == []


def test_a_required_compound_needs_both_its_ends():
    index = index_of("Förderung der Wärmepumpe", "Förderung der Kunst")
    assert index.search("Wärmepumpenförderung", require_all=True) == [0]


def test_a_long_brief_finds_the_note_on_its_one_known_word():
    brief = " ".join(f"filler{number}" for number in range(2000)) + " kayak"
    assert index_of("boat", "kayak").search(brief) == [1]


def test_a_key_given_again_replaces_the_earlier_text():
    index = index_of("boat", "car")
    assert index.search("train") == []
    for body in ["bike", "bus", "tram", "train"]:
        index.add([(0, "", body)])
    assert index.search("boat bike bus tram") == []
    assert index.search("train car") == [1, 0]


def test_discarded_keys_are_not_found():
    index = index_of("boat", "boat", "boat")
    index.discard([0, "unknown"])
    assert index.search("boat") == [1, 2]
    index.discard([1])
    assert index.search("boat", require_all=True) == [2]
    index.discard([2])
    assert index.search("boat") == []


def test_threads_can_write_and_search_at_once():
    index = Index()

    def write_and_find(number):
        index.add([(number, "", "draft")])
        index.add([(number, "", f"boats word{number}")])
        return index.search(f"boat word{number}", 1)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_find, range(200))) == [[number] for number in range(200)]


def test_a_common_word_is_ranked_afresh_after_a_change():
    index = index_of(*["work day"] * 2000)
    assert index.search("work", 2) == index.search("work", 2) == [0, 1]
    index.add([("new", "Work", "day")])
    index.discard([0])
    assert index.search("work", 2) == ["new", 1]


def test_documents_that_fail_to_load_leave_the_index_as_it_was():
    def documents():
        yield 0, "", "car"
        raise OSError

    index = index_of("boat")
    with pytest.raises(OSError):  # noqa: PT011
        index.add(documents())
    assert (index.search("boat"), index.search("car")) == ([0], [])


def test_common_parts_of_a_compound_satisfy_it_but_do_not_crowd_a_ranked_search():
    index = index_of("Arbeitszeit", *["Arbeit und Zeit"] * 1500)
    assert index.search("Arbeitszeit") == [0]
    assert index.search("Arbeitszeit", 2, require_all=True) == [0, 1]
