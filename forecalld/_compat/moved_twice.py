"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {
    "search.reliability:OBSERVED_DAYS": "kb.matching:RECENT_DAYS",
    "lint.field:field_report": "_compat.lint_field",
}
