"""Which part of a stored workaround may be told to an agent.

It is asked each time, so it holds for what an older version stored or a teammate sent, too.
"""

import re

from forecalld.failure import forms, naming, safeguards
from forecalld.failure.nature import Nature, asks_for_argument, nature_of, refuses_argument
from forecalld.failure.outline import JSON_STRING, bounds_work, name_of, parent_of
from forecalld.failure.steps import WAITED, Step, Steps, is_named_in, is_plain_name
from forecalld.failure.triggers import Feature, Successes
from redaction.names import words_of, wordset

PROVEN_AFTER = 2
# A tool with such a name is a likely first step, even when it was seen to be one only once.
_PREPARES = wordset(
    "activate attach auth authenticate authorize connect create init initialize launch load login "
    "navigate open select signin start use"
)
_BULKY_NAMES = ("body", "code", "content", "contents", "file_text", "html", "script", "text")


def sayable_steps(steps: Steps, held: int, gist: str, error: str, worked: Successes) -> Steps:
    """`held` counts conversations. Empty if nothing true and useful is left."""
    nature = nature_of(gist)
    if not all(is_plain_name(name) for step in steps for name in (*step.paths, step.tool) if name):
        return ()
    if nature is Nature.PASSING:
        bounds = tuple(step for step in steps if _asks_for_less(step))
        return steps if steps == WAITED else bounds if held >= PROVEN_AFTER else ()
    if nature is Nature.TOO_LARGE:
        return tuple(step for step in steps if _asks_for_less(step) or step.kind == "used_instead")
    if nature is Nature.ONE_OFF and held < PROVEN_AFTER:
        return ()
    # Beside one of these, a step that the error does not name has proved nothing.
    is_muddled = any(step.touches_safeguard or step.kind == "changed" for step in steps)
    return tuple(
        step
        for step in steps
        if _is_sound(step, steps, held, gist, error)
        and (is_named_in(step, error) or not (is_muddled or _came_along(step, held, worked)))
        and not _adds_what_was_cut_short(step, gist, worked)
    )


def _adds_what_was_cut_short(step: Step, gist: str, worked: Successes) -> bool:
    is_asked_for = step.kind == "added" and step.name in gist
    return is_asked_for and step.name == cut_short_argument(gist, worked)


def _asks_for_less(step: Step) -> bool:
    is_bound = step.kind == "added" or step.other == forms.SMALLER
    return is_bound and bounds_work(step.name) and not step.touches_safeguard


def _is_sound(step: Step, steps: Steps, held: int, gist: str, error: str) -> bool:
    if step.touches_safeguard or step.kind in ("changed", "waited"):
        return False
    if step.kind == "dropped" and not step.other:
        # Older records tell a rename as one argument dropped and another added.
        is_rename = [one.kind for one in steps] == ["added", "dropped"]
        return is_rename or (is_named_in(step, error) and refuses_argument(error))
    if step.kind == "replaced":
        return held >= PROVEN_AFTER or nature_of(gist) is Nature.RULE
    if step.kind == "used_instead":
        return not safeguards.destroys(step.tool)
    if step.tool and safeguards.destroys_or_overwrites(step.tool):
        return False
    if step.kind == "looked_up":
        return held >= PROVEN_AFTER or is_named_in(step, error) or step.tool in error
    if step.kind == "called":
        prepares = not _PREPARES.isdisjoint(words_of(step.name))
        return prepares or held >= PROVEN_AFTER or is_named_in(step, error)
    return True


def faulty_form(step: Step) -> Feature | None:
    """What a call has before it takes this step."""
    if step.kind == "added":
        return Feature("missing", step.name)
    if step.kind == "dropped" and step.other:
        return Feature("form", step.name, forms.EMPTY)
    if step.kind in ("dropped", "renamed"):
        return Feature("path", step.name)
    if step.kind == "retyped" and step.other:
        return Feature("type", step.name, JSON_STRING)
    return Feature("value", step.name, step.old) if step.kind == "replaced" else None


def _came_along(step: Step, held: int, worked: Successes) -> bool:
    """Calls have worked without it."""
    faulty = faulty_form(step)
    return faulty is not None and 2 * worked.count(faulty) >= held


def cut_short_argument(gist: str, worked: Successes) -> str:
    """A large argument that is simply missing: the model ran out of output, and knows of it."""
    if not asks_for_argument(gist):
        return ""
    for name in re.findall(r"[A-Za-z_][\w-]*", gist):
        if worked.had(Feature("form", name, forms.LONG)) or (name in _BULKY_NAMES and not worked):
            return str(name)
    return ""


def only_repeats(steps: Steps, error: str) -> bool:
    """Whether an agent that has just read the error would learn nothing from these steps."""
    return all(_is_in_error(step, error) for step in steps)


def _is_in_error(step: Step, error: str) -> bool:
    if step.kind == "renamed":
        # An error that names both says it all, and so does one that asks for a flat argument.
        is_flat = not parent_of(step.other) and asks_for_argument(error)
        new_is_named = naming.is_named_in(name_of(step.other), error)
        return new_is_named and (is_flat or naming.is_named_in(name_of(step.name), error))
    if step.kind == "reformatted":
        return bool(re.search(_SAYS_FORM.get(step.other, "(?!)"), error, re.IGNORECASE))
    if not is_named_in(step, error):
        return False
    if step.kind == "added":
        # Where a nested argument belongs is news, unless the error gives its place.
        parent = name_of(parent_of(step.name))
        return asks_for_argument(error) and (not parent or naming.is_named_in(parent, error))
    if step.kind == "retyped":
        return bool(re.search(_SAYS_TYPE.get(step.type, step.type), error, re.IGNORECASE))
    return step.kind in ("called", "used_instead", "dropped") and not step.other


_SAYS_TYPE = {
    "array": r"array|\blist\b|\[\]",
    "object": "object|dict",
    "number": "number|integer",
    "boolean": "bool",
}
_SAYS_FORM = {
    forms.URL: r"(?:valid|full|absolute) url|https?://",
    forms.ABSOLUTE_PATH: r"(?:be|an|use) absolute",
    forms.RELATIVE_PATH: r"absolute paths? (?:is|are) not|be relative",
    forms.DATE: r"YYYY-MM-DD",
    forms.CLOCK_TIME: r"HH:MM",
    forms.UPPER_CASE: r"upper.?case",
    forms.LOWER_CASE: r"lower.?case",
    forms.SMALLER: r"less than|at most|<=|maximum (?:of|is)",
}
