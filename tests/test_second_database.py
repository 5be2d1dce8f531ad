from tests.second_database import covering, parts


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


def test_a_test_that_is_needed_anyway_spares_the_cheaper_ones():
    notes = {"cheap": (1, {"insert"}), "alone in deleting": (9000, {"insert", "delete"})}

    assert covering(notes, set()) == {"alone in deleting"}


def test_an_update_counts_by_its_columns_and_its_condition():
    def update(columns, rows='"id" = %s'):
        return set(parts(f'UPDATE "job" SET {columns} WHERE {rows}'))

    assert update('"a" = %s, "b" = NULL') == update('"a" = %s') | update('"b" = NULL')
    assert update('"a" = %s').isdisjoint(update('"a" = COALESCE("b", %s)'))
    assert update('"a" = %s').isdisjoint(update('"a" = %s', '"b" IS NULL'))
