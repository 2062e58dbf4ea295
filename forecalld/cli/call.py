"""`forecall call`: calls one tool, and shows its answer."""

import json
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from forecalld.cli.options import dump as dump_options
from forecalld.cli.output import print_json, say_verbatim, warn
from forecalld.cli.parsing import Parser
from forecalld.connect.reply import Reply
from forecalld.errors import FAILED, ForecallError
from forecalld.json_values import Json, is_nested_beyond, items_of, table, text_of
from forecalld.text import counted, one_line, storable
from redaction import head, redact, secret_values
from redaction.engine import hide

USAGE = "forecall call TOOL [--args JSON] [OPTION]... (-- COMMAND... | URL | --sse URL)"
TRACED_CHARACTERS = 20_000
MAX_NESTING = 100
_FORM = """write an object in single quotes, as in --args '{"limit": 5}'"""


def run_words(words: list[str]) -> int:
    args = dump_options.parse(make_parser(), words)
    arguments = _read_arguments(args.args)
    target = dump_options.server_target(args, "call TOOL")
    if args.trace:
        own_secrets = secret_values(arguments)
        target = replace(
            target, trace=lambda way, text, secrets: _trace(way, text, secrets + own_secrets)
        )
    from forecalld.connect.session import connect
    from forecalld.fit.conformance import misfit, output_misfit

    with connect(replace(target, shows_paths=True), args.timeout) as session:
        tool = _find(args.tool, session.list_tools(until=args.tool))
        if fault := misfit(arguments, table(tool, "inputSchema")):
            warn(f"the arguments break the tool's inputSchema, and are sent as they are: {fault}")
        reply = session.call(args.tool, arguments, widen_scope=True)
        keys = session.target.keys()
    if not reply.raw and reply.kind != "result":
        raise ForecallError(reply.text, reply.hint)
    _show(reply, keys, as_json=args.json)
    if reply.kind != "result":
        warn("the tool answered with an error" if reply.kind == "error" else reply.text)
        return FAILED
    if fault := output_misfit(tool, reply):
        warn(f"the result breaks the tool's outputSchema, so clients reject it: {fault}")
        return FAILED
    return 0


def make_parser() -> ArgumentParser:
    description = "call one tool, and show its answer"
    parser = Parser("forecall call", USAGE, description)
    parser.epilog = "The tool is really run, even if it changes or deletes something."
    add = parser.add_argument
    add("tool", metavar="TOOL", help="its name, as `forecall dump` lists it")
    add("target", nargs="?", metavar="URL", help="a Streamable HTTP or SSE server")
    add("--args", default="{}", metavar="JSON", help="an object, @FILE, or - for standard input")
    add("--json", action="store_true", help="print the whole result as JSON")
    add("--trace", action="store_true", help="print each message on standard error, redacted")
    dump_options.add_server_options(parser)
    return parser


def _read_arguments(given: str) -> Json:
    source: str | bytes = given
    if given == "-":
        source = sys.stdin.buffer.read()
    elif given.startswith("@"):
        source = Path(given[1:]).expanduser().read_bytes()
    try:
        arguments = json.loads(source)
        text = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ForecallError(f"--args is not JSON: {error.msg} ({place})", _FORM) from None
    except (ValueError, RecursionError):
        raise ForecallError("--args is not JSON that can be sent", _FORM) from None
    if not isinstance(arguments, dict):
        raise ForecallError("--args is not a JSON object", _FORM)
    if is_nested_beyond(arguments, MAX_NESTING):
        raise ForecallError(f"--args is nested over {MAX_NESTING} deep", "flatten it")
    if text != storable(text):
        raise ForecallError("--args holds text that is not valid Unicode", "write it in UTF-8")
    return arguments


def _find(name: str, tools: list[Any]) -> Json:
    from forecalld.fit.listing import no_such_tool

    named = {text_of(tool, "name"): table(tool) for tool in tools}
    if name not in named:
        raise no_such_tool(name, named, "the command")
    return named[name]


def _trace(direction: str, text: str, secrets: list[str]) -> None:
    shown = head(text, TRACED_CHARACTERS)
    rest = f" … and {counted(len(text) - len(shown), 'character')} more" if shown != text else ""
    line = one_line(redact(shown, secrets=secrets))
    print(f"{direction} {line}{rest}", file=sys.stderr, flush=True)


def _show(reply: Reply, keys: list[str], *, as_json: bool) -> None:
    """The answer is shown whole, except for the keys that the server was given."""
    answer = _without(keys, reply.raw)
    if as_json:
        from forecalld.fit.caller import sendable

        print_json(sendable(answer))
        return
    blocks = [_block_text(block) for block in items_of(answer, "content")]
    structured = answer.get("structuredContent")
    if structured is not None and not any(text_of(b, "text") for b in items_of(answer, "content")):
        blocks.append(json.dumps(structured, indent=2, ensure_ascii=False))
    if "error" in answer and reply.kind == "error":
        blocks.append(hide(reply.text, keys))
    for text in blocks:
        say_verbatim(text.replace("\r\n", "\n").removesuffix("\n"))
    if not blocks and reply.kind == "result":
        warn("the result is empty")


def _without(keys: list[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without(keys, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without(keys, inner) for inner in value]
    return hide(value, keys) if isinstance(value, str) else value


def _block_text(block: object) -> str:
    inner = table(block, "resource") or table(block)
    if isinstance(text := inner.get("text"), str):
        return text
    facts = [text_of(block, "type"), text_of(inner, "mimeType"), text_of(inner, "uri")]
    if encoded := text_of(inner, "data", "blob"):
        facts.append(counted(len(encoded.rstrip("=")) * 3 // 4, "byte"))
    return f"[{', '.join(filter(None, facts))}]"
