"""Marks the answers to calls that fit the schema: does the tool work, and is its result sound?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from forecalld.connect.reply import Reply, read_reply
from forecalld.failure.naming import is_named_in
from forecalld.fit.axes import ERRORS, LEANNESS, NEVER_REACHED, Finding, Mark, Severity
from forecalld.fit.conformance import output_misfit
from forecalld.fit.grading import failed, is_crash, mark_error, quote, result_leaks
from forecalld.fit.guesses import repeats
from forecalld.json_values import Json
from forecalld.privacy.excerpt import opening
from redaction import redact

ASKS_A_PERSON = read_reply({"resultType": "input_required"})
_OCCASION = "a call fits the schema"
_ABOUT_A_VALUE = re.compile(
    r"(?i)not (?:be )?found|no such|(?:not|n't) (?:exist|find|resolve)"
    r"|\bno (?:\w+ ){1,3}(?:with|named|found|for|match)"
    r"|unknown (?!error)|invalid|not (?:a )?valid|unsupported|unrecogni[sz]ed"
    r"|must be|expected|malformed|out of range|outside|\b(?:not|is) a (?:file|directory)"
    r"|\bE(?:NOENT|ISDIR|NOTDIR)\b|\b(?:400|404|422)\b"
)
# No argument mends these, though their words may be those above: "invalid API key".
_ABOUT_THE_SERVER = re.compile(
    r"(?i)api[ _-]?key|credential|unauthori[sz]ed|authenticat|\bconnect(?:ion)?\b|ECONN|timed? out"
    r"|unavailable|not (?:configured|implemented|installed|set)\b|no such (?:table|column)"
    r"|no module named|command not found|\b(?:401|50[0-4])\b"
)


@dataclass(frozen=True)
class Call:
    arguments: Json
    reply: Reply

    @property
    def seems_our_fault(self) -> bool:
        """Whether the error is one that a wrong guess at a value would get."""
        text = opening(self.reply.text)
        if is_crash(self.reply) or not self.arguments:
            return False
        if "example.invalid" in str(self.arguments):
            # No tool can fetch the addresses that we make up.
            return True
        is_about_a_value = bool(_ABOUT_A_VALUE.search(text))
        is_outage = bool(_ABOUT_THE_SERVER.search(text))
        if any(repeats(text, value) for value in self.arguments.values()):
            return is_about_a_value or not is_outage
        is_named = any(is_named_in(name, text) for name in self.arguments)
        return (is_named or is_about_a_value) and not is_outage


def result_faults(tool: Json, call: Call, keys: Sequence[str]) -> Iterator[Finding]:
    """What is wrong with a result besides its size."""
    name = tool["name"]
    if fault := output_misfit(tool, call.reply):
        message = f"Its result breaks its outputSchema, so clients reject it: {redact(fault)}"
        yield Finding("output-breaks-schema", LEANNESS, "error", message, name)
    yield from result_leaks(call.reply, tool, call.arguments, keys)


def mark_failure(tool: str, call: Call, secrets: Sequence[str]) -> Mark:
    """Grades the error, which an agent will meet too."""
    return mark_error(
        call.reply, tool, list(call.arguments), _OCCASION, secrets, sent=call.arguments
    )


def broken(tool: str, call: Call, secrets: Sequence[str], *, is_sure: bool) -> Finding:
    """`is_sure` is false where the arguments were guessed, and so might be the cause."""
    severity: Severity = "error" if is_sure or is_crash(call.reply) else "warning"
    if is_sure:
        lead = "A valid call fails"
    elif is_crash(call.reply):
        lead = "It crashes on guessed arguments that fit its schema"
    else:
        lead = "No call that fits the schema worked, and the error blames no argument"
    return Finding(
        "valid-call-fails", ERRORS, severity, f"{lead}: {quote(call.reply, secrets)}", tool
    )


def never_reached(tool: str, why: str) -> Mark:
    return Mark(LEANNESS, None, [Finding(NEVER_REACHED, LEANNESS, "info", why, tool)])


def is_final(reply: Reply) -> bool:
    """Whether other arguments could not do better."""
    return not failed(reply) or reply.kind in ("no_answer", "refused")
