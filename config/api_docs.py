"""The browsable API page. Swagger UI would not meet the site's bar for contrast and phones."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

Schema = dict[str, Any]


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        document = api.get_openapi_schema()
        operations = [
            _operation(method, path, operation)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        ]
        shapes = {
            name: _fields(schema) if "properties" in schema else _type(schema)
            for name, schema in sorted(document["components"]["schemas"].items())
        }
        return render(request, "api_docs.html", {"operations": operations, "shapes": shapes})


def _operation(method: str, path: str, operation: Schema) -> Schema:
    bodies = {"Body": operation.get("requestBody", {})}
    bodies |= {code: reply for code, reply in operation["responses"].items() if int(code) < 300}
    return operation | {
        "method": method.upper(),
        "path": path,
        "needs_service_key": "ServiceKey" in operation["security"][0],
        "fields": [
            (each["name"], f"in the {each['in']}", each["required"], each.get("description", ""))
            for each in operation["parameters"]
        ],
        "bodies": [
            (label, _type(json["schema"]))
            for label, body in bodies.items()
            if (json := body.get("content", {}).get("application/json"))
        ],
    }


def _fields(schema: Schema) -> list[tuple[str, str, bool, str]]:
    return [
        (name, _type(field), name in schema.get("required", ()), field.get("description", ""))
        for name, field in schema["properties"].items()
    ]


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    return schema.get("format") or schema.get("type", "any")
