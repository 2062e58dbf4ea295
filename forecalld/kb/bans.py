"""Recognises what a person has banned by what it says, since its id may change."""

from forecalld.failure.cause import alias_key, digest
from forecalld.failure.steps import Step, Steps
from forecalld.kb.note import Note, tidied
from forecalld.kb.record import Record
from forecalld.kb.store.bans import Ban
from forecalld.kb.store.groups import Group
from forecalld.privacy.excerpt import safe_text

PITFALL, FIX, NOTE = "pitfall", "fix", "note"


def of_pitfall(group: Group, at: float) -> Ban:
    names = (group.server, group.identity, group.tool, group.operation)
    text = group.wording or group.gist or group.text
    return Ban(group.id, PITFALL, *names, text, at, _cause_marks(group))


def of_fix(group: Group, record: Record, told_steps: Steps, at: float) -> Ban:
    """Where agents were told only some of its steps, those are what the person objects to."""
    names, workaround = (group.server, group.identity, group.tool, ""), record.workaround
    marks = _step_marks(told_steps or workaround.steps) or _text_marks(workaround.text)
    return Ban(record.id, FIX, *names, str(workaround), at, marks)


def of_note(note: Note, at: float) -> Ban:
    """It may come back from a team or an export without its paths."""
    marks = _text_marks(note.text) | _text_marks(safe_text(note.text))
    return Ban(note.id, NOTE, note.server, note.identity, note.tool, "", note.text, at, marks)


def covers(ban: Ban, group: Group, record: Record | None = None) -> bool:
    """A ban on a pitfall takes all of its fixes with it."""
    return _covers_pitfall(ban, group) or (record is not None and _covers_fix(ban, group, record))


def _covers_pitfall(ban: Ban, group: Group) -> bool:
    if ban.kind != PITFALL or not _is_on_tool(ban, group):
        return False
    # A group of no operation is a teammate's or an older one, and may stand for any.
    is_other_operation = ban.operation and group.operation and ban.operation != group.operation
    return not is_other_operation and not ban.marks.isdisjoint(_cause_marks(group))


def _covers_fix(ban: Ban, group: Group, record: Record) -> bool:
    """For any error of the tool, since a reworded error would bring the fix back."""
    if ban.kind == PITFALL or not _is_on_server(ban, group.server, group.identity):
        return False
    if record.workaround.steps:
        return ban.tool == group.tool and ban.marks <= _step_marks(record.workaround.steps)
    is_placed = ban.kind == NOTE or ban.tool == group.tool
    return is_placed and _text_marks(record.workaround.text) <= ban.marks


def covers_note(ban: Ban, note: Note) -> bool:
    return _is_on_server(ban, note.server, note.identity) and _text_marks(note.text) <= ban.marks


def _is_on_server(ban: Ban, server: str, identity: str) -> bool:
    """A person may have written the identity in place of the name."""
    banned = {alias_key(name) for name in (ban.server, ban.identity) if name}
    return alias_key(server) in banned or alias_key(identity) in banned


def _is_on_tool(ban: Ban, group: Group) -> bool:
    return ban.tool == group.tool and _is_on_server(ban, group.server, group.identity)


def _cause_marks(group: Group) -> frozenset[str]:
    return frozenset(filter(None, (group.id, group.fingerprint, group.gist_print)))


def _text_marks(text: str) -> frozenset[str]:
    return frozenset([digest(tidied(text).casefold().rstrip(".! "))])


def _step_marks(steps: Steps) -> frozenset[str]:
    plain: list[Step] = []
    for step in steps:
        if step.kind == "renamed":
            # This is how the first release says a rename.
            plain += [Step("dropped", step.name), Step("added", step.other)]
        elif step.kind in ("added", "dropped"):
            plain.append(Step(step.kind, step.name))
        elif step.kind == "retyped":
            plain.append(Step(step.kind, step.name, step.type))
        else:
            plain.append(step)
    return frozenset(digest(*step) for step in plain)
