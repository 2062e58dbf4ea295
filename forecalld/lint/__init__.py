"""A tools/list to a report. Pure, with no network. docs/lint-rules.md states the rules."""

LINT_VERSION = 2
# The names that `lint --target` takes. `sdk` is any client built on MCP's Python SDK.
TARGETS = {
    "claude": "Claude",
    "openai": "OpenAI",
    "gemini": "Gemini",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "sdk": "MCP SDK",
}
# In place of a source, for a refusal that was neither measured nor read in a public report.
UNCONFIRMED = "unconfirmed"
