from research.engine import questions, ranking
from research.engine.corpus import Corpus
from tests.research.engine.test_checking import document


def test_a_setting_is_told_from_others_made_of_the_same_words():
    names = ["pump_pump_speed_limit", "speed_limit_pump", "pump_limit_speed_limit"]
    others = [f"{name} sets the pump speed limit, and the default is 1." for name in names]
    wanted = "pump_speed_limit is how fast it may turn. The default is 7."
    corpus = Corpus([document("\n\n".join([*others, wanted]))])

    found = ranking.rank(corpus, questions.question("What is the default of pump_speed_limit?"))

    assert found[0].passage.text == wanted
