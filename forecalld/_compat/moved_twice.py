"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {}
