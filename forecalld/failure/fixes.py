"""Decides whether a later call is a failed one put right, and if so by what.

The next success of a tool is usually other work, so the answer is most often no.
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from forecalld.failure import forms, safeguards
from forecalld.failure.differences import Difference, changed_values, difference
from forecalld.failure.nature import Nature, nature_of, refuses_argument
from forecalld.failure.observation import Observation
from forecalld.failure.outline import (
    OPERATION_ARGUMENTS,
    TOKEN_BYTES,
    Argument,
    Outline,
    Value,
    bounds_work,
    name_of,
)
from forecalld.failure.steps import MAX_STEPS, WAITED, Step, Steps, is_named_in, ordered
from redaction.names import words_of, wordset

MAX_UNNAMED_STEPS = 2
MAX_UNNAMED_RENAMES = 3
MAX_FIRST_TOOLS = 3
# A value of this many words is content that no other piece of work would share.
TELLING_WORDS = 3
ALIKE = 0.75
_VERBS = wordset("add create delete get list read remove search set show update write")


class Between(NamedTuple):
    """A call of another of the server's tools, which worked after the failure."""

    tool: str
    # The words of its result and of its arguments. See `tokens_of`.
    result: bytes
    given: bytes


def between_of(call: Observation) -> Between:
    values = (value for one in call.outline.arguments.values() for value in one.values)
    return Between(call.tool, call.result_tokens, b"".join(value.tokens for value in values))


def may_be_looked_up(failure: Observation) -> bool:
    """Whether a value from another tool's result could be what puts it right."""
    return bool(failure.outline.arguments) and nature_of(failure.gist) is not Nature.PASSING


def fixes_in(
    failure: Observation, success: Observation, between: Sequence[Between]
) -> list[Steps] | None:
    """Each is a likely fix. None if the success is other work, and empty if it teaches nothing."""
    changes = difference(failure.outline, success.outline)
    nature = nature_of(failure.gist)
    if failure.outline.operation != success.outline.operation:
        return _operation_put_right(failure, success, changes)
    first = [one.tool for one in between if not safeguards.destroys_or_overwrites(one.tool)]
    if nature is Nature.PASSING:
        return [WAITED] if changes.is_none else _less_work(changes)
    if named := [tool for tool in first if is_named_in(Step("called", tool), failure.text)]:
        found = _value_steps(failure, success, changes, between)
        looked_up = [step for step in found.values() if step.kind == "looked_up"]
        return [ordered(looked_up) or (Step("called", named[-1]),)]
    if changes.is_none:
        # What was deleted or overwritten in between may be the whole explanation.
        tools = dict.fromkeys(first) if len(first) == len(between) else {}
        return [(Step("called", tool),) for tool in list(tools)[-MAX_FIRST_TOOLS:]]
    if nature is Nature.TOO_LARGE:
        return _less_work(changes)
    return _changes_that_fixed(failure, success, changes, between)


def steps_tried(failure: Observation, again: Observation, between: Sequence[Between]) -> Steps:
    """All that the agent did between two calls that failed alike."""
    changes = difference(failure.outline, again.outline)
    values = _value_steps(failure, again, changes, between).values()
    called = [Step("called", one.tool) for one in between]
    return ordered([*changes.steps, *values, *called, *(WAITED if changes.is_none else ())])


def took_over(failure: Observation, other: Observation) -> bool:
    """Whether another tool was given the failed call's values, to do the same work."""
    if nature_of(failure.gist) in (Nature.PASSING, Nature.ONE_OFF, Nature.TOO_LARGE):
        return False
    only_looks = safeguards.only_reads(other.tool) and not safeguards.only_reads(failure.tool)
    if only_looks or safeguards.destroys(other.tool):
        return False
    ours, theirs = _contents(failure.outline), _contents(other.outline)
    if not ours or ours.keys() != theirs.keys():
        return False
    is_telling = any(len(value.tokens) >= TELLING_WORDS * TOKEN_BYTES for value in ours.values())
    return is_telling or _is_same_subject(failure.tool, other.tool)


def _contents(outline: Outline) -> dict[str, Value]:
    given = (one for one in outline.arguments.values() if one.type in ("string", "number"))
    return {value.digest: value for one in given for value in one.values if value.number is None}


def _is_same_subject(one: str, other: str) -> bool:
    def subjects(name: str) -> set[str]:
        return {word.removesuffix("s") for word in words_of(name) if word not in _VERBS}

    return bool(subjects(one) & subjects(other))


def _operation_put_right(
    failure: Observation, success: Observation, changes: Difference
) -> list[Steps] | None:
    """Another operation is other work, unless the error says that the first does not exist."""
    path = failure.outline.operation_argument
    if changes.changed != [path] or changes.steps or nature_of(failure.gist) is not Nature.RULE:
        return None
    step = _replacement(path, failure.outline, success.outline)
    if not step or not failure.outline.arguments[path].values[0].echoed:
        return None
    old, new = failure.outline.spellings[step.old], success.outline.spellings[step.other]
    return [(step,)] if _is_same_subject(old, new) else None


def _less_work(changes: Difference) -> list[Steps] | None:
    """Where the cause is a busy service or a large result, only a bound on the work can help."""
    if changes.changed:
        return None
    asking_less = ("added", "reformatted")
    steps = [step for step in changes.steps if step.kind in asking_less and bounds_work(step.name)]
    return [(step,) for step in steps[:1]]


