"""Picks the few rules that could match a text."""

from redaction.rule import Rule
from redaction.rules import RULES
from redaction.view import View
from redaction.words import Lexicon

# Room for a prefix that a dot parts from its key, or for what follows a name.
MARGIN_CHARS = 12


def _cues(*scopes: str) -> list[tuple[str, int]]:
    return [(cue, n) for n, rule in enumerate(RULES) if rule.scope in scopes for cue in rule.cues]


_IN_TEXT = _cues("either-case", "lower", "near-name", "text", "text-and-raw")
_FOREIGN = [(cue, n) for cue, n in _IN_TEXT if not cue.isascii()]
_IN_WORD = [(cue, n) for cue, n in _IN_TEXT if cue.isascii() and cue.islower()]
_RULES_OF_WORD_CUE = {cue: [n for same, n in _IN_WORD if same == cue] for cue, _ in _IN_WORD}
_IN_SKELETON = [(cue, n) for cue, n in _IN_TEXT if cue.isascii() and not cue.islower()]
_IN_RAW = [(cue, n) for cue, n in _cues("text-and-raw") if "\\" in cue]
_BESIDE_KEY = _cues("keys")
_AFTER_NAME = _cues("after-name")
_NEAR_NAME = [n for n, rule in enumerate(RULES) if rule.scope == "near-name"]
_FOR_UNUSUAL_WORDS = [n for n, rule in enumerate(RULES) if rule.scope == "unusual-word"]

LEXICON = Lexicon(cue for cue, _ in _IN_WORD)


def cued_rules(view: View) -> list[Rule]:
    text, skeleton, word_cues = view.text, view.skeleton, view.word_cues
    # The search for one character is so much faster that it pays to try that first.
    numbers = [n for cue, n in _IN_SKELETON if cue[0] in skeleton and cue in skeleton]
    numbers += [n for cue in word_cues for n in _RULES_OF_WORD_CUE[cue]]
    if not text.isascii():
        numbers += [n for cue, n in _FOREIGN if cue in text]
    if view.escaped:
        numbers += [n for cue, n in _IN_RAW if cue in view.raw]
    if view.names:
        after = "\0".join([view.lower[end : end + MARGIN_CHARS] for end in view.names])
        numbers += [n for cue, n in _AFTER_NAME if cue in after]
    if view.unusual_words:
        spans = view.unusual_words
        keys = " ".join([text[max(0, a - MARGIN_CHARS) : b + MARGIN_CHARS] for a, b in spans])
        numbers += [n for cue, n in _BESIDE_KEY if cue in keys] + _FOR_UNUSUAL_WORDS
    skipped = () if view.secret_name_ends else _NEAR_NAME
    return [RULES[n] for n in sorted(set(numbers).difference(skipped))]
