"""The built-in rules. Where two find the same stretch, the earlier one names it."""

from redaction.rules import credentials, generated, named, network, paths, personal, vendors

RULES = (
    *vendors.RULES,
    *credentials.RULES,
    *named.RULES,
    *personal.RULES,
    *network.RULES,
    *paths.RULES,
    *generated.RULES,
)
