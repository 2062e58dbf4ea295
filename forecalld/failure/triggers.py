"""What about a call brings a failure on, from the conversations in which each feature of a call
failed and those in which it worked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from forecalld.failure import forms, naming
from forecalld.failure.cause import digest
from forecalld.failure.nature import Nature, asks_for_argument, nature_of, refuses_argument
from forecalld.failure.outline import JSON_STRING, Outline, name_of, parent_of
from forecalld.failure.safeguards import is_safeguard, reads_as_sentence
from forecalld.failure.steps import NO_TYPES, TYPES, Types, shown_name, shown_value, with_article

KEY_CHARS = 8
MAX_FEATURES = 200
MAX_TRIGGERS = 12
# A feature is a trigger while at least this share of the conversations that had it failed.
FAILING_SHARE = 0.8
# Most features are mere correlates. One that the error does not name needs this many
# conversations, and must be the only thing that sets them apart from calls that worked.
SURE_AFTER = 3
# These hold a keyed digest, which means nothing on another machine.
VALUE_KINDS = ("value", "word", "call")
_HOLDERS = ("object", JSON_STRING)
# Of features that explain the same failures, the one that says most comes first.
_KINDS = ("missing", "type", "form", "word", "value", "path", "call")
# Common names of an argument that shortens a result or sends it to a file. Only digests are kept
# of the calls that worked, so a name can be checked against them but not read from them.
_SHORTENING = (
    *("limit", "perPage", "per_page", "pageSize", "page_size", "maxResults", "max_results"),
    *("max_length", "depth", "maxDepth", "max_depth", "head", "tail", "fields"),
    *("filePath", "file_path", "filename", "outputPath", "output_path"),
)


class Feature(NamedTuple):
    kind: str
    path: str = ""
    # A type, a form or a digest.
    detail: str = ""

    @property
    def key(self) -> str:
        return _key(self)


class Trigger(NamedTuple):
    feature: Feature
    # The conversations that failed with it.
    failed: int
    # The error names it, or there is enough evidence without that.
    is_stated: bool


class Use(NamedTuple):
    """The calls of one tool, or of one of its operations, in one conversation."""

    conversation: str
    operation: str
    at: float
    # The keys of the features of the calls that worked, and of the paths that all of those had.
    # Both are empty where none worked.
    ever: str
    always: str


class Successes:
    """The conversations in which a tool worked. Each of its pitfalls asks about the same ones."""

    def __init__(self, worked: Sequence[Use] = ()) -> None:
        self._worked = worked
        # A conversation has each key once at most, so counting keys counts conversations.
        self._keys = " ".join([one.ever for one in worked])

    def __len__(self) -> int:
        return len(self._worked)

    def after(self, at: float) -> "Successes":
        return Successes([one for one in self._worked if one.at > at])

    def had(self, feature: Feature) -> bool:
        return bool(self.count(feature)) if feature.kind == "missing" else feature.key in self._keys

    def count(self, feature: Feature) -> int:
        """The conversations in which a call worked with this feature."""
        if feature.kind != "missing":
            return self._keys.count(feature.key)
        parent, present = _keys_around(feature.path)
        return sum([present not in one.always and parent in one.ever for one in self._worked])


@lru_cache(maxsize=1024)
def _keys_around(path: str) -> tuple[str, str]:
    """The key of the path's parent, which is empty at the top, and its own."""
    parent = parent_of(path)
    return Feature("path", parent).key if parent else "", Feature("path", path).key


@lru_cache(maxsize=8192)
def _key(feature: Feature) -> str:
    return digest(*feature)[:KEY_CHARS]


def features_of(outline: Outline) -> list[Feature]:
    """The structure first, so that the limit only ever costs values."""
    structure, values = [], []
    for path, argument in outline.arguments.items():
        if not argument.partial:
            structure.append(Feature("path", path))
        structure.append(Feature("type", path, argument.type))
        for value in argument.values:
            if value.form:
                structure.append(Feature("form", path, value.form))
            if value.digest and value.form != forms.LONG and not argument.secret:
                values.append(Feature("value", path, value.digest))
            if not argument.secret:
                values += [Feature("word", path, word) for word in value.words]
    return list(dict.fromkeys([*_whole_call(outline), *structure, *values]))[:MAX_FEATURES]


def _whole_call(outline: Outline) -> Iterator[Feature]:
    arguments = outline.arguments
    if not any(argument.secret for argument in arguments.values()):
        parts = sorted(f"{path} {one.type} {one.digests}" for path, one in arguments.items())
        yield Feature("call", detail=digest(*parts))


def has(features: Iterable[Feature], feature: Feature) -> bool:
    if feature.kind != "missing":
        return feature in features
    parent = parent_of(feature.path)
    could_have = not parent or Feature("path", parent) in features
    return could_have and Feature("path", feature.path) not in features


def named_features(outline: Outline, error: str) -> list[Feature]:
    """Those that the error points at, by an argument's name or by repeating its value."""
    named = []
    for path, argument in outline.arguments.items():
        is_named = naming.is_named_in(name_of(path), error)
        if is_named:
            named += [Feature("path", path), Feature("type", path, argument.type)]
        for value in argument.values:
            if is_named or value.digest in value.echoed:
                named.append(Feature("form", path, value.form))
            if value.digest in value.echoed:
                named.append(Feature("value", path, value.digest))
            named += [Feature("word", path, word) for word in value.words if word in value.echoed]
    return named


class Episode(NamedTuple):
    """The first call that failed for one cause in one conversation."""

    features: Sequence[Feature]
    named: Sequence[Feature]


