"""Shows planned changes to clients' files."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from forecalld import paths
from forecalld.cli.output import say, say_verbatim
from forecalld.lint.formats.changes import common_length
from forecalld.setup import wrapping
from forecalld.setup.apply import masked
from forecalld.setup.parts import Parts, survey
from forecalld.setup.plan import Change, ClientPlan
from forecalld.terminal import Style, paint

_WRAPPED = "wrapped servers"
_COLOURS: dict[str, Style] = {
    "create": "green",
    "edit": "yellow",
    "delete": "red",
    "wrap": "green",
    "unwrap": "yellow",
    "leave": "dim",
}


def show(plans: list[ClientPlan], *, diff: bool, removing: bool = False) -> None:
    for plan in plans:
        say(
            paint("bold", plan.location.client.title), "" if plan.changes else ": nothing to change"
        )
        for change in plan.changes:
            _say_step(_verb(change), f"{paths.shown(change.file)}: {_contents(change, removing)}")
            if change.may_wrap:
                _say_wrapping(change)
            for line in _diff(change) if diff else ():
                say_verbatim(line)
        if plan.parts.wrap and not removing:
            _say_left_alone(plan)


def _say_step(verb: str, text: str) -> None:
    say("  ", paint(_COLOURS[verb], f"{verb:<6}"), "  ", text)


def _say_wrapping(change: Change) -> None:
    client, (old, new) = change.location.client, change.documents()
    before, after = wrapping.wrapped_in(old, client), wrapping.wrapped_in(new, client)
    if added := _newly_wrapped(change):
        _say_step("wrap", ", ".join(added))
    if freed := sorted(set(before) - set(after), key=before.index):
        _say_step("unwrap", ", ".join(freed))


def _newly_wrapped(change: Change) -> list[str]:
    client, (old, new) = change.location.client, change.documents()
    current = set(wrapping.wrapped_in(old, client)) - set(wrapping.stale_in(old, client))
    return [alias for alias in wrapping.wrapped_in(new, client) if alias not in current]


def _say_left_alone(plan: ClientPlan) -> None:
    by_obstacle: dict[str, list[str]] = {}
    for server in survey(plan.location).servers:
        if server.obstacle:
            by_obstacle.setdefault(server.obstacle, []).append(server.alias)
    for obstacle, aliases in by_obstacle.items():
        _say_step("leave", f"{', '.join(aliases)}: {obstacle}")


def _verb(change: Change) -> str:
    if change.old is None:
        return "create"
    return "delete" if change.new is None else "edit"


def _contents(change: Change, removing: bool) -> str:
    """The parts of ours that the edit writes or takes out. A removal names those that stay."""
    before, after = _held(change, survey(change.location).parts), _held(change, change.parts)
    if not after:
        return "take Forecall out"
    private = "; only you can read it, as it holds your key" if change.exposes_key else ""
    if removing:
        return f"keep only {', '.join(after)}{private}"
    written = [name for name in after if after[name] != before.get(name)]
    if _WRAPPED in after and _WRAPPED not in written and _newly_wrapped(change):
        written.append(_WRAPPED)
    steps = [", ".join(written)] if written else []
    if gone := [name for name in before if name not in after and name != _WRAPPED]:
        steps.append(f"take out {', '.join(gone)}")
    if _WRAPPED in before and _WRAPPED not in after:
        steps.append("unwrap your servers")
    # With the same parts as before, the edit brings them up to date.
    return ("; ".join(steps) or ", ".join(after)) + private


def _held(change: Change, parts: Parts) -> dict[str, object]:
    """Those of the parts that belong in the change's file, by name."""
    location = change.location
    can_guard = any(event.roles == ("guard",) for event in location.client.hook_events)
    places = {
        "the forecall server": (location.servers, parts.kb),
        "the search server": (location.servers, parts.search),
        _WRAPPED: (location.servers, parts.wrap),
        "the sensor hook": (location.hooks, parts.sensor),
        "the hint hook": (location.hooks, parts.hint),
        "the guard hook": (location.hooks, parts.guard and can_guard),
        "the permission for kb_lookup": (location.hooks, parts.allow_lookup),
        "instructions for the agent": (location.instructions, parts.instructions),
    }
    return {name: part for name, (file, part) in places.items() if part and file == change.file}


def _diff(change: Change) -> Iterator[str]:
    """A unified diff with no context, since the lines around ours may hold other secrets."""
    old, new = ((text or "").splitlines() for text in (change.old, change.new))
    keys, name = change.keys(), paths.shown(change.file)
    if change.may_wrap:
        keys |= wrapping.secrets_in(change.documents()[0], change.location.client)
    yield f"--- {'/dev/null' if change.old is None else name}"
    yield f"+++ {'/dev/null' if change.new is None else name}"
    # Matching is quadratic at worst, and Claude Code's file can have a million lines.
    same = common_length(old, new)
    old, new = old[same:], new[same:]
    tail = common_length(old[::-1], new[::-1])
    matcher = SequenceMatcher(None, old[: len(old) - tail], new[: len(new) - tail])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            was = _range(same + old_start, old_end - old_start)
            now = _range(same + new_start, new_end - new_start)
            yield f"@@ -{was} +{now} @@"
            yield from (f"-{masked(line, keys)}" for line in old[old_start:old_end])
            yield from (f"+{masked(line, keys)}" for line in new[new_start:new_end])


def _range(start: int, length: int) -> str:
    """Lines count from 1, but an empty range names the line before it."""
    return f"{start + 1 if length else start},{length}"
