"""What each client or model API refuses, how we know, and the mended form."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.lint import TARGETS, UNCONFIRMED

_CLAUDE_DROPS = "Claude Code 2.1.358 leaves the tool out (measured)"
_CLAUDE_SAYS = "Claude Code 2.1.358 says that Anthropic's API refuses it, and merges the branches"
_GEMINI_DROPS = "Gemini CLI 0.72.0 drops all the server's tools (measured)"
_GEMINI_SAYS = "Gemini CLI 0.72.0 names such tools as the likely cause when its API refuses"
_SDK_RAISES = "the Python SDK 2.4.1 raises an error when the tool is called"
_INSPECTOR = "https://github.com/modelcontextprotocol/inspector/pull/2121"


class Refusal(NamedTuple):
    # For each target that refuses it, how we know.
    sources: Mapping[str, str]
    before: str
    after: str
    # A source that names no target.
    see: str = ""

    def as_keys(self, targets: Collection[str] = TARGETS) -> Json:
        """What a finding says of it."""
        sources = {target: how for target, how in self.sources.items() if target in targets}
        return {"refusedBy": list(sources), "sources": sources, "mended": self.after}


def _by(*unconfirmed: str, **confirmed: str) -> dict[str, str]:
    return confirmed | dict.fromkeys(unconfirmed, UNCONFIRMED)


_NO_ARGUMENTS = '{"type": "object", "properties": {}}'
_NOT_AN_OBJECT = _by("openai", "cursor", "vscode", claude=_CLAUDE_DROPS, gemini=_GEMINI_DROPS)
_INVALID = _by("openai", "gemini", "vscode", claude=_CLAUDE_DROPS)
_A_TEXT = '{"type": "string"}'

# Of the input schema as a whole.
ROOT_REFUSALS = {
    "missing": Refusal(_NOT_AN_OBJECT, "null", _NO_ARGUMENTS),
    "root_type": Refusal(_NOT_AN_OBJECT, '{"properties": {}}', _NO_ARGUMENTS),
    "root_union": Refusal(
        _by("openai", claude=_CLAUDE_SAYS),
        '{"type": "object", "anyOf": [{"required": ["id"]}, {"required": ["name"]}]}',
        '{"type": "object", "properties": {"id": {"type": "string"}, "name": {"type": "string"}}}',
    ),
    "root_condition": Refusal(
        _by("openai"),
        '{"type": "object", "properties": {}, "not": {"required": ["id"]}}',
        _NO_ARGUMENTS,
    ),
    "no_properties": Refusal(
        _by(openai="https://github.com/inboxapi/cli/issues/106"),
        '{"type": "object"}',
        _NO_ARGUMENTS,
    ),
    "argument_name": Refusal(
        _by(claude=_CLAUDE_DROPS),
        '{"type": "object", "properties": {"$top": {"type": "integer"}}}',
        '{"type": "object", "properties": {"top": {"type": "integer"}}}',
    ),
    "recursive_ref": Refusal(
        _by(gemini=_GEMINI_SAYS),
        '{"type": "object", "properties": {"parent": {"$ref": "#"}}}',
        '{"type": "object", "properties": {"parent_id": {"type": "string"}}}',
    ),
}
# Of any schema inside it.
NESTED_REFUSALS = {
    "invalid_schema": Refusal(
        _INVALID, '{"type": "string", "maxLength": "9"}', '{"type": "string", "maxLength": 9}'
    ),
    "unknown_type": Refusal(_INVALID, '{"type": "str"}', _A_TEXT),
    "required_type": Refusal(
        _INVALID,
        '{"type": "string", "required": true}',
        '{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}',
    ),
    "properties_type": Refusal(_INVALID, '{"type": "object", "properties": []}', _NO_ARGUMENTS),
    "not_a_schema": Refusal(
        _by("cursor", gemini=f"{_GEMINI_DROPS} if it is an argument"),
        "true",
        _A_TEXT,
        see=_INSPECTOR,
    ),
    "tuple_items": Refusal(
        _by("openai", "gemini", claude="https://github.com/hyperdxio/hyperdx/pull/2925"),
        '{"type": "array", "items": [{"type": "number"}, {"type": "number"}]}',
        '{"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}',
    ),
    "exclusive_flag": Refusal(
        _by("openai", "vscode", claude=_CLAUDE_DROPS),
        '{"type": "number", "minimum": 0, "exclusiveMinimum": true}',
        '{"type": "number", "exclusiveMinimum": 0}',
    ),
    "no_items": Refusal(
        _by("openai", "gemini", "vscode"),
        '{"type": "array"}',
        '{"type": "array", "items": {"type": "string"}}',
    ),
    "lookaround": Refusal(
        _by(openai="https://github.com/cline/cline/pull/14019"),
        '{"type": "string", "pattern": "^(?!-)[a-z-]+$"}',
        '{"type": "string", "pattern": "^[a-z][a-z-]*$"}',
    ),
    "foreign_pattern": Refusal(
        _by("openai"),
        '{"type": "string", "pattern": "^(?P<id>[0-9]+)$"}',
        '{"type": "string", "pattern": "^[0-9]+$"}',
    ),
    "empty_value": Refusal(
        _by(gemini="https://github.com/sbroenne/mcp-server-excel/issues/607"),
        '{"type": "string", "enum": ["new", ""]}',
        '{"type": "string", "enum": ["new", "any"]}',
    ),
    "empty_enum": Refusal(_by("openai", "gemini"), '{"type": "string", "enum": []}', _A_TEXT),
    "enum_type": Refusal(
        _by("gemini"),
        '{"type": "integer", "enum": [1, 2]}',
        '{"type": "integer", "minimum": 1, "maximum": 2}',
    ),
    "required_unknown": Refusal(
        _by("gemini"),
        '{"type": "object", "properties": {}, "required": ["id"]}',
        '{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}',
    ),
    "remote_ref": Refusal(_by("openai", "gemini"), '{"$ref": "id.json"}', _A_TEXT, see=_INSPECTOR),
    "dangling_ref": Refusal(_by("openai", "gemini"), '{"$ref": "#/$defs/Id"}', _A_TEXT),
    "dynamic_ref": Refusal(_by("vscode"), '{"$dynamicRef": "#id"}', _A_TEXT),
}
OUTPUT_REFUSALS = {
    "output_type": Refusal(
        _by("cursor", gemini=_GEMINI_DROPS),
        '{"type": "array"}',
        '{"type": "object", "properties": {"rows": {"type": "array"}}}',
    ),
    "invalid_output": Refusal(
        _by(sdk=_SDK_RAISES),
        '{"type": "object", "required": "id"}',
        '{"type": "object", "required": ["id"]}',
    ),
}
NAME_REFUSALS = {
    "name_characters": Refusal(_by("claude", "openai"), '"books.search"', '"books_search"'),
    "name_length": Refusal(
        _by("claude", "openai", cursor="https://github.com/ComposioHQ/composio/issues/2788"),
        '"library_catalogue_books_search_by_title_author_and_publisher"',
        '"books_search"',
    ),
}
REFUSALS = ROOT_REFUSALS | NESTED_REFUSALS | OUTPUT_REFUSALS | NAME_REFUSALS
# The name that each gives a tool, and how long that may be.
FULL_NAMES = {
    "cursor": ("{alias}:{name}", 60),
    "claude": ("mcp__{alias}__{name}", 64),
    "openai": ("{name}", 64),
}
