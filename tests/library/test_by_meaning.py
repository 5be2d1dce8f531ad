"""Notes and reports are embedded in the background, and their vectors are as secret as they are."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from language import models
from library import embedding
from mcp_tokens import calls, tokens
from operations import tasks
from research.models import Report
from tests.support import database_dump
from vault import consents, crypto, keyring, records
from vault.models import Record

BOILER = "Our oil boiler is from 1998."
QUESTION = "Wie alt ist unsere Ölheizung?"  # it has no word of the note


def found(ada, question=QUESTION):
    return ada.read("/library/", q=question)


def vectors_of(record):
    record.refresh_from_db()
    key = records.record_key(record, keyring.user_key(record.owner_id))
    return records.searchable(record, key).vectors


def test_what_was_stored_earlier_is_found_once_a_worker_has_embedded_it(ada, write, small_models):
    ada.note("House", BOILER)
    write("Trips", "# Trips\n\nA berth on the night train to Vienna is 90 EUR [cite: 1].")
    assert "1998" not in found(ada)
    assert embedding.has_work()

    tasks.embed()

    assert not embedding.has_work()
    assert ("1998" in (page := found(ada)), "Vienna" in page) == (True, False)
    assert "1998" in ada.read("/notes/", q=QUESTION)
    assert "90 EUR" in found(ada, "¿Cuánto cuesta dormir en el tren nocturno?")
    assert "1998" not in found(ada, "Who won the battle of Hastings?")


def test_vectors_are_sealed_and_go_with_their_text(ada, write, small_models):
    note, job = ada.note("House", BOILER), write("Trips", "A berth is 90 EUR [cite: 1].")
    tasks.embed()
    plain = [vectors_of(note), Report.objects.get().vectors]
    assert all(each and each[12:60].decode("latin-1") not in database_dump() for each in plain)

    ada.submit(f"/notes/{note.pk}/edit/", title="House", body="Red", kind="note", collection="N")
    ada.submit(f"/research/{job}/delete/")

    assert (vectors_of(note), Report.objects.count()) == (b"", 0)
    assert "House" not in found(ada)


def test_an_edit_during_embedding_keeps_no_vector_of_the_old_text(ada, small_models):
    stale = ada.note("House", BOILER)
    ada.submit(f"/notes/{stale.pk}/edit/", title="House", body="Red", kind="note", collection="N")

    records.embed(stale, until=0)

    assert (vectors_of(stale), embedding.waiting()) == (b"", 1)


def test_a_mission_token_reaches_only_the_vectors_of_its_own_records(ada, work, small_models):
    shared, other = ada.note("House", BOILER), ada.note("Flat", "The oil stove is old.", "Other")
    mission = ada.start_mission("Heating", **ada.sharing())
    work.until_idle()
    tasks.embed()
    token = calls.admit(tokens.issue(consents.current(mission.pk), ttl_seconds=3600).secret)

    results = json.loads(calls.call(token, "search_notes", {"query": QUESTION}))["results"]

    assert [each["passage"] for each in results] == [BOILER]
    shared.refresh_from_db()
    key = records.record_key(shared, keyring.user_key(ada.user.pk))
    sealed = Record.objects.get(pk=other.pk).sealed_vectors
    with pytest.raises(crypto.CannotDecrypt):
        crypto.unseal(key, sealed, owner=ada.user.pk, row=other.pk, purpose="vectors")


def test_the_index_command_goes_on_past_a_damaged_note(ada, small_models):
    good, damaged = ada.note("House", BOILER), ada.note("Flat", "Old")
    Record.objects.filter(pk=damaged.pk).update(sealed_text=b"\1" * 60)

    call_command("index", stdout=(said := io.StringIO()))

    assert "None is waiting" in said.getvalue()
    assert (bool(vectors_of(good)), embedding.waiting()) == (True, 0)


def test_without_the_models_notes_wait_and_are_found_by_their_words(ada):
    ada.note("House", BOILER)

    with pytest.raises(CommandError, match="nightbrief models"):
        call_command("index")

    assert (models.ready(), embedding.has_work(), embedding.waiting()) == (False, False, 1)
    assert "1998" in found(ada, "How old is the oil boiler?")
