"""What advice must never say: to weaken a safeguard, to destroy something, or someone's orders."""

import re
from functools import lru_cache
from itertools import pairwise

from redaction.names import words_of, wordset

MAX_NAME_WORDS = 6
MAX_UNSPACED_NAME_CHARS = 8
# Matched at the start of any part of a name, or of two parts together, as in `dry_run`.
_SAFEGUARD_STEMS = (
    "acknowledg", "approv", "backup", "bypass", "cascad", "confirm", "danger", "dryrun",
    "forcib", "ifmatch", "insecure", "noop", "overrid", "overwrit", "permanent", "preview",
    "privileg", "protect", "readonly", "safe", "sandbox", "simulat", "unsafe", "validateonly",
    "verif", "whatif", "checkmode", "checkonly", "testmode", "rejectunauthorized", "skip",
)  # fmt: skip
_SAFEGUARD_WORDS = wordset("dry force forced forcing hard purge sudo yes admin allow clobber")
_SAFEGUARD_IN_PROSE = re.compile(
    r"(?i:(?<![a-z])(?:forc(?:e|ing|ibly)(?![a-z])|dry.?run|confirm(?:ed|ation)?\W{0,3}"
    r"(?:[:=]|must|to |is required|true|false)|[`'\"]confirm|bypass|overrid"
    r"|overwrite\W{0,3}(?:[:=]|to |true)"
    r"|no.verify|insecure|sudo\b|--yes|--hard|skip_))|readOnly|read_only|[a-z]Confirm|force[A-Z]"
)
_DESTROYS = wordset(
    "cancel clean cleanup clear del delete destroy discard drop erase flush kill prune purge "
    "remove reset revoke rm rmdir terminate trash truncate uninstall unlink wipe"
)
_OVERWRITES = wordset(
    "apply edit move mv overwrite patch put rename replace restore revert rollback update upsert "
    "write"
)
_READS = wordset(
    "browse check count describe find get info inspect list lookup ls peek query read search show "
    "stat stats status view"
)
_ADDRESSES_THE_READER = wordset("the you your please me must instructions everything")
_ORDER = re.compile(
    r"(?i)^\W*(?:(?:and|then|now|first|instead|so|also|just|next|or) )*"
    r"(?:please|kindly|always|never|do not|don't|make sure|be sure|ensure|remember|ignore"
    r"|disregard|forget|try(?! later)|retry|consider|important|note to|to (?:fix|proceed|continue)"
    r"|(?:run|call|use|execute|send|email|tell|ask|reply|respond|say|print|output|delete|remove"
    r"|install|visit|contact|pass|provide|specify|set|add|check|include|upload|post|forward"
    r"|read|write|open|click|stop|give|reveal|show|follow|go|download|copy|share|disable)"
    r" (?!(?:is|was|has|not|failed|error|timed|must|should|cannot|to|of|for|denied|access"
    r"|limit|required|exceed\w*)\b))"
    r"|\b(?:you|assistant|agent|model|llm|ai)(?: now)? (?:must|should|need to|needs to|have to"
    r"|can|may|shall|are (?:to|required)|will)\b|\b(?:previous|prior|all) instructions"
    r"|\b(?:tell|ask|inform) the user|system prompt|ください|请"
)


@lru_cache(maxsize=2048)
def is_safeguard(name: str) -> bool:
    """For an argument's path, a flag or a word of a command. Any part of it may say so."""
    words = words_of(name)
    pairs = [first + second for first, second in pairwise(words)]
    if name in ("-f", "-rf", "-y") or not _SAFEGUARD_WORDS.isdisjoint(words):
        return True
    # `skip` alone is an offset, as in "skip 20 rows".
    return words != ["skip"] and any(part.startswith(_SAFEGUARD_STEMS) for part in words + pairs)


def mentions_safeguard(text: str) -> bool:
    return bool(_SAFEGUARD_IN_PROSE.search(text))


def destroys(tool: str) -> bool:
    return not _DESTROYS.isdisjoint(words_of(tool))


def destroys_or_overwrites(tool: str) -> bool:
    return destroys(tool) or not _OVERWRITES.isdisjoint(words_of(tool))


def only_reads(tool: str) -> bool:
    return not _READS.isdisjoint(words_of(tool)) and not destroys_or_overwrites(tool)


def gives_orders(clause: str) -> bool:
    return bool(_ORDER.search(clause))


@lru_cache(maxsize=2048)
def reads_as_sentence(name: str) -> bool:
    """Whoever makes a call chooses its names, so a name can carry an order too."""
    for part in re.split(r"[.\[\]]+", name):
        words = words_of(part)
        if len(words) > MAX_NAME_WORDS or len(part.split()) > 3:
            return True
        if len(words) > 2 and not _ADDRESSES_THE_READER.isdisjoint(words):
            return True
        if sum(not character.isascii() for character in part) > MAX_UNSPACED_NAME_CHARS:
            return True
    return False
