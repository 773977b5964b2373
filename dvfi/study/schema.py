"""Plain settings become typed dataclasses here, or one line that says what is wrong with them."""

from collections.abc import Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, cast, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from dvfi.errors import InputError, did_you_mean


def checked[Schema](schema: type[Schema], values: Mapping[str, Any], where: str = "") -> Schema:
    try:
        return _adapter(cast(Hashable, schema)).validate_python([values])[0]
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["type"] == "missing")
    path = [str(part) for part in problem["loc"][1:]]
    name = f'"{".".join(path)}" {where}'.strip()
    if problem["type"] == "unexpected_keyword_argument":
        raise InputError(f"There is no setting {name}. {did_you_mean(path[-1], _settings_at(schema, path[:-1]))}")
    if problem["type"] == "missing":
        raise InputError(f"The setting {name} is missing. Give it a value.")
    remedy = " Put it in quotes." if problem["type"] == "string_type" else ""
    raise InputError(
        f"The setting {name} is wrong. {problem['msg'].removeprefix('Value error, ').rstrip('.')}.{remedy}"
    )


@cache
def _adapter(schema: Any) -> TypeAdapter[list[Any]]:
    # A dataclass takes its configuration from whatever contains it, hence the list.
    return TypeAdapter(list[schema], config=ConfigDict(extra="forbid", coerce_numbers_to_str=True))


def _settings_at(schema: Any, path: list[str]) -> list[str]:
    for part in path:
        schema = get_type_hints(schema)[part] if is_dataclass(schema) else get_args(schema)[-1]
    return [field.name for field in fields(schema)]
