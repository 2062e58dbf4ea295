"""What a member may send to `/sensor` and `/sensor/batch`.

Unknown fields are ignored, and a null counts as absent. A refusal names the field and never
quotes it, so pydantic's own messages are not used.
"""

from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from forecalld.checked_json import MAX_COUNT, MAX_NAME_CHARS, MAX_TIME, BadField
from forecalld.failure.observation import Outcome
from forecalld.text import storable

_STORABLE = BeforeValidator(lambda value: storable(value) if isinstance(value, str) else value)
Text = Annotated[str, _STORABLE]
OptionalName = Annotated[str, Field(max_length=MAX_NAME_CHARS), _STORABLE]
Name = Annotated[str, Field(max_length=MAX_NAME_CHARS, pattern=r"[^\s\x1c-\x1f]"), _STORABLE]
Count = Annotated[float, Field(ge=0, le=MAX_COUNT)]

_WANTED_BY_FAULT = {
    "string_type": "a string",
    "string_too_long": f"at most {MAX_NAME_CHARS} characters",
}
_WANTED_BY_FIELD = {
    **dict.fromkeys(("id", "server", "tool"), "a string that is not empty"),
    **dict.fromkeys(("duration_ms", "result_chars"), f"a number from 0 to {MAX_COUNT:,}"),
    "at": f"a number from 0 to {MAX_TIME:,}",
    "is_error": "true or false",
    "outcome": f"one of {', '.join(get_args(Outcome))}",
    "fingerprint": "at most 64 hexadecimal digits",
}


class _Part(BaseModel):
    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _known_and_given(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: given[name] for name in cls.model_fields if given.get(name) is not None}

    @classmethod
    def read(cls, given: object) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
        name = str(fault["loc"][-1]) if fault["loc"] else "observations"
        wanted = _WANTED_BY_FAULT.get(fault["type"]) or _WANTED_BY_FIELD.get(name, "an object")
        raise BadField(name, wanted)


class Environment(_Part):
    client: OptionalName = ""


class Body(_Part):
    server: Name
    tool: Name
    is_error: bool
    error_text: Text = ""
    args_shape: dict[Any, Any] = Field(default_factory=dict)
    env: Environment = Environment()


class Detail(_Part):
    """What only a batch can say."""

    at: Annotated[float, Field(ge=0, le=MAX_TIME)] = 0
    identity: OptionalName = ""
    outcome: Outcome | None = None
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")] = ""
    duration_ms: Count | None = None
    result_chars: Count | None = None
    is_unrated: bool = False
    is_first: bool = False
    # `sightings.read_trigger` passes over whatever is not one.
    trigger: Any = None


class Identified(_Part):
    """Read first, so that the refusal of an event can say which event it was."""

    id: Name


class SentEvent(Identified):
    body: Body
    detail: Detail | None = None
