"""`forecall explain`: a rule's reason, with a before and after."""

import textwrap
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches

from forecalld.cli.output import print_json, say, say_verbatim
from forecalld.errors import ForecallError
from forecalld.fit import explanations as scan
from forecalld.lint import TARGETS
from forecalld.lint.advice.targets import REFUSALS
from forecalld.lint.explanations import GROUPS, RULES
from forecalld.lint.wording import Wording
from forecalld.terminal import columns

# For a pipe or a file. On a terminal, `say` wraps to its width.
WIDTH = 88
CODE_WIDTH = 25


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="leave it out to list the codes")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    if args.code is None:
        _list_rules(args.json)
        return 0
    code = _code_meant(args.code)
    if code in REFUSALS:
        _explain_refusal(code, args.json)
        return 0
    rule = RULES.get(code) or scan.RULES[code]
    if args.json:
        print_json({"code": code, **rule._asdict()})
        return 0
    say(f"{code} ({rule.severity})\n{_filled(rule.finds)}")
    for label, text in (("Why", rule.reason), ("Before", rule.before), ("After", rule.after)):
        say(f"\n{label}\n{_filled(text, '  ')}")
    return 0


def _code_meant(typed: str) -> str:
    """Lint's codes have underscores and scan's have hyphens, but either may be typed."""
    codes = {code.replace("-", "_"): code for code in (*RULES, *REFUSALS, *scan.RULES)}
    wanted = typed.strip().lower().replace("-", "_")
    if wanted in codes:
        return codes[wanted]
    near = get_close_matches(wanted, codes, n=1)
    hint = f"did you mean {codes[near[0]]}?" if near else "`forecall explain` lists the codes"
    raise ForecallError(f"there is no rule {typed!r}", hint)


def _filled(text: str, indent: str = "") -> str:
    return textwrap.indent(text if columns() else textwrap.fill(text, WIDTH), indent)


def _explain_refusal(cause: str, as_json: bool) -> None:
    refusal = REFUSALS[cause]
    if as_json:
        print_json({"cause": cause, "finds": _finds(cause), **refusal._asdict()})
        return
    say(f"{cause}: {_finds(cause)}\n\nRefused by")
    for target, source in refusal.sources.items():
        say(f"  {TARGETS[target]}: {source}")
    if refusal.see:
        say(f"  See also {refusal.see}")
    say_verbatim(f"\nBefore\n  {refusal.before}\n\nAfter\n  {refusal.after}")


def _finds(cause: str) -> str:
    return Wording("en")(f"cause.{cause}", detail="by its meta-schema", alias="shop", room=53)


def _list_rules(as_json: bool) -> None:
    if as_json:
        print_json([{"code": code, **rule._asdict()} for code, rule in RULES.items()])
        return
    for title, rules in GROUPS.items():
        _list_group(title, {code: rule.finds for code, rule in rules.items()})
    _list_group("Causes of a refusal (lint --target)", {cause: _finds(cause) for cause in REFUSALS})
    for title, rules in scan.GROUPS.items():
        _list_group(title, {code: rule.finds for code, rule in rules.items()})
    say("`forecall explain CODE` gives the reason, with a before and after.")


def _list_group(title: str, meanings: dict[str, str]) -> None:
    width = max(CODE_WIDTH, *map(len, meanings))
    rows = [f"  {code:<{width}}  {meaning}" for code, meaning in meanings.items()]
    say("\n".join([title, *rows, ""]))
