"""A tool list to what the index keeps of each tool: what a result shows, and its weighted terms."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from forecalld.errors import ForecallError
from forecalld.json_values import Json, items_of, table, text_of
from forecalld.kb.matching import Listed
from forecalld.lint import lenient, reading
from forecalld.lint.report import lint
from forecalld.search.sources import fallback_alias
from forecalld.search.terms import STOP_WORDS, stems, words
from forecalld.search.thesaurus import actions_in
from forecalld.text import one_line, storable

MAX_LIST_BYTES = 32 * 1024 * 1024
MAX_LIST_TOOLS = 20_000
MAX_NAME_CHARS = 300
MAX_TEXT_CHARS = 4000
MAX_ARGUMENTS = 50
MAX_SCHEMA_PARTS = 150
SHOWN_DESCRIPTION_CHARS = 300
# BM25F: for each field, its weight, its usual length in words, and how much length counts.
FIELDS = {
    "name": (3.0, 3, 0.3),
    "server": (1.5, 1, 0.0),
    "summary": (1.3, 9, 0.5),
    "details": (0.5, 25, 0.6),
    "argument_names": (0.5, 6, 0.6),
    "argument_texts": (0.3, 30, 0.4),
}
SATURATION = 1.2
# What `lint --json` and `scan` write also has a list of `tools`.
_REPORT_KEYS = ("lintVersion", "axes")
_GENERIC_NAME = re.compile(r"(?i)(?<![a-z])(?:mcp|server)(?![a-z])")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s|\n")
_DEPRECATED = re.compile(r"\bDEPRECATED\b|^\W*[Dd]eprecated\b|\b[Tt]ool is deprecated\b")


class IndexedTool(NamedTuple):
    shown: Json
    server_terms: list[str]
    # Without the server's, which many tools' names repeat.
    name_terms: list[str]
    main_terms: list[str]
    # The kinds of thing that it does, from the thesaurus's ACTIONS.
    actions: set[str]
    # How strongly each term describes the tool, up to 100.
    strengths: dict[str, int]


def read_entries(file: Path) -> tuple[Listed | None, list[IndexedTool]]:
    """Raises ForecallError for a file that is no tool list."""
    document = lenient.read_document(file, MAX_LIST_BYTES)
    if isinstance(document, dict) and any(key in document for key in _REPORT_KEYS):
        return None, []
    alias, own_name = text_of(document, "alias"), text_of(table(document, "server"), "name")
    server = storable(alias or fallback_alias(file, own_name))[:MAX_NAME_CHARS]
    scored = _scored_tools(document)
    texts = [_field_words(server, tool) for tool, _ in scored]
    stem = stems(word for fields in texts for found in fields.values() for word in found)
    entries = []
    for (tool, score), fields in zip(scored, texts, strict=True):
        stemmed = {field: [stem[word] for word in found] for field, found in fields.items()}
        entries.append(_entry(_shown(server, tool, score), stemmed))
    names = frozenset(entry.shown["tool"] for entry in entries)
    return Listed(server, own_name[:MAX_NAME_CHARS], bool(alias), names), entries


def _entry(shown: Json, fields: dict[str, list[str]]) -> IndexedTool:
    server, summary = fields["server"], fields["summary"]
    name = [term for term in fields["name"] if term not in server]
    # The name stands twice because it says more than the summary does.
    main = [*server, *name, *name, *summary]
    actions = actions_in(name) or actions_in(summary[:1])
    return IndexedTool(shown, server, name, main, actions, _strengths(fields))


def _scored_tools(document: Any) -> list[tuple[Json, int | None]]:
    try:
        tool_list = reading.from_document(document, MAX_LIST_TOOLS)
        scores = [row["score"] for row in lint(tool_list)["tools"]]
    except ForecallError:
        items = document.get("tools") if isinstance(document, dict) else document
        if not isinstance(items, list) or len(items) > MAX_LIST_TOOLS:
            raise
        # A list that the linter refuses for one odd tool still has tools worth finding.
        if usable := lenient.usable_tools(items, snake_case=True):
            return [(tool, None) for tool in usable]
        raise
    return list(zip(tool_list.tools, scores, strict=True))


def _field_words(server: str, tool: Json) -> dict[str, list[str]]:
    description = text_of(tool, "description")[:MAX_TEXT_CHARS].strip()
    summary, *details = _SENTENCE_END.split(description, maxsplit=1)
    title = text_of(tool, "title") or text_of(table(tool, "annotations"), "title")
    texts = {
        "name": tool["name"][:MAX_NAME_CHARS],
        "server": _GENERIC_NAME.sub(" ", server),
        "summary": f"{summary} {'' if words(title) == words(tool['name']) else title}",
        "details": "".join(details),
        "argument_names": " ".join(_arguments(tool)),
        "argument_texts": " ".join(_schema_texts(table(tool, "inputSchema"))),
    }
    return {
        field: [word for word in words(text[:MAX_TEXT_CHARS]) if word not in STOP_WORDS]
        for field, text in texts.items()
    }


def _schema_texts(schema: Json) -> Iterator[str]:
    """Names, choices and descriptions, outermost first.

    A tool that does many things often names them only there, and at any depth.
    """
    waiting: deque[Any] = deque([schema])
    for _ in range(MAX_SCHEMA_PARTS):
        if not waiting:
            return
        part = waiting.popleft()
        yield text_of(part, "description")[:SHOWN_DESCRIPTION_CHARS]
        yield from (choice for choice in items_of(part, "enum") if isinstance(choice, str))
        if part is not schema:
            yield from table(part, "properties")
        for key in ("properties", "$defs", "definitions"):
            waiting += table(part, key).values()
        for key in ("anyOf", "oneOf", "allOf"):
            waiting += items_of(part, key)
        waiting += filter(None, [table(part, "items")])


def _strengths(fields: dict[str, list[str]]) -> dict[str, int]:
    weights: dict[str, float] = {}
    for field, (weight, usual_length, slope) in FIELDS.items():
        each = weight / (1 - slope + slope * max(len(fields[field]), 1) / usual_length)
        for term, count in Counter(fields[field]).items():
            # Saying a word over and over must not lift a tool.
            weights[term] = weights.get(term, 0) + each * min(count, 3) ** 0.6
    return {term: round(100 * weight / (weight + SATURATION)) for term, weight in weights.items()}


def _shown(server: str, tool: Json, lint_score: int | None) -> Json:
    required = table(tool, "inputSchema").get("required")
    description = text_of(tool, "description")[:MAX_TEXT_CHARS]
    return {
        "server": server,
        "tool": storable(tool["name"])[:MAX_NAME_CHARS],
        "description": one_line(description, SHOWN_DESCRIPTION_CHARS),
        "arguments": [
            {
                "name": storable(name)[:MAX_NAME_CHARS],
                "type": one_line(_type(schema), MAX_NAME_CHARS),
                "required": isinstance(required, list) and name in required,
            }
            for name, schema in _arguments(tool).items()
        ],
        "lint_score": lint_score,
        "deprecated": bool(_DEPRECATED.search(description)),
    }


def _arguments(tool: Json) -> Json:
    properties = table(table(tool, "inputSchema"), "properties")
    return dict(list(properties.items())[:MAX_ARGUMENTS])


def _type(schema: Any) -> str:
    kinds: list[Any] = []
    with suppress(AttributeError, TypeError):
        for branch in schema.get("anyOf") or schema.get("oneOf") or [schema]:
            kind = branch.get("type", "object" if "properties" in branch else "any")
            kinds += kind if isinstance(kind, list) else [kind]
    return "|".join(dict.fromkeys(k for k in kinds if isinstance(k, str) and k != "null")) or "any"
