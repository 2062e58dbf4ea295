"""Decides, with no model, which parts of a rewrite say something and may stay."""

import re

from forecalld.text import printable

MAX_DESCRIPTION = 500
MAX_ARGUMENT_TEXT = 200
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


def _stems(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = re.findall(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+", spaced)
    return [re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word) for word in words]


_STOCK = frozenset(_stems(_STOCK_WORDS))


def objection(old: str, new: str, names: str, *, of_tool: bool) -> str:
    """Why `new` may not replace `old`, or "". `names` are those that the agent sees anyway."""
    if not new.strip():
        return "it is empty"
    if printable(new) != new:
        return "it holds hidden characters"
    if len(new) > max(len(old), MAX_DESCRIPTION if of_tool else MAX_ARGUMENT_TEXT):
        return "it is too long"
    before, after = _stems(old), _stems(new)
    known = _STOCK | {*before, *_stems(names)}
    fresh = {stem for stem in after if stem not in known and (len(stem) > 1 or stem.isdigit())}
    if len(after) <= len(before):
        return "" if set(after) - _STOCK - set(_stems(names)) else "it only repeats the name"
    # At least one word in six that it adds must carry something.
    enough = max(2 if of_tool else 1, (len(after) - len(before)) / 6)
    return "" if len(fresh) >= enough else "it only adds filler"
