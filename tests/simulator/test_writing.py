import base64
import json
import re
import struct
import zlib

from tests.simulator.callers import BRIEF
from tests.simulator.notes_server import results


def span(text, annotation):
    return text.encode()[annotation["start_index"] : annotation["end_index"]].decode()


def test_annotations_sit_on_the_first_part_and_count_bytes_of_the_whole_text(gemini):
    reply = gemini.result()
    first, *others = gemini.parts(reply)
    text = gemini.text(reply)
    numbers = {url: n for n, url in re.findall(r"^(\d+)\. \[.*\]\((.*)\)$", text, re.MULTILINE)}

    assert [part["type"] for part in others] == ["image", "text", "text"]
    assert not any("annotations" in part for part in others)
    assert first["annotations"][-1]["start_index"] > len(first["text"].encode())
    for annotation in first["annotations"]:
        marker = re.fullmatch(r"\[cite: ([\d, ]+)\]", span(text, annotation))
        assert numbers[annotation["url"]] in marker[1].split(", ")


def test_the_report_is_titled_by_the_first_line_and_says_that_it_is_simulated(gemini):
    title, _, notice, *_ = gemini.text(gemini.result(input="kelp " * 40 + "\nMore")).splitlines()
    assert title == "# " + "kelp " * 15 + "kelp…"
    assert "a placeholder from the **simulator**" in notice


def test_the_chart_is_a_whole_png(gemini):
    png = base64.b64decode(gemini.parts(gemini.result())[1]["data"])
    width, height = struct.unpack(">II", png[16:24])
    assert png.startswith(b"\x89PNG")
    assert len(zlib.decompress(png[41:-16])) == height * (1 + width * 3)


def test_there_is_no_chart_when_visualization_is_off(gemini):
    reply = gemini.result(agent_config={"type": "deep-research", "visualization": "off"})
    assert {part["type"] for part in gemini.parts(reply)} == {"text"}


def test_a_grounded_answer_annotates_its_claims(gemini):
    (part,) = gemini.parts(gemini.ask(tools=[{"type": "google_search"}]).json())
    first = part["annotations"][0]
    assert span(part["text"], first) == "A real one would begin with the main finding"
    assert first["title"] == "example.org"


def test_a_model_quotes_the_passages_in_its_input(sim, gemini):
    text = gemini.text(gemini.ask(input=f"{BRIEF}\n{results('Old survey')}\n{{oops").json())
    assert "**Old survey**: “The sluice leaks.”" in text
    assert not sim.runs[0].web_enabled


def test_a_review_is_one_json_object(gemini):
    reply = gemini.ask(input="Compare.\nAnswer with one JSON object and nothing else.").json()
    review = json.loads(gemini.text(reply))
    assert review["summary"]
    assert [review[kind][0]["sources"] for kind in ("new", "changed", "dropped")] == [[1]] * 3
    assert review["next_steps"][0].keys() == {"title", "brief"}
