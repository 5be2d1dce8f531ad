from tests.second_database import covering


def test_postgresql_gets_the_marked_tests_and_the_cheapest_that_send_the_remaining_sql():
    notes = {
        "marked": (900, {"lock"}),
        "repeats the marked one": (1, {"lock"}),
        "cheap": (10, {"lock", "insert"}),
        "dear": (500, {"insert", "update"}),
        "updates": (20, {"update"}),
        "dear but alone in deleting": (9000, {"delete"}),
    }

    assert covering(notes, {"marked", "real processes"}) == {
        *("marked", "real processes"),
        *("cheap", "updates", "dear but alone in deleting"),
    }
