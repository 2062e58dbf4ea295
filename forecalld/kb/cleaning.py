"""Text from outside, on its way into the KB: always redacted again, and cut."""

import re
from collections import Counter
from dataclasses import dataclass

from forecalld.checked_json import MAX_NAME_CHARS, BadField, Fields
from forecalld.config_schema import Config
from forecalld.failure import forms
from forecalld.failure.cause import Cause
from forecalld.failure.outline import JSON_STRING
from forecalld.failure.steps import KINDS, MAX_STEPS, TYPES, WAITED, Step, ordered
from forecalld.failure.workaround import SOURCES, Workaround
from forecalld.json_values import Json
from forecalld.kb.attempts import RECOVERY_SECONDS
from forecalld.kb.record import Evidence
from forecalld.privacy.excerpt import Rules, own_rules, safe_name, safe_text
from redaction import args_shape
from redaction.view import PLACEHOLDER

MAX_WORKAROUND_CHARS = 2_000
MAX_PATH_CHARS = 1_100
_FINGERPRINT = re.compile(r"[0-9a-f]{0,64}")


@dataclass(frozen=True)
class Intake:
    # Ignored. Programs written against the first release pass it.
    masking: object = None
    # The user's own words and patterns.
    rules: Rules = ()

    def clean(self, text: str) -> str:
        return safe_text(text, self.rules)

    def name(self, given: Fields, field: str, *, required: bool = True) -> str:
        name = given.required(field) if required else given.text(field, MAX_NAME_CHARS)
        return safe_name(name, self.rules)

    def shape(self, given: Fields) -> Json:
        """Agents also write a shape as `{"limit": "number"}`, or pass the arguments themselves."""
        named = {name: _as_shape(value) for name, value in given.values.items()}
        return args_shape(named, rules=self.rules)

    def cause(self, given: Fields) -> Cause:
        return Cause(
            server=self.name(given, "server"),
            identity=self.name(given, "identity", required=False),
            tool=self.name(given, "tool"),
            text=self.clean(given.text("text")),
            fingerprint=read_fingerprint(given),
            suspected=given.flag("suspected"),
        )

    def workaround(self, given: Fields) -> Workaround:
        source = given.choice("source", SOURCES)
        if source != "learned":
            text = self.clean(given.required("text", None))
            return Workaround(source, text=text, notes=self.clean(given.text("notes")))
        steps = ordered(self._step(Fields(s, "steps")) for s in given.items("steps", MAX_STEPS))
        if not steps:
            raise BadField("steps", "a list that is not empty")
        waited = min(given.number("wait_seconds"), 10 * RECOVERY_SECONDS)
        return Workaround(source, steps, wait_seconds=waited if steps == WAITED else 0.0)

    def _step(self, given: Fields) -> Step:
        kind = given.choice("kind", KINDS)
        if kind == "waited":
            return Step(kind)
        name = given.text("name", MAX_PATH_CHARS)
        type_name = given.choice("type", TYPES) if kind in ("added", "retyped", "renamed") else ""
        return Step(kind, safe_name(name, self.rules), type_name, self._other(kind, given))

    def _other(self, kind: str, given: Fields) -> str:
        """Each kind takes only what it can hold, since this goes into sentences for agents."""
        if kind == "replaced":
            raise BadField("kind", "one that holds no value")
        if kind in ("renamed", "looked_up"):
            return safe_name(given.required("other", MAX_PATH_CHARS), self.rules)
        if kind == "reformatted":
            return given.choice("other", forms.WANTED)
        allowed = {"dropped": forms.EMPTY, "retyped": JSON_STRING}.get(kind, "")
        return allowed if given.text("other") == allowed else ""


def intake_for(config: Config) -> Intake:
    return Intake(rules=own_rules(config.redact))


def read_fingerprint(given: Fields) -> str:
    if not _FINGERPRINT.fullmatch(fingerprint := given.text("fingerprint")):
        raise BadField("fingerprint", "at most 64 hexadecimal digits")
    return fingerprint


def _as_shape(value: object) -> object:
    if value in ("integer", {"type": "integer"}):
        return {"type": "number"}
    return {"type": value} if isinstance(value, str) and value in TYPES else value


def read_evidence(given: Fields, now: float) -> Evidence:
    """A clock that runs ahead must not keep a record fresh."""
    held, failed, misses, confirmations = map(
        given.count, ("held", "failed", "misses", "confirmations")
    )
    held_at, tried_at = (min(given.number(name), now) for name in ("held_at", "tried_at"))
    return Evidence(held, failed, min(misses, failed), held_at, tried_at, confirmations)


def removals(before: str, after: str) -> dict[str, int]:
    """How many of each placeholder redaction put in."""
    added = Counter(PLACEHOLDER.findall(after)) - Counter(PLACEHOLDER.findall(before))
    return {name.strip("<>").lower(): count for name, count in added.items()}