def _changes_that_fixed(
    failure: Observation, success: Observation, changes: Difference, between: Sequence[Between]
) -> list[Steps] | None:
    values = _value_steps(failure, success, changes, between)
    if _is_another_choice(failure.outline, success.outline, changes):
        return None
    steps = [step for step in (*changes.steps, *values.values()) if _could_fix(step, failure)]
    pointed_at = [step for step in steps if _is_pointed_at(step, failure)]
    if not pointed_at and any(_is_pointed_at(Step("changed", p), failure) for p in changes.changed):
        # The fix was a new value, and anything else merely came along.
        return []
    is_one_change = len(changes.changed) == 1 and not changes.steps
    unexplained = [path for path in changes.changed if not (is_one_change and path in values)]
    if not pointed_at and unexplained and changes.kept < 3 * len(unexplained):
        return None
    likeliest = pointed_at or _likeliest(steps, changes)
    safe = [step for step in likeliest if not step.touches_safeguard]
    return [ordered(safe)] if 0 < len(safe) <= MAX_STEPS else []


def _is_another_choice(earlier: Outline, later: Outline, changes: Difference) -> bool:
    """`list_reviews` is put right by `get_reviews`, but `get_comments` is other work."""
    for path in changes.changed[:1]:
        for old, new in changed_values(earlier.arguments[path], later.arguments[path])[:1]:
            texts = earlier.spellings.get(old.digest, ""), later.spellings.get(new.digest, "")
            if name_of(path) in OPERATION_ARGUMENTS and all(texts):
                return not _is_same_subject(*texts)
    return False


def _likeliest(steps: list[Step], changes: Difference) -> list[Step]:
    """Where the error points at nothing."""
    same_content = ("renamed", "retyped", "reformatted")
    if sure := [step for step in steps if step.kind in same_content]:
        # A call in which nearly everything has another name is another call.
        return sure if len(sure) <= MAX_UNNAMED_RENAMES else []
    # Whatever else was changed beside a new `force`, the `force` may be why it worked.
    if any(step.touches_safeguard for step in changes.steps):
        return []
    gave_up_work = any(step.kind == "dropped" and not step.other for step in changes.steps)
    if gave_up_work or len(steps) > MAX_UNNAMED_STEPS:
        return []
    if changes.changed and changes.steps:
        return [step for step in steps if step.kind == "looked_up"]
    return steps


def _could_fix(step: Step, failure: Observation) -> bool:
    if step.kind == "dropped" and step.other != forms.EMPTY:
        return is_named_in(step, failure.text) and refuses_argument(failure.gist)
    if step.other == forms.SMALLER:
        return _is_pointed_at(step, failure)
    return True


def _is_pointed_at(step: Step, failure: Observation) -> bool:
    """The error names the argument, or repeats its value."""
    argument = failure.outline.arguments.get(step.name)
    if step.kind == "replaced" and argument and argument.values[0].words:
        return any(step.old in value.echoed for value in argument.values)
    if is_named_in(step, failure.wording or failure.text):
        return True
    return argument is not None and any(value.digest in value.echoed for value in argument.values)


def _value_steps(
    failure: Observation, later: Observation, changes: Difference, between: Sequence[Between]
) -> dict[str, Step]:
    """For each changed value, where it came from or what it became, if that can be said."""
    steps = {}
    for path in changes.changed:
        before, after = failure.outline.arguments[path], later.outline.arguments[path]
        # With several new values, the agent has turned to another thing, and respelled none.
        is_alone = len(changes.changed) == 1
        replaced = _replacement(path, failure.outline, later.outline) if is_alone else None
        # An amount turns up in other results by chance, but an id does not.
        can_be_found = after.type == "string" or "id" in words_of(name_of(path))
        source = _source_of(before, after, between) if can_be_found else ""
        if replaced and (not source or _is_respelling(replaced, failure.outline, later.outline)):
            steps[path] = replaced
        elif source:
            steps[path] = Step("looked_up", path, other=source)
    return steps


def _source_of(before: Argument, after: Argument, between: Sequence[Between]) -> str:
    """The latest tool whose result held the new value and not the old."""
    pairs = changed_values(before, after)
    if not pairs or after.secret or before.secret:
        return ""
    old, new = pairs[0]
    wanted = new.tokens
    for one in reversed(between):
        is_news = wanted and wanted in one.result and wanted not in one.given
        if is_news and not (old.tokens and old.tokens in one.result):
            return "" if safeguards.destroys_or_overwrites(one.tool) else one.tool
    return ""


def _replacement(path: str, earlier: Outline, later: Outline) -> Step | None:
    """One short value, or one word of a query or command. It needs `--values`."""
    before, after = earlier.arguments[path], later.arguments[path]
    pairs = changed_values(before, after)
    if len(pairs) != 1 or after.type != "string":
        return None
    old_value, new_value = pairs[0]
    if old_value.form == forms.EMPTY:
        return None
    old, new = old_value.digest, new_value.digest
    if old_value.words:
        old_words, new_words = Counter(old_value.words), Counter(new_value.words)
        lost, gained = list(old_words - new_words), list(new_words - old_words)
        if len(lost) != 1 or len(gained) != 1:
            return None
        old, new = lost[0], gained[0]
    if old not in earlier.spellings or new not in later.spellings:
        return None
    if any(map(safeguards.is_safeguard, (earlier.spellings[old], later.spellings[new]))):
        return None
    return Step("replaced", path, other=new, old=old)


def _is_respelling(step: Step, earlier: Outline, later: Outline) -> bool:
    old, new = earlier.spellings[step.old], later.spellings[step.other]
    return _is_same_subject(old, new) or SequenceMatcher(None, old, new).ratio() >= ALIKE