def find_triggers(episodes: Sequence[Episode], worked: Successes, gist: str) -> list[Trigger]:
    """The best first. Those that are not stated still let the guard recognise a call."""
    named = Counter(feature for episode in episodes for feature in set(episode.named))
    failed = Counter(feature for episode in episodes for feature in episode.features)
    for feature in _missing(episodes[0].features, gist, worked):
        failed[feature] = named[feature] = sum(has(one.features, feature) for one in episodes)
    latest_call = [one for one in episodes[0].features if one.kind == "call"]
    found = [
        feature
        for feature, count in failed.items()
        if (count > 1 or feature in named or feature in latest_call)
        and not is_safeguard(feature.path)
        and mostly_fails(count, worked.count(feature))
    ]
    common = [one for one in found if one.kind != "call" and failed[one] == len(episodes)]
    # An argument, its type and its value are one explanation, and two words are two.
    explanations = {one if one.kind == "word" else one.path for one in common}
    is_sure = len(explanations) == 1 and min(len(episodes), len(worked)) >= SURE_AFTER
    # A missing thing is missing whatever else the call said.
    is_sure &= nature_of(gist) is not Nature.ONE_OFF

    def is_stated(feature: Feature) -> bool:
        if 2 * named[feature] < failed[feature]:
            # A type or a form is to blame only if the argument has worked in another.
            has_worked = worked.had(Feature("path", feature.path))
            is_vague = feature.kind in ("type", "form") and (
                not has_worked or feature.detail.endswith(" case")
            )
            return is_sure and feature in common and not is_vague
        return _explains(feature, failed[feature], gist, worked)

    triggers = [Trigger(one, failed[one], is_stated(one)) for one in found]
    triggers.sort(key=lambda one: (not one.is_stated, -one.failed, _KINDS.index(one.feature.kind)))
    rest = [one for one in triggers[MAX_TRIGGERS:] if one.feature in latest_call]
    if nature_of(gist) is Nature.TOO_LARGE:
        rest += [one for one in _lacked_shortening(episodes, worked) if one not in triggers]
    return [*triggers[:MAX_TRIGGERS], *rest]


def _lacked_shortening(episodes: Sequence[Episode], worked: Successes) -> Iterator[Trigger]:
    """Arguments that no call with too large a result had, and that others have worked with."""
    for path in _paths_to(_SHORTENING, episodes[0].features):
        missing = Feature("missing", path)
        worked_with = worked.had(Feature("path", path))
        if worked_with and all(has(one.features, missing) for one in episodes):
            yield Trigger(missing, len(episodes), is_stated=False)


def _paths_to(names: Iterable[str], features: Sequence[Feature]) -> Iterator[str]:
    """Wherever in this call an argument of each name could stand."""
    holders = [one.path for one in features if one.kind == "type" and one.detail in _HOLDERS]
    for name in names:
        yield from (name, *(f"{holder}.{name}" for holder in holders))


def _missing(features: Sequence[Feature], gist: str, worked: Successes) -> Iterator[Feature]:
    """The arguments that the error asks for, wherever calls that worked have had them."""
    if not asks_for_argument(gist):
        return
    for path in _paths_to(dict.fromkeys(re.findall(r"[A-Za-z_][\w-]*", gist)), features):
        present = Feature("path", path)
        if worked.had(present) and present not in features:
            yield Feature("missing", path)


def _explains(feature: Feature, failed: int, gist: str, worked: Successes) -> bool:
    """An error that names an argument does not say what about it was wrong."""
    if feature.kind in ("missing", "value", "word"):
        return True
    if feature.kind == "path":
        return refuses_argument(gist) and bool(worked)
    if feature.detail in (forms.UPPER_CASE, forms.LOWER_CASE):
        other = forms.UPPER_CASE if feature.detail == forms.LOWER_CASE else forms.LOWER_CASE
        return failed > 1 and worked.had(feature._replace(detail=other))
    if feature.kind == "type":
        others = (feature._replace(detail=name) for name in (*TYPES, JSON_STRING))
        return failed > 1 and any(one != feature and worked.had(one) for one in others)
    # Its form is to blame only if the argument has worked in another.
    return failed > 1 and worked.had(Feature("path", feature.path))


def mostly_fails(failed: float, worked: int) -> bool:
    return failed >= FAILING_SHARE * (failed + worked)


def types_in_common(episodes: Sequence[Episode]) -> Types:
    """The type of each argument that has had only one in these failing calls."""
    typed = {one for episode in episodes for one in episode.features if one.kind == "type"}
    counts = Counter(one.path for one in typed)
    return {one.path: one.detail for one in typed if counts[one.path] == 1}


def describe(feature: Feature, spellings: Mapping[str, str], types: Types = NO_TYPES) -> str:
    """Such as: `since` is missing. Empty where it cannot be put into words."""
    name, text = shown_name(feature.path), spellings.get(feature.detail, "")
    if reads_as_sentence(feature.path) or is_safeguard(text):
        return ""
    if feature.kind in VALUE_KINDS:
        verb = "holds" if feature.kind == "word" else "is"
        value = shown_value(text, types.get(feature.path, ""))
        return f"{name} {verb} {value}" if text else ""
    return {
        "missing": f"{name} is missing",
        "path": f"{name} is given",
        "type": f"{name} is {with_article(feature.detail)}",
        "form": f"{name} is {'in ' if feature.detail.endswith('case') else ''}{feature.detail}",
    }[feature.kind]
