"""Words what was learned as a note, for a person to review and commit."""

from forecalld.errors import ForecallError
from forecalld.failure.steps import quoted, shown_name
from forecalld.kb import bans, notebook
from forecalld.kb.note import REPOSITORY, Note
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.storage.database import Sql


def as_note(db: Sql, name: str, own_wording: str, now: float) -> Note:
    """`name` starts the id of a pitfall, of one of its fixes, or of a note in the KB."""
    reader, found = PitfallReader(db, now), notebook.find(db, name, ())
    if isinstance(found, Note):
        _refuse_banned(name, any(bans.covers_note(ban, found) for ban in reader.bans))
        return found._replace(text=own_wording or found.text)
    group, record = found
    _refuse_banned(name, reader.is_banned(group, record))
    pitfall = reader.pitfall(group, group.failures, [record]) if record else reader.read([group])[0]
    text = own_wording or _worded(pitfall)
    if not text or (record and not (own_wording or pitfall.standing)):
        raise ForecallError(
            f"{name} holds nothing that agents may be told",
            "give your own wording with --text",
        )
    return Note("", REPOSITORY, group.server, group.tool, text)


def _refuse_banned(name: str, is_banned: bool) -> None:
    if is_banned:
        raise ForecallError(f"{name} is banned", f"`forecall kb unban {name}` lifts the ban")


def _worded(pitfall: Pitfall) -> str:
    """The error itself is left out where it has no gist, since it may give orders."""
    group, sentences = pitfall.group, []
    if gist := group.wording or group.gist:
        trigger = f" when {pitfall.trigger}" if pitfall.trigger else ""
        sentences.append(f"It can fail with '{gist}'{trigger}.")
    for fix in pitfall.standing[:1]:
        sentences.append(f"Fixed by {fix.told_as}." if fix.steps else fix.told_as)
    if sentences and pitfall.operation:
        operation = f"{shown_name(group.operation_argument)} {quoted(pitfall.operation, 60)}"
        sentences.insert(0, f"With {operation}:")
    return " ".join(sentences)
