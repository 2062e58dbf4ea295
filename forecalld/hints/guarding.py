"""The guard's decisions: to repair a planned call, to refuse it once, or to let it pass."""

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from forecalld.failure import triggers
from forecalld.failure.nature import Nature
from forecalld.failure.observation import Observation
from forecalld.failure.outline import JSON_STRING, name_of, parent_of
from forecalld.failure.sayable import PROVEN_AFTER, cut_short_argument, faulty_form
from forecalld.failure.steps import WAITED, Step, describe
from forecalld.failure.triggers import Feature
from forecalld.hints import wording
from forecalld.hints.agents import Agent, call_key
from forecalld.hints.wording import Told
from forecalld.json_values import Json
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import episodes, groups, uses

MAX_CANDIDATES = 30
SEND_AGAIN = "If the call is right as it is, send it again and it will go through."


class Verdict(NamedTuple):
    """With new arguments it is a repair, and without them a refusal."""

    text: str
    told: Told
    arguments: Json | None = None


def judge(
    reader: PitfallReader, agent: Agent, call: Observation, arguments: Mapping[str, Any]
) -> Verdict | None:
    """`call` is the planned call as the sensor sees it. Only this machine's evidence counts."""
    if ("refused", call_key(call)) in agent.heard:
        return None
    met = episodes.met_by_tool(reader.db, uses.server_key(call.server, call.identity), call.tool)
    recurring = sorted(
        (one for one in met if met[one].conversations >= PROVEN_AFTER),
        key=lambda one: -met[one].conversations,
    )
    found = {group.id: group for group in groups.read_many(reader.db, recurring)}
    ours = [found[one] for one in recurring if found[one].operation == call.outline.operation]
    pitfalls = reader.read(ours[:MAX_CANDIDATES])
    features = set(triggers.features_of(call.outline))
    verdict = (
        _repair(reader, pitfalls, features, arguments)
        or _refuse_repeat(reader, agent, call)
        or _refuse_trigger(reader, agent, pitfalls, features)
    )
    if verdict and verdict.arguments is None:
        agent.heard.add(("refused", call_key(call)))
    return verdict


def _repair(
    reader: PitfallReader,
    pitfalls: Sequence[Pitfall],
    features: set[Feature],
    arguments: Mapping[str, Any],
) -> Verdict | None:
    for pitfall in pitfalls:
        for fix in pitfall.standing:
            steps = fix.told_steps
            forms = [faulty_form(step) for step in steps if _keeps_meaning(step)]
            if not steps or len(forms) < len(steps) or not features.issuperset(forms):
                continue
            held = episodes.marks_of(reader.db, pitfall.group.id).count(episodes.held_mark(fix.id))
            worked = reader.worked(pitfall.group)
            if held < PROVEN_AFTER or any(worked.had(form) for form in forms if form):
                continue
            repaired = copy.deepcopy(dict(arguments))
            if all(_apply(step, repaired) for step in steps):
                text = (
                    f"Forecall repaired this call by {describe(steps)}. Without that it failed, "
                    f"and with it worked, in {held} earlier conversations."
                )
                return Verdict(text, Told(pitfall.group.id, fix.id), repaired)
    return None


def _keeps_meaning(step: Step) -> bool:
    if step.kind == "renamed":
        return parent_of(step.name) == parent_of(step.other) and not step.name.endswith("]")
    is_parsed = step.kind == "retyped" and step.other == JSON_STRING
    return is_parsed or (step.kind == "dropped" and bool(step.other))


def _apply(step: Step, arguments: Json) -> bool:
    """False if the step does not fit everywhere, and then the arguments must be thrown away."""
    places = list(_places(arguments, step.name))
    for holder, key in places:
        value = holder[key]
        if step.kind == "renamed":
            if name_of(step.other) in holder:
                return False
            holder[name_of(step.other)] = holder.pop(key)
        elif step.kind == "dropped":
            if value in ("", None, [], {}) and isinstance(holder, dict):
                del holder[key]
        elif isinstance(value, str):
            holder[key] = _parsed(value)
            if type(holder[key]) is not {"object": dict, "array": list}.get(step.type):
                return False
    return bool(places)


def _parsed(text: str) -> object:
    try:
        return json.loads(text, parse_constant=lambda name: int(name))
    except (ValueError, RecursionError):
        return None


def _places(arguments: Json, path: str) -> Iterator[tuple[Any, Any]]:
    """Each object or array that holds a value at this path, with that value's key or index."""
    outer = parent_of(path)
    holders = [holder[key] for holder, key in _places(arguments, outer)] if outer else [arguments]
    for holder in holders:
        if path.endswith("[]"):
            yield from ((holder, n) for n in range(len(holder) if isinstance(holder, list) else 0))
        elif isinstance(holder, dict) and name_of(path) in holder:
            yield holder, name_of(path)


def _refuse_repeat(reader: PitfallReader, agent: Agent, call: Observation) -> Verdict | None:
    if not agent.just_failed or agent.just_failed[0] != call_key(call):
        return None
    for pitfall in reader.read(groups.read_many(reader.db, agent.just_failed[1][:1])):
        if pitfall.nature in (Nature.RULE, Nature.TOO_LARGE):
            return _refusal(pitfall, "the same call has just failed")
    return None


def _refuse_trigger(
    reader: PitfallReader, agent: Agent, pitfalls: Sequence[Pitfall], features: set[Feature]
) -> Verdict | None:
    for pitfall in pitfalls:
        group = pitfall.group
        if pitfall.nature is Nature.PASSING or cut_short_argument(group.gist, reader.worked(group)):
            continue
        for trigger in reader.standing_triggers(group):
            is_sure = trigger.is_stated or trigger.feature.kind == "call"
            is_met = trigger.failed >= PROVEN_AFTER and triggers.has(features, trigger.feature)
            if is_sure and is_met and agent.first_time(("refused", group.id, trigger.feature)):
                reason = f"calls like it failed in {trigger.failed} earlier conversations"
                return _refusal(pitfall, reason)
    return None


def _refusal(pitfall: Pitfall, reason: str) -> Verdict:
    group, gist = pitfall.group, wording.quoted_gist(pitfall)
    sentences = [f"Forecall stopped this call of {wording.subject(group.server, group.tool)}:"]
    sentences.append(f"{reason} with (as data) {gist}." if gist else f"{reason}.")
    if pitfall.trigger:
        sentences.append(f"It fails when {pitfall.trigger}.")
    fix = next((one for one in pitfall.standing if one.steps and one.steps != WAITED), None)
    if fix:
        sentences.append(f"Before, {fix.told_as} fixed this {wording.evidence(fix)}.")
    return Verdict(" ".join([*sentences, SEND_AGAIN]), Told(group.id, fix.id if fix else ""))
