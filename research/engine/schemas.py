"""Asking the model for JSON, and reading what it gives."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)

TEXT = {"type": "string"}


def array(items: object, limit: int) -> dict[str, object]:
    return {"type": "array", "items": items, "maxItems": limit}


def record(**fields: object) -> dict[str, object]:
    """Written out, since strict servers refuse the references in pydantic's own schemas."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def parse(model: type[M], answer: str) -> M | None:
    """Servers that ignore a schema wrap the JSON in prose or a code block."""
    try:
        return model.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        return None
