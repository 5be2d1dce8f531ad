"""The text in a conversation, which OpenAI, Perplexity and Claude all shape much alike."""

from typing import Any

from simulator.wire import objects, require, string

TEXT = ("text", "input_text", "output_text")


def texts_in(given: Any, name: str, other_types: tuple[str, ...]) -> list[str]:
    if isinstance(given, str):
        return [given]
    texts = []
    for item in objects(given, name):
        kind = string(item, "type")
        if "role" in item:
            texts += texts_in(item.get("content"), name, other_types)
        elif kind in TEXT:
            texts.append(string(item, "text"))
        else:
            require(kind in other_types, f"'{name}' cannot hold the type '{kind}'.")
    return texts
