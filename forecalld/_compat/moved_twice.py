"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {
    "search.reliability:OBSERVED_DAYS": "kb.matching:RECENT_DAYS",
    "lint.field:field_report": "_compat.lint_field",
    "fit.listing:has_name": "lint.lenient",
    "fit.listing:FIELDS": "lint.lenient",
    "watch.tree:Stamp": "files:FileState",
    "watch.tree:stamp_of": "files:state_of",
    "watch.tree:MISSING": "files",
    "watch.tree:SETTLED_NANOSECONDS": "files",
    "report.durations:MAX_SORTED": "_compat.report_stride",
    "report.durations:MIN_KEPT": "_compat.report_stride",
    "report.durations:stride_for": "_compat.report_stride",
    "report.durations:runs_of": "_compat.report_stride",
}
