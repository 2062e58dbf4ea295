"""An argument parser whose help and errors break only between words, as all our text does."""

import re
import sys
from argparse import ArgumentParser, HelpFormatter
from typing import Any, NoReturn

from forecalld.errors import COULD_NOT_RUN

USAGE_INDENT = 11
# A word with the spaces before it. What stands in brackets, or after `--`, counts as one word.
_USAGE_PART = re.compile(r" *(?:-- )?(?:\[[^]]*\]|\([^)]*\)|\S)+")


class Parser(ArgumentParser):
    def __init__(self, *args: Any, **options: Any) -> None:
        ours: dict[str, Any] = {"allow_abbrev": False, "formatter_class": _Formatter}
        super().__init__(*args, **ours | options)

    def error(self, message: str) -> NoReturn:
        from forecalld.cli.output import say_aside

        self.print_usage(sys.stderr)
        say_aside(f"{self.prog}: error: {message}", indent=2)
        self.exit(COULD_NOT_RUN)


class _Formatter(HelpFormatter):
    """The standard one also breaks `--dry-run` at a hyphen, and a path anywhere."""

    def _format_usage(self, *args: Any, **options: Any) -> str:
        """The standard one leaves a usage that was written by hand as wide as it is."""
        lines: list[str] = []
        for line in super()._format_usage(*args, **options).split("\n"):
            first, *parts = _USAGE_PART.findall(line) or [""]
            lines.append(first)
            for part in parts:
                if len(lines[-1] + part) > self._width + 2:
                    lines.append(" " * USAGE_INDENT + part.lstrip())
                else:
                    lines[-1] += part
        return "\n".join(lines)

    def _split_lines(self, text: str, width: int) -> list[str]:
        from forecalld.line_breaks import break_lines

        return list(break_lines(" ".join(text.split()), width, 0))

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return "\n".join(indent + line for line in self._split_lines(text, width - len(indent)))
