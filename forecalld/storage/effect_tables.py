"""What followed each piece of advice. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

KB_3: "tuple[Step, ...]" = ()
DAEMON_3: "tuple[Step, ...]" = ()
