"""The built-in rules. Where two find the same stretch, the earlier one names it."""

from redaction.rules import (
    credentials,
    forms,
    generated,
    named,
    network,
    paths,
    personal,
    positions,
    records,
    tables,
    vendors,
)

# These know a secret by what stands around it, so they may miss it where it is repeated alone.
BY_CONTEXT = (
    *credentials.RULES,
    *named.RULES,
    *positions.RULES,
    *forms.RULES,
    *records.RULES,
    *tables.RULES,
)
RULES = (
    *vendors.RULES,
    *BY_CONTEXT,
    *personal.RULES,
    *network.RULES,
    *paths.RULES,
    *generated.RULES,
)
