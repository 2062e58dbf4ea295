"""The one gate for whatever leaves the machine.

A call or a record passes it when it is queued, and again when it is sent, since the settings may
have become stricter in between. Passing it twice never gives back what was taken out.
"""

from dataclasses import replace
from typing import cast

from forecalld.config_schema import SEND_LEVELS, Config, SendLevel
from forecalld.failure.observation import Observation
from forecalld.failure.steps import Step
from forecalld.failure.workaround import SharedRecord
from forecalld.json_values import Json
from forecalld.privacy.excerpt import Rules, own_rules, safe_name, safe_text, sendable_text
from forecalld.privacy.ignore import ignores_tool


def lets_success_text_out(config: Config) -> bool:
    return config.sensor.send == "results"


def lets_notes_out(config: Config) -> bool:
    """A note is text that a person or an agent wrote."""
    return config.sensor.send != "shapes"


def under_ceiling(config: Config, ceiling: str) -> Config:
    """The settings with the stricter of two send levels: the user's own, and the team's."""
    if ceiling not in SEND_LEVELS[SEND_LEVELS.index(config.sensor.send) + 1 :]:
        return config
    return config._replace(sensor=config.sensor._replace(send=cast(SendLevel, ceiling)))


def outgoing_call(call: Observation, config: Config, to_team: bool = False) -> Observation | None:
    """As much of the call as may leave under these settings. None if nothing may."""
    if ignores_tool(config.ignore, call.server, call.identity, call.tool):
        return None
    text = sendable_text(config.sensor.send, call.outcome, call.text, call.error_line)
    if to_team and not call.failed:
        # A team's server would not keep it.
        text = ""
    error_line = call.error_line if text else ""
    rules = own_rules(config.redact)
    if not rules:
        # The built-in rules were applied when the call was observed, and cannot be changed.
        unchanged = (text, error_line) == (call.text, call.error_line)
        return call if unchanged else replace(call, text=text, error_line=error_line)
    return replace(
        call,
        server=safe_name(call.server, rules),
        identity=safe_name(call.identity, rules),
        tool=safe_name(call.tool, rules),
        text=safe_text(text, rules),
        error_line=safe_text(error_line, rules),
        trigger=[safe_name(part, rules) for part in call.trigger],
        args_shape=_redacted_shape(call.args_shape, rules),
    )


def outgoing_record(shared: SharedRecord, config: Config) -> SharedRecord | None:
    """As much of the record as may leave under these settings. None if nothing may."""
    cause, workaround = shared.cause, shared.workaround
    tools = [cause.tool, *workaround.other_tools]
    if any(ignores_tool(config.ignore, cause.server, cause.identity, tool) for tool in tools):
        return None
    if workaround.holds_values or (workaround.text and not lets_notes_out(config)):
        return None
    rules = own_rules(config.redact)
    outcome = "suspected" if cause.suspected and shared.error_line else "failed"
    text = sendable_text(config.sensor.send, outcome, cause.text, shared.error_line)
    return SharedRecord(
        replace(
            cause,
            server=safe_name(cause.server, rules),
            identity=safe_name(cause.identity, rules),
            tool=safe_name(cause.tool, rules),
            text=safe_text(text, rules),
            gist=safe_text(cause.gist, rules) if text else "",
            operation="",
            operation_argument="",
        ),
        workaround._replace(
            steps=tuple(_redacted_step(step, rules) for step in workaround.steps),
            text=safe_text(workaround.text, rules),
            notes=safe_text(workaround.notes, rules),
        ),
        safe_text(shared.error_line, rules) if text else "",
    )


def _redacted_step(step: Step, rules: Rules) -> Step:
    return step._replace(name=safe_name(step.name, rules), other=safe_name(step.other, rules))


def _redacted_shape(shape: Json, rules: Rules) -> Json:
    redacted: Json = {}
    for name, described in shape.items():
        if "properties" in described:
            described = {**described, "properties": _redacted_shape(described["properties"], rules)}
        safe = safe_name(name, rules)
        # Two names that are both hidden must stay two arguments.
        redacted[f"{safe} {len(redacted) + 1}" if safe in redacted else safe] = described
    return redacted
