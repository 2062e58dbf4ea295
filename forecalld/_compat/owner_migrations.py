"""In the release, each owner of tables had a list of migrations. These are those lists."""

from forecalld.storage import kb_tables, tables
from forecalld.storage.migrations import Migrations

COUNTERS: Migrations = {1: tables.COUNTERS}
QUEUE: Migrations = {1: tables.QUEUE}
WATCHES: Migrations = {1: tables.WATCHES}
USAGE: Migrations = {1: kb_tables.USAGE}
KEYS_AND_RECEIPTS: Migrations = {1: tables.KEYS_AND_RECEIPTS}
