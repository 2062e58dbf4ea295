"""A tools/list to a report. Pure, with no network. docs/lint-rules.md states the rules."""

LINT_VERSION = 2
