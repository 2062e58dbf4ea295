"""`forecall explain`: a rule's reason, with a before and after."""

import textwrap
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches

from forecalld.cli.output import print_json, say, say_verbatim
from forecalld.errors import ForecallError
from forecalld.lint import TARGETS
from forecalld.lint.advice.targets import REFUSALS
from forecalld.lint.explanations import GROUPS, RULES
from forecalld.lint.wording import Wording
from forecalld.terminal import columns

# For a pipe or a file. On a terminal, `say` wraps to its width.
WIDTH = 88


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="leave it out to list the codes")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    if args.code is None:
        _list_rules(args.json)
        return 0
    code = args.code.strip().lower().replace("-", "_")
    if code in REFUSALS:
        _explain_refusal(code, args.json)
        return 0
    if code not in RULES:
        near = get_close_matches(code, [*RULES, *REFUSALS], n=1)
        hint = f"did you mean {near[0]}?" if near else "`forecall explain` lists the codes"
        raise ForecallError(f"there is no rule {args.code!r}", hint)
    rule = RULES[code]
    if args.json:
        print_json({"code": code, **rule._asdict()})
        return 0
    say(f"{code} ({rule.severity})\n{_filled(rule.finds)}")
    for label, text in (("Why", rule.reason), ("Before", rule.before), ("After", rule.after)):
        say(f"\n{label}\n{_filled(text, '  ')}")
    return 0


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
        say("\n".join([title, *(f"  {code:<27}{rule.finds}" for code, rule in rules.items()), ""]))
    causes = (f"  {cause:<27}{_finds(cause)}" for cause in REFUSALS)
    say("\n".join(["Causes of a refusal (lint --target)", *causes, ""]))
    say("`forecall explain CODE` gives the reason, with a before and after.")
