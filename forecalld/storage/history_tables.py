"""What has been imported from the clients' transcripts. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

DAEMON_3: "tuple[Step, ...]" = ()
