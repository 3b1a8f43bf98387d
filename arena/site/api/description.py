"""Describing an operation for the OpenAPI file, with the errors that it can give."""

from typing import Any

from arena.site.api.schemas import Problem

_PROBLEM = {"application/json": {"schema": Problem.model_json_schema()}}
_OF_ANY = {413: "The request is too large.", 422: "A value is missing, or of the wrong type."}


def described(
    tag: str, errors: dict[int, str] | None = None, is_public: bool = False, gives: tuple[str, str] | None = None
) -> dict[str, Any]:
    """The options for its decorator. `gives` has the media type of an answer that is not JSON, and what that holds."""
    errors = _OF_ANY | ({} if is_public else {401: "The token is missing, or has been revoked."}) | (errors or {})
    responses: dict[int, Any] = {status: {"description": text, "content": _PROBLEM} for status, text in errors.items()}
    if gives:
        responses[200] = {"description": gives[1], "content": {gives[0]: {"schema": {"type": "string"}}}}
    return {"tags": [tag], "openapi_extra": {"responses": responses}, **({"auth": None} if is_public else {})}
