from language.words import keywords, terms


def test_terms_ignore_spelling_inflection_and_stop_words():
    assert terms("Die Häuser und the studies") == terms("haus STUDY")
    assert len(terms("haus STUDY")) == 2


def test_cjk_terms_are_pairs_of_characters():
    assert terms("健康保险") == ["健康", "康保", "保险"]


def test_keywords_are_the_repeated_and_the_long_words_as_typed():
    brief = "Is a Wärmepumpe ok for my old flat? Compare Wärmepumpen and their subsidies."
    assert keywords(brief, 2) == ["Wärmepumpe", "subsidies"]


def test_a_text_of_stop_words_has_no_keywords():
    assert keywords("what is it?", 5) == []
