"""Reads JSON from outside, field by field. A refusal names the field and never quotes it.

The daemon uses this too, and cannot afford pydantic's import or its memory.
"""

from collections.abc import Sequence
from typing import Any

from forecalld.errors import ForecallError
from forecalld.text import storable

MAX_NAME_CHARS = 256
MAX_COUNT = 10**12
MAX_TIME = 10**11


class BadField(ForecallError):
    def __init__(self, name: str, wanted: str) -> None:
        super().__init__(f"`{name}` must be {wanted}")


class Fields:
    def __init__(self, value: object, name: str) -> None:
        if not isinstance(value, dict):
            raise BadField(name, "an object")
        self.values: dict[str, Any] = value

    def has(self, name: str) -> bool:
        return self.values.get(name) is not None

    def text(self, name: str, limit: int | None = None) -> str:
        """Absent or null reads as empty."""
        value = self.values[name] if self.has(name) else ""
        if not isinstance(value, str):
            raise BadField(name, "a string")
        if limit is not None and len(value) > limit:
            raise BadField(name, f"at most {limit:,} characters")
        return storable(value)

    def required(self, name: str, limit: int | None = MAX_NAME_CHARS) -> str:
        value = self.text(name, limit)
        if not value.strip():
            raise BadField(name, "a string that is not empty")
        return value

    def choice(self, name: str, choices: Sequence[str], default: str = "") -> str:
        value = self.values[name] if self.has(name) else default
        if not isinstance(value, str) or value not in choices:
            raise BadField(name, f"one of {', '.join(filter(None, choices))}")
        return value

    def flag(self, name: str) -> bool:
        if self.has(name) and not isinstance(self.values[name], bool):
            raise BadField(name, "true or false")
        return bool(self.values.get(name))

    def number(self, name: str, limit: int = MAX_TIME) -> float:
        value = self.values[name] if self.has(name) else 0
        # NaN fails the comparison too.
        if type(value) not in (int, float) or not 0 <= value <= limit:
            raise BadField(name, f"a number from 0 to {limit:,}")
        return float(value)

    def count(self, name: str) -> int:
        return int(self.number(name, MAX_COUNT))

    def items(self, name: str, limit: int) -> list[Any]:
        value = self.values[name] if self.has(name) else []
        if not isinstance(value, list) or len(value) > limit:
            raise BadField(name, f"a list of at most {limit:,} items")
        return value

    def inner(self, name: str) -> "Fields":
        return Fields(self.values[name] if self.has(name) else {}, name)
