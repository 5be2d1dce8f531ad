import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings

from accounts.commands import NightbriefCommand
from operations import choices, env_file, interview, local_servers
from operations.choices import NO_MODEL, ModelChoice, SearchChoice
from operations.findings import Finding, Level
from plumbing.errors import Refusal

MODEL_FLAGS = ("model", "model_url", "model_key", "local", "context_tokens")
SEARCH_FLAGS = ("search", "searxng_url", "tavily_key")
Choice = ModelChoice | SearchChoice


class Command(NightbriefCommand):
    help = (
        "Choose a model and where to search, try both, and write them to .env. With any of the "
        "options it asks nothing. A try of a paid service is one short request."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", metavar="NAME", help="without --model-url, a running server's model")
        add("--model-url", metavar="ADDRESS", help="such as https://openrouter.ai/api/v1")
        add("--model-key", metavar="KEY", help="LLM_API_KEY in the environment keeps it out of ps")
        add(
            "--local",
            action=BooleanOptionalAction,
            help="your word that nothing sent to the model leaves your machines",
        )
        add("--context-tokens", type=int, metavar="N", help="if the server does not state them")
        add(
            "--search",
            choices=["default", "searxng", "tavily"],
            help="the free sources alone, or with the general web",
        )
        add("--searxng-url", metavar="ADDRESS", help="default: the one that is set, or running")
        add("--tavily-key", metavar="KEY", help="or TAVILY_API_KEY in the environment")
        add("--contact", metavar="ADDRESS", help="an email or web address that every site sees")

    def handle(self, **options: Any) -> None:
        if (file := settings.ENV_FILE) is None:
            raise Refusal(
                "NIGHTBRIEF_ENV_FILE is empty, so no file is read. Unset it, or name one."
            )
        env_file.require_writable(file)
        try:
            if _any_of(options, *MODEL_FLAGS, *SEARCH_FLAGS, "contact"):
                values = self.from_flags(options)
            else:
                values = self.from_questions()
        except Refusal as refusal:
            raise Refusal(f"{refusal} Nothing was written.") from None
        except (EOFError, KeyboardInterrupt):
            raise Refusal("Stopped. Nothing was written.") from None
        if values:
            self.write(file, values)
        else:
            self.stdout.write("Nothing was chosen, so nothing was written.")

    def from_flags(self, options: dict[str, Any]) -> dict[str, str]:
        flags = Namespace(**options)
        contact = choices.read_contact(flags.contact or "")
        chosen: list[Choice] = []
        if _any_of(options, *MODEL_FLAGS):
            chosen.append(_model(flags))
        if _any_of(options, *SEARCH_FLAGS):
            chosen.append(_search(flags, contact or settings.ENGINE_CONTACT))
        values: dict[str, str] = {}
        for choice in chosen:
            values |= self.tried(choice)
        return values | ({"ENGINE_CONTACT": contact} if contact else {})

    def from_questions(self) -> dict[str, str]:
        found = local_servers.find()
        for finding in found.findings():
            self.show(finding)
        if not (sys.stdin and sys.stdin.isatty()):
            raise Refusal(
                "There is no terminal to ask at. Choose with --model, --model-url, --search or "
                "--contact, which `nightbrief setup --help` explains."
            )
        model = self.until_it_works(lambda: interview.ask_model(found))
        contact = interview.ask_contact()
        search = self.until_it_works(lambda: interview.ask_search(found, contact))
        is_new = contact != settings.ENGINE_CONTACT
        return model | search | ({"ENGINE_CONTACT": contact} if is_new else {})

    def until_it_works(self, ask: Callable[[], Choice | None]) -> dict[str, str]:
        while True:
            try:
                return self.tried(choice) if (choice := ask()) else {}
            except Refusal as refusal:
                self.show(Finding(Level.FAIL, str(refusal)))

    def tried(self, choice: Choice) -> dict[str, str]:
        if choice == NO_MODEL:
            self.stdout.write("Without a model, reports are made of quotes.")
            return choice.values()
        is_model = isinstance(choice, ModelChoice)
        self.stdout.write("Trying the model, which may have to load." if is_model else "Searching.")
        self.stdout.flush()
        for finding in choice.attempt():
            if finding.level == Level.FAIL:
                raise Refusal(finding.text)
            self.show(finding)
        return choice.values()

    def show(self, finding: Finding) -> None:
        self.stdout.write(f"{finding.level:4}  {finding.text}")

    def write(self, file: Path, values: dict[str, str]) -> None:
        has_changed = env_file.update(file, values)
        self.stdout.write(f"\nWrote {file}:" if has_changed else f"\n{file} already holds:")
        for name, value in values.items():
            if value:
                self.stdout.write(f"  {name}={'(not shown)' if name.endswith('_KEY') else value}")
        if emptied := [name for name, value in values.items() if not value]:
            self.stdout.write(f"  No value for {', '.join(emptied)}")
        for note in _notes(values):
            self.show(Finding(Level.NOTE, note))
        where = "" if os.environ.get("NIGHTBRIEF_ENV_FILE") else " in this folder"
        self.stdout.write(f"Run `nightbrief serve`{where}. A site that is running needs a restart.")


def _any_of(options: dict[str, Any], *names: str) -> bool:
    return any(options[name] is not None for name in names)


def _notes(values: dict[str, str]) -> Iterable[str]:
    for name, value in values.items():
        if name in settings.SET_BY_ENVIRONMENT and choices.from_environment(name) != value:
            yield f"{name} is also set in the environment, which wins over the file. Unset it."
    if not values.get("LLM_BASE_URL"):
        return
    is_local = values["LLM_IS_LOCAL"] == "true"
    if not is_local:
        yield "The model counts as hosted, with daily limits. If it is not, choose it with --local."
    before = settings.LLM_BASE_URL, settings.LLM_IS_LOCAL
    if settings.LLM_BASE_URL and before != (values["LLM_BASE_URL"], is_local):
        yield "Whoever shared notes with the earlier model is asked to consent again."


def _model(flags: Namespace) -> ModelChoice:
    name = (flags.model or "").strip()
    url = _server_of(name) if flags.model_url is None else choices.read_address(flags.model_url)
    choice = ModelChoice.at(url)
    if flags.model_key is not None:
        choice = replace(choice, key=choices.read_key(flags.model_key))
    elif flags.model_url and (key := choices.from_environment("LLM_API_KEY")):
        choice = replace(choice, key=choices.read_key(key))
    if flags.context_tokens is not None:
        if flags.context_tokens < 0:
            raise Refusal(
                "--context-tokens must be a number such as 16384, or 0 to ask the server."
            )
        choice = replace(choice, context_tokens=flags.context_tokens)
    choice = replace(choice, is_local=bool(flags.local)).completed()
    is_same_server = choice.url == settings.LLM_BASE_URL
    name = name or (settings.LLM_MODEL if is_same_server else "") or _only_model(choice)
    if flags.local is None and is_same_server and name == settings.LLM_MODEL:
        choice = replace(choice, is_local=settings.LLM_IS_LOCAL)
    return replace(choice, name=name)


def _server_of(name: str) -> str:
    """The running server that has this model, or else the one that is set."""
    if not name and settings.LLM_BASE_URL:
        return settings.LLM_BASE_URL
    found = local_servers.find()
    urls = [
        server.url
        for server in found.model_servers
        if not name or {name, f"{name}:latest"} & set(server.models)
    ]
    if settings.LLM_BASE_URL and (not urls or settings.LLM_BASE_URL in urls):
        return settings.LLM_BASE_URL
    if len(urls) == 1:
        return urls[0]
    cause = (
        "Several running servers fit." if urls else f"No running server has {name or 'a model'}."
    )
    said = [finding.text for finding in found.findings()]
    raise Refusal(" ".join([cause, *said, "Name the server with --model-url."]))


def _only_model(choice: ModelChoice) -> str:
    names = choice.models()
    if len(names) != 1:
        listed = ", ".join(names[: interview.MAX_LISTED]) or "none"
        raise Refusal(f"Name the model with --model. The server's list has: {listed}.")
    return names[0]


def _search(flags: Namespace, contact: str) -> SearchChoice:
    url = key = ""
    if flags.search == "searxng" or flags.searxng_url is not None:
        url = flags.searxng_url or settings.SOURCE_URLS["searxng"]
        if not (url := url or next(iter(local_servers.find().searxng_urls), "")):
            raise Refusal("No running SearXNG was found. Give its address with --searxng-url.")
        url = choices.read_address(url)
    if flags.search == "tavily" or flags.tavily_key is not None:
        key = choices.read_key(flags.tavily_key or settings.SOURCE_KEYS["tavily"])
        if not key:
            raise Refusal("Tavily needs --tavily-key, or TAVILY_API_KEY in the environment.")
    if flags.search == "default" and (url or key):
        raise Refusal("--search default means neither SearXNG nor Tavily. Leave one option out.")
    return SearchChoice(contact, url, key)
