import pytest

from language.detection import language_of, name_of


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Combien coûte une pompe à chaleur ?", "fr"),
        ("¿Cuánto cuesta una bomba de calor?", "es"),
        ("Was kostet eine Wärmepumpe?", "de"),
        ("Wie funktioniert VACUUM FULL in PostgreSQL?", "de"),
        ("Django ORM select_related vs prefetch_related", "en"),
        ("PostgreSQLのVACUUM FULLとは何ですか", "ja"),
        ("这座桥是哪一年建成的？", "zh"),
        ("What does 東京 mean\nin English?", "en"),
        ("Сколько стоит тепловой насос?", "ru"),
        ("", None),
        ("12 345 ?", None),
        ("\ud800", None),
        ("sqlite wal", None),
    ],
)
def test_the_language_of_a_short_question(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize("text", ["Is Rio de Janeiro safe?", "EU AI Act", "La Liga results"])
def test_names_do_not_make_a_question_foreign(text):
    assert language_of(text) in ("en", None)


def test_names_of_languages():
    assert [name_of(code) for code in ("fr", "ja", "qq")] == ["French", "Japanese", "qq"]
