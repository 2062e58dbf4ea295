"""Turns a raw call into an observation. Nothing raw gets past this module."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import redaction
from forecalld.clients.events.model import Call, Event
from forecalld.clients.project import project_of
from forecalld.config_schema import Config
from forecalld.failure import fingerprint, suspect
from forecalld.failure.gist import Gist, gist_of
from forecalld.failure.observation import Observation, Outcome
from forecalld.failure.outline import tokens_of
from forecalld.privacy import gate
from forecalld.privacy.echoes import without_echoes
from forecalld.privacy.excerpt import Rules, opening, own_rules, safe_name, safe_text
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Callee
from forecalld.sensor.outlining import outline_of
from forecalld.text import storable
from redaction.rule import SECRET

# Media that a server put inside its text, as a data URL or as a content block's JSON.
_INLINE_MEDIA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=\\]+")
_MEDIA_KIND = re.compile(r'"(?:image|audio)[/"]')
_MEDIA_FIELD = re.compile(r'("(?:data|blob)": ?")[A-Za-z0-9+/=\\]{16,}')


class Arrival(NamedTuple):
    """What the daemon adds to a call."""

    id: str
    at: float
    target: Callee
    destination: str
    # The agent has a failure on this server, which this call may put right.
    follows_failure: bool = False
    began_at: float | None = None
    # The length of the result, where the call holds only its beginning.
    result_chars: int | None = None
    # False where no open failure could be put right by a value in this call's result.
    may_supply_value: bool = True


def observe(
    event: Event, call: Call, arrival: Arrival, config: Config, digests: Digests
) -> Observation:
    rules = own_rules(config.redact)
    raw = _without_media(opening(call.text))
    raw_line = None if call.failed else suspect.error_line(raw)
    outcome: Outcome = "failed" if call.failed else "ok" if raw_line is None else "suspected"
    # A success's text is never kept, so it is redacted only to be sent.
    wanted = outcome != "ok" or (arrival.destination and gate.lets_success_text_out(config))
    secrets = redaction.secret_values(call.arguments)
    if wanted and _is_withheld(call, arrival.target.tool, outcome, secrets):
        text, line = SECRET, "" if raw_line is None else SECRET
    else:
        text = safe_text(raw, rules, secrets) if wanted else ""
        line = _error_line(text, raw_line, rules, secrets) if raw_line is not None else ""
    shape = _storable_shape(redaction.args_shape(call.arguments, rules=rules, may_be_shape=False))
    failed = outcome != "ok"
    gist = _gist(text, line, call, rules) if failed else Gist("", "")
    outline = outline_of(
        call.arguments,
        digests,
        rules,
        secrets,
        error=gist.wording,
        compared=failed or arrival.follows_failure,
        spelled=config.advice.values,
    )
    is_source = arrival.follows_failure and arrival.may_supply_value
    return Observation(
        id=arrival.id,
        at=arrival.at,
        client=event.client,
        server=safe_name(arrival.target.server, rules),
        identity=safe_name(arrival.target.identity, rules),
        tool=safe_name(arrival.target.tool, rules),
        outcome=outcome,
        text=without_echoes(text, call.arguments, rules) if failed else text,
        error_line=without_echoes(line, call.arguments, rules),
        fingerprint=fingerprint.of_failure(text, call.arguments) if failed else "",
        args_shape=shape,
        args_digests=_digests(call.arguments, shape, digests),
        conversation=digests.lasting(event.conversation),
        project=digests.lasting(project_of(event.folder)),
        duration_ms=call.duration_ms,
        began_at=arrival.began_at,
        result_chars=arrival.result_chars or len(call.text),
        destination=arrival.destination,
        gist=gist.general,
        wording=gist.wording,
        outline=outline,
        result_tokens=tokens_of(raw) if is_source and not failed else b"",
        agent=agent_of(event, digests),
        is_unrated=event.hides_failures,
    )


def agent_of(event: Event, digests: Digests) -> str:
    """Empty where the client names no conversation."""
    return digests.lasting(event.conversation, event.agent) if event.conversation else ""


def _is_withheld(call: Call, tool: str, outcome: Outcome, secrets: list[str]) -> bool:
    """Whether the text may hold a secret that redaction has no way to recognise."""
    if len(secrets) >= redaction.MAX_SECRETS:
        return True
    return outcome == "ok" and redaction.asks_for_secret(tool, call.arguments)


def _gist(text: str, error_line: str, call: Call, rules: Rules) -> Gist:
    gist = gist_of(text, call.arguments)
    if error_line and (not gist.general or gist.general.startswith(("{", "["))):
        gist = gist_of(error_line, call.arguments)
    # It may name an argument, and that name has not been redacted yet.
    return Gist(safe_name(gist.general, rules), safe_name(gist.wording, rules))


def _error_line(text: str, raw_line: str, rules: Rules, secrets: list[str]) -> str:
    # Taken from the redacted text where possible, since a line alone may lack the name that
    # marks a value as secret.
    return suspect.error_line(text) or safe_text(raw_line, rules, secrets)


def _without_media(text: str) -> str:
    if ";base64," in text:
        text = _INLINE_MEDIA.sub("", text)
    if ('"data"' in text or '"blob"' in text) and _MEDIA_KIND.search(text):
        text = _MEDIA_FIELD.sub(r"\1", text)
    return text


def _storable_shape(shape: dict[str, Any]) -> dict[str, Any]:
    return {
        storable(name): _storable_shape(part) if isinstance(part, dict) else part
        for name, part in shape.items()
    }


def _digests(
    arguments: Mapping[str, Any], shape: dict[str, Any], digests: Digests
) -> dict[str, str]:
    """Arguments whose names were redacted cannot be told apart, and share one digest."""
    named = {name: digests.passing(arguments[name]) for name in shape if name in arguments}
    if len(named) == len(arguments):
        return named
    rest = digests.passing({name: arguments[name] for name in arguments if name not in named})
    return {name: named.get(name, rest) for name in shape}
