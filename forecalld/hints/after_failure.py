"""What an agent is told when a call has failed: only what adds to the error that it just read."""

from collections.abc import Iterator, Sequence

from forecalld.failure import naming, triggers
from forecalld.failure.cause import cause_of
from forecalld.failure.nature import Nature
from forecalld.failure.observation import Observation
from forecalld.failure.outline import name_of
from forecalld.failure.sayable import PROVEN_AFTER, cut_short_argument, only_repeats
from forecalld.failure.steps import WAITED, Step, could_help, quoted, shown_name
from forecalld.hints import wording
from forecalld.hints.agents import Agent, Streak
from forecalld.hints.wording import Hint, Told
from forecalld.kb import lookup
from forecalld.kb.pitfall import Pitfall, RatedWorkaround
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import groups

MAX_HINT_CHARS = 600
MAX_WORKAROUNDS = 2
STREAK_TO_WARN = 3

Known = tuple[Pitfall, RatedWorkaround]


def after_failure(
    reader: PitfallReader,
    agent: Agent,
    streak: Streak,
    call: Observation,
    pitfalls: Sequence[Pitfall],
    remote: bool,
) -> Hint:
    """`remote` says that a look-up would reach a KB whose contents are not known here."""
    known = list(_fitting(pitfalls, call))
    subject = f"Forecall: {wording.subject(call.server, call.tool)}"
    if streak.length >= max(STREAK_TO_WARN, 2 * streak.warned_at):
        streak.warned_at = streak.length
        if (stop := _stop(reader, subject, streak, call, pitfalls, known)).text:
            return stop
    news = [
        (pitfall, one)
        for pitfall, one in known
        if one.id not in agent.heard and not (one.steps and only_repeats(one.told_steps, call.text))
    ]
    if news:
        return _with_workarounds(f"{subject} has a known workaround for this failure:", news)
    suggestion = ("kb_lookup", call.server, call.tool)
    if not known and suggestion not in agent.heard and (remote or _could_find(reader, call)):
        agent.heard.add(suggestion)
        return Hint(_suggestion(call))
    return Hint()


def _fitting(pitfalls: Sequence[Pitfall], call: Observation) -> Iterator[Known]:
    """Notes first, then the fixes that this call has not already applied."""
    standing = [(pitfall, one) for pitfall in pitfalls for one in pitfall.standing]
    types = {path: argument.type for path, argument in call.outline.arguments.items()}
    for pitfall, one in sorted(standing, key=_precedence):
        steps = one.told_steps
        if could_help(steps, types) and all(_applies(step, call) for step in steps):
            yield pitfall, one


def _precedence(known: Known) -> tuple[bool, bool]:
    _, workaround = known
    return workaround.source != "added", bool(workaround.steps)


def _applies(step: Step, call: Observation) -> bool:
    """A replaced value or a new form is a fix only for a call that still has the old one."""
    argument = call.outline.arguments.get(step.name)
    given = argument.values if argument else ()
    if step.kind == "replaced":
        return any(step.old in (value.digest, *value.words) for value in given)
    if step.kind == "reformatted":
        return any(value.form != step.other for value in given)
    if step.kind == "dropped" and step.other:
        return any(value.form == step.other for value in given)
    return True


def _stop(
    reader: PitfallReader,
    subject: str,
    streak: Streak,
    call: Observation,
    pitfalls: Sequence[Pitfall],
    known: Sequence[Known],
) -> Hint:
    """An agent that is trying changes gains nothing from "change the call", so it hears none."""
    opening = (
        f"{subject} has failed the same way {streak.length} times in a row; "
        "retrying has not worked."
    )
    findings = []
    for pitfall in pitfalls[:1]:
        if name := cut_short_argument(pitfall.group.gist, reader.worked(pitfall.group)):
            cause = f"The call seems to be cut short before {shown_name(name)}"
            return Hint(f"{opening} {cause}: send that in smaller parts.")
        if pitfall.nature is Nature.PASSING:
            return Hint(f"{opening} The cause is not in the call: wait longer, or tell the user.")
        if _trigger_is_news(reader, pitfall, call):
            findings.append(f"It fails when {pitfall.trigger}.")
        elif _has_never_worked(reader, pitfall):
            findings.append(
                f"It failed so in {pitfall.group.conversations} conversations, and has worked in "
                "none: use another tool, or tell the user."
            )
    if streak.is_unchanged and not findings:
        findings.append(
            "The last two calls were identical, so do not send that one again. If the error shows "
            "nothing to change, use another tool or tell the user."
        )
    fixes = [pair for pair in known if pair[1].steps != WAITED]
    return _with_workarounds(" ".join([opening, *findings]), fixes) if findings or fixes else Hint()


def _trigger_is_news(reader: PitfallReader, pitfall: Pitfall, call: Observation) -> bool:
    """This call has it, and the error that the agent has just read does not point at it."""
    stated = [one.feature for one in reader.stated_triggers(pitfall.group)]
    if not (pitfall.trigger and stated):
        return False
    is_named = naming.is_named_in(name_of(stated[0].path), call.text)
    is_echoed = stated[0] in triggers.named_features(call.outline, call.text)
    return triggers.has(triggers.features_of(call.outline), stated[0]) and not (
        is_named or is_echoed
    )


def _has_never_worked(reader: PitfallReader, pitfall: Pitfall) -> bool:
    """Only where the error blames nothing in the call, so that the tool itself may be broken."""
    is_established = pitfall.group.conversations >= PROVEN_AFTER
    return pitfall.nature is Nature.UNCLEAR and is_established and not reader.worked(pitfall.group)


def _could_find(reader: PitfallReader, call: Observation) -> bool:
    """A note on a failure that only reads alike may still help. A learned fix would be a guess."""
    cause = cause_of(call)
    if not groups.helped(reader.db, cause.target, limit=1):
        return False
    matches, _ = lookup.for_failure(reader.db, cause.target, cause, reader.now)
    return any(
        record.workaround.text and not record.faded(reader.now)
        for record, group, exact in matches
        if not (exact or reader.is_banned(group, record))
    )


def _suggestion(call: Observation) -> str:
    server, tool = quoted(call.server, 130), quoted(call.tool, 130)
    return (
        f"Forecall: this call failed. Before retrying, try kb_lookup with server {server}, "
        f"tool {tool} and the error text: a workaround may be known."
    )


def _with_workarounds(opening: str, known: Sequence[Known]) -> Hint:
    text, told, said = opening, list[Told](), set[Step]()
    for pitfall, one in known:
        sentence = wording.note(one)
        if one.steps:
            sentence = f"{one.told_as} fixed this {wording.evidence(one)}."
        if not text.endswith(":"):
            sentence = f"{'Also' if told else 'Before'}, {sentence}"
        fits = len(text) + 1 + len(sentence) <= MAX_HINT_CHARS
        if fits and len(told) < MAX_WORKAROUNDS and said.isdisjoint(one.told_steps):
            text = f"{text} {sentence}"
            told.append(Told(pitfall.group.id, one.id))
            said.update(one.told_steps)
    return Hint("" if text.endswith(":") else text, tuple(told))
