"""Decides, with no model, which parts of a rewrite say something and may stay."""

import re
from collections import defaultdict
from collections.abc import Iterable

from forecalld.text import printable

MAX_DESCRIPTION = 500
MAX_ARGUMENT_TEXT = 200
# Two tools may well have two names for one thing, such as `q` and `query`.
MAX_NAMES_FOR_ONE_TEXT = 2
# Words that fit any tool, including those that earn lint points by themselves.
_STOCK_WORDS = """
a about accept accurate action advanced after all allow also always amazing an and any applicable
appropriate appropriately are argument as at avoid be before best by call can careful carefully
case certain comprehensive correct correctly data describe description designed desired detail
detailed do does e effective effectively efficient efficiently enable ensure error etc example
execute execution expected fail feature field flexible for from function functionality g general
given great handle handling has have help helpful high if important in information input instead
invalid is it item its just kind like limit make many may must necessary need needed never not
note of on only operation option optional or other output param parameter pass perform please
powerful prefer process proper properly provide provided purpose quality rather really relevant
reliable reliably request require required respective response result return robust seamless
seamlessly should simply situation so some something specific specified specify string such
suitable supplied supply sure take task than that the them then these thing this to tool type use
used useful user using valid value variety various versatile very want way well when whenever
which wide will wish with work you your
"""
# What stands in for a text that nobody wrote.
_STAND_IN_WORDS = """
add available bar baz blah coming documentation dummy fill fixme foo goes here insert later n na no
none null placeholder sample see soon tba tbc tbd test todo undefined unknown wip write xxx
"""
# Only as a note to the writer: "One of TODO, DONE" and "Finds TODO comments" are facts.
_NOTE_TO_SELF = re.compile(
    r"(?:^|[.!?]\s+|[\[(])(?:TODO|TBD|FIXME|XXX)(?:\s*(?:[:.\])]|-\s|$)|\s+(?:add|describe|write))"
    r"|(?i:\blorem ipsum\b|\bdolor sit amet\b|\bconsectetur adipiscing\b)"
)
_SLOT = re.compile(r"<[^<>]+>|\{\{[^{}]+\}\}")
_ONLY_A_SLOT = re.compile(r"(?:<[^<>]+>|\[[\w ]+\]|\{+[\w ]+\}+)\.?")
# In "as <owner>/<repo>" a slot shows a form. After these words it is a blank left unfilled.
_BLANK = re.compile(r"(?i)\b(?:when|for|prefer|returns?) (?:<[\w ,']+>|\{\{[\w ]+\}\})(?:[.;,]|$)")


def _stems(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+", spaced)
    return [re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word) for word in words]


_STOCK = frozenset(_stems(_STOCK_WORDS))
_STAND_INS = frozenset(_stems(_STAND_IN_WORDS))


def objection(old: str, new: str, names: str, *, of_tool: bool, prompt: str = "") -> str:
    """Why `new` may not replace `old`, or "".

    `names` are those that the agent sees anyway, and `prompt` is what the rewriter was told to do.
    """
    if not new.strip():
        return "it is empty"
    if printable(new) != new:
        return "it holds hidden characters"
    if len(new) > max(len(old), MAX_DESCRIPTION if of_tool else MAX_ARGUMENT_TEXT):
        return "it is too long"
    if _echoes(old, new, prompt):
        return "it repeats the prompt"
    if _is_placeholder(old, new, names):
        return "it holds a placeholder"
    return _lack_of_facts(old, new, names, of_tool=of_tool)


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing and the closing stop."""
    return " ".join(text.casefold().split()).rstrip(".")


def boilerplate(texts: Iterable[tuple[str, str, str]]) -> set[str]:
    """The wordings that cannot tell arguments apart, given each text's tool, path and words."""
    users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for tool, path, text in texts:
        # `from.id`, `note_id` and `noteId` are one kind of argument.
        users[wording(text)][tool].update(_stems(path)[-1:])
    return {
        text
        for text, by_tool in users.items()
        if any(len(kinds) > 1 for kinds in by_tool.values())
        or len(set().union(*by_tool.values())) > MAX_NAMES_FOR_ONE_TEXT
    }


def _echoes(old: str, new: str, prompt: str) -> bool:
    slots = [slot for slot in _SLOT.findall(new) if slot in prompt and slot not in old]
    # A lone `<number>` may be the writer's own.
    if len(set(slots)) > 1 or any(" " in slot for slot in slots):
        return True
    added = _stems(new.replace(old, " ") if old else new)
    return len(added) > 2 and f" {' '.join(added)} " in f" {' '.join(_stems(prompt))} "


def _is_placeholder(old: str, new: str, names: str) -> bool:
    # A tool that is about such text, as a generator of lorem ipsum is, may speak of it.
    subject = {*_stems(old), *_stems(names)}
    notes = (set(_stems(note)) for note in _NOTE_TO_SELF.findall(new))
    if any(not note & subject for note in notes):
        return True
    if _ONLY_A_SLOT.fullmatch(new) or any(blank not in old for blank in _BLANK.findall(new)):
        return True
    said = set(_stems(new)) - _STOCK - {"text", *_stems(names)}
    return bool(said) and said <= _STAND_INS


def _lack_of_facts(old: str, new: str, names: str, *, of_tool: bool) -> str:
    before, after = _stems(old), _stems(new)
    known = _STOCK | {*before, *_stems(names)}
    fresh = {stem for stem in after if stem not in known and (len(stem) > 1 or stem.isdigit())}
    if len(after) <= len(before):
        return "" if set(after) - _STOCK - set(_stems(names)) else "it only repeats the name"
    # At least one word in six that it adds must carry something.
    enough = max(2 if of_tool else 1, (len(after) - len(before)) / 6)
    return "" if len(fresh) >= enough and fresh - _STAND_INS else "it only adds filler"
