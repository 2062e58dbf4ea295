"""Roles, review and the audit log of a team's KB. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

KB_3: "tuple[Step, ...]" = ()
TEAM_3: "tuple[Step, ...]" = ()
