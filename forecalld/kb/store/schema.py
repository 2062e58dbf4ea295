"""What the KB's queries share. Its tables are in `storage/kb_tables.py`."""


def marks(count: int) -> str:
    """The placeholders of a list: `?, ?, ?`."""
    return ", ".join("?" * count)
