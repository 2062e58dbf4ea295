"""`forecall redact`: standard input to standard output, as the sensor would redact it, uncut."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from forecalld import config
from forecalld.cli.output import say_verbatim
from forecalld.errors import ForecallError
from forecalld.privacy.excerpt import own_rules
from redaction import Removal, Rule, explain

MAX_TEXT_BYTES = 64 * 1024 * 1024


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jsonl", action="store_true", help="read and write one JSON string a line"
    )
    parser.add_argument(
        "--explain", action="store_true", help="name the rule behind each removal, on stderr"
    )


def run(args: Namespace) -> int:
    rules = own_rules(config.load().redact)
    if sys.stdin is None:
        raise ForecallError("standard input is closed", "try `forecall redact < FILE`")
    if args.jsonl:
        _redact_lines(rules, args.explain)
    else:
        _redact_text(rules, args.explain)
    return 0


def _redact_text(rules: Sequence[Rule], explaining: bool) -> None:
    # Bytes that are not UTF-8 pass through unchanged.
    text = _within_limit(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)).decode(errors="surrogateescape")
    redacted, removals = explain(text, rules=rules)
    if sys.stdout.isatty():
        say_verbatim(redacted.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(redacted.encode(errors="surrogateescape"))
    sys.stdout.flush()
    if explaining:
        for (line, column), removal in zip(_places(text, removals), removals, strict=True):
            _report(line, column, removal)


def _redact_lines(rules: Sequence[Rule], explaining: bool) -> None:
    lines = iter(lambda: _within_limit(sys.stdin.buffer.readline(MAX_TEXT_BYTES + 1)), b"")
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        redacted, removals = explain(_json_string(line, number), rules=rules)
        print(json.dumps(redacted), flush=True)
        for removal in removals if explaining else ():
            _report(number, removal.start + 1, removal)


def _within_limit(content: bytes) -> bytes:
    if len(content) > MAX_TEXT_BYTES:
        raise ForecallError("the text is larger than 64 MiB", "split it, and redact each part")
    return content


def _json_string(line: bytes, number: int) -> str:
    try:
        text = line.decode("utf-8-sig").strip()
        # Only a string is parsed, so that no nesting or huge number reaches the parser.
        if text.startswith('"'):
            return str(json.loads(text))
    except ValueError:
        pass
    raise ForecallError(
        f"line {number} is not a JSON string in UTF-8",
        'write each text as "like this", or leave out --jsonl for plain text',
    )


def _places(text: str, removals: list[Removal]) -> Iterator[tuple[int, int]]:
    line, line_start, position = 1, 0, 0
    for removal in removals:
        if breaks := text.count("\n", position, removal.start):
            line, line_start = line + breaks, text.rindex("\n", position, removal.start) + 1
        position = removal.start
        yield line, position - line_start + 1


def _report(line: int, column: int, removal: Removal) -> None:
    """Says where and why, and never what: this output is as safe to share as the other."""
    length = removal.end - removal.start
    print(
        f"{line}:{column}: {removal.placeholder} by {removal.rule}, length {length}",
        file=sys.stderr,
    )
