"""What every command's rows have in common."""

import datetime
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands in for a row that could not be read or processed."""

    id: str
    failure: str


def to_row(value: Any) -> Any:
    """A record as plain JSON values."""
    if is_dataclass(value):
        return {field.name: to_row(getattr(value, field.name)) for field in fields(value)}
    if names := getattr(value, "__struct_fields__", None):  # of msgspec
        return {name: to_row(getattr(value, name)) for name in names}
    if isinstance(value, dict):
        return {str(key): to_row(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_row(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value) if isinstance(value, str) else value
