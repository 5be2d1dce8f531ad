"""The engine's benchmark on a few made-up pages: it runs, and it can tell right from wrong."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest

from benchmarks.engine import answers, verdicts
from benchmarks.engine.bench import Bench
from benchmarks.engine.datasets import Data
from benchmarks.sites import CHECKOUT, Setup
from filetext.pages import Page
from research.engine.llm.chat import Chat, Server
from tests.model_server import ModelServer

PAGES = {
    "Marrow Light": ["Marrow Light is a lighthouse.", " It was designed by Ilse Varnek."],
    "Ilse Varnek": ["Ilse Varnek was an engineer, born in Tolsk."],
}
OTHER_PAGES = [
    {"title": "Quince jam", "text": "Boil quinces with sugar for an hour."},
    {"title": "Quince jam", "text": "<b> is no markup here."},
]
ASKED = "Where was the engineer who designed Marrow Light born?"


def question(answer, *titles):
    return {"question": ASKED, "answer": answer, "supporting_facts": [[t, 0] for t in titles]}


@pytest.fixture
def folder(tmp_path):
    paragraphs = [{"title": title, "is_supporting": title in PAGES} for title in (*PAGES, "Oslo")]
    files = {
        "hotpotqa-corpus": PAGES,
        "hotpotqa-questions": [
            question("yes", *PAGES),
            question("Tolsk", *PAGES),
            question("Oslo", "Marrow Light", "Quince jam"),
        ],
        "musique-questions": [{"question": ASKED, "answer": "Tolsk", "paragraphs": paragraphs}],
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    (tmp_path / "other-corpus.json.gz").write_bytes(gzip.compress(json.dumps(OTHER_PAGES).encode()))
    return tmp_path


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks.engine", *map(str, arguments)]
    env = os.environ | {"TEST_MODELS_DIR": str(CHECKOUT / "none")}  # it tests the counting alone
    return subprocess.run(
        command, cwd=CHECKOUT, env=env, capture_output=True, text=True, timeout=600
    )


def test_both_formats_of_questions_and_of_pages_are_read(folder):
    data = Data(folder)
    assert [each.answer for each in data.questions("hotpotqa")] == ["Tolsk", "Oslo"]
    assert data.questions("musique")[0].needed == set(PAGES)
    assert data.pages()["Marrow Light"] == ["".join(PAGES["Marrow Light"])]
    assert data.pages()["Quince jam"] == [each["text"] for each in OTHER_PAGES]


@pytest.mark.processes
def test_a_question_counts_only_if_all_its_pages_are_cited(folder):
    (folder / "musique-questions.json").unlink()
    done = benchmark("hotpotqa", "quotes", "--data", folder, "--keep", folder / "kept.jsonl")
    assert done.returncode == 0, done.stderr
    assert "cited, 1 of 2 | 0.5 | ≥ 0.85 | **missed** |" in done.stdout
    assert re.search(r"not in their snapshot, of [1-9]\d* \| 0 \| 0 \| met", done.stdout)
    kept = [json.loads(line) for line in (folder / "kept.jsonl").read_text().splitlines()]
    assert [set(each["cited"]) for each in kept] == [set(PAGES)] * 2


@pytest.mark.processes
def test_jobs_under_load_read_all_their_pages():
    done = benchmark("ten-jobs", "--scale", 0.1)
    assert done.returncode == 0, done.stderr
    assert re.search(r"2 jobs of 5 pages \| [1-9]\d+ MiB", done.stdout)


@pytest.mark.processes
def test_a_written_answer_is_judged_against_the_right_one(folder, monkeypatch):
    monkeypatch.setattr("tests.language.real_models.FOLDER", folder / "no models")
    with ModelServer() as model:
        model.script["write"] = lambda call: f"She was born in Tolsk [{call.number_of('Tolsk')}]."
        figures = list(answers.written_by(Bench(Setup(), Data(folder)), model.url, "scripted"))
    assert [each.value for each in figures[:3]] == [1, 0, 0]


def test_a_chat_servers_verdicts_on_unclear_claims_are_scored():
    page = Page("", "", "The ferry to Skagen is slow, and it costs 49 EUR.")
    said = {"The ferry is slow.": True, "The ferry is fast.": False, "It costs 59 EUR.": False}
    cases = [verdicts.Case(text, (page,), is_true, True) for text, is_true in said.items()]
    found = [(case, case.judged(case.claim)) for case in cases]
    with ModelServer() as model:
        model.script["write"] = json.dumps({"verdict": "supported", "passage": 1})
        first, *_ = verdicts.with_a_model("wice", found, Chat(Server(model.url, "scripted")))
    assert (first.value, len(model.calls)) == (50, 2)


@pytest.mark.parametrize(
    ("report", "is_right"),
    [
        ("# Where?\n\nIn the TOLSK hills [cite: 1].", True),
        ("# Tolsk hills or Oslo?\n\nIn Oslo [cite: 1].", False),
        ("In the Tolsk hillside.", False),
        ("word " * 78 + "[cite: 1, 2] Tolsk hills", True),
        ("word " * 79 + "Tolsk hills", False),
        ("*Evidence brief: no model wrote this.*\n\n> The Tolsk hills.", False),
        ("In Oslo.\n\n## How this was researched\n\n- Tolsk hills", False),
    ],
)
def test_only_the_models_first_80_words_count(report, is_right):
    opening = answers.opening_of({"result": {"answer": {"answer": report}}})
    assert answers.says(opening, "The Tolsk Hills") == is_right


def test_missing_data_is_named_before_anything_starts(tmp_path):
    done = benchmark("hotpotqa", "--data", tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--data must name a folder with questions" in done.stderr
