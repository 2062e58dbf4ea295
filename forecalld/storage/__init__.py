"""The databases: connections, migrations and the daemon's counters."""
