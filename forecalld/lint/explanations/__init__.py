"""What each code means and why it matters, with a before and after."""

from forecalld.lint.explanations.scored import SERVER_RULES, TOOL_RULES
from forecalld.lint.explanations.unscored import ADVICE_RULES, BREAKING_RULES

GROUPS = {
    "A tool": TOOL_RULES,
    "The server": SERVER_RULES,
    "Advice (lint --advice)": ADVICE_RULES,
    "Breaking changes (diff)": BREAKING_RULES,
}
RULES = {code: rule for group in GROUPS.values() for code, rule in group.items()}
