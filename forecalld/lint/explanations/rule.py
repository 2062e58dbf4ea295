"""The record of one explanation."""

from typing import NamedTuple


class Explanation(NamedTuple):
    severity: str
    finds: str
    reason: str
    before: str
    after: str
