"""Small tool lists for the tests of lint and watch."""

import json
import sys
from pathlib import Path

from forecalld.lint.reading import read_tool_list

SAMPLES = Path(__file__).parent / "samples"
THOROUGH = (
    "Search the catalogue by title. Use this when the ISBN is unknown; otherwise prefer get_book. "
    "Returns the id and shelf of each match, up to a limit of 50, for example `Emma`."
)


def tool(name="find_book", description="Search the catalogue by title.", properties=None, **schema):
    schema = {"type": "object", "properties": properties or {}, **schema}
    return {"name": name, "description": description, "inputSchema": schema}


def saved(*tools, **more):
    """A dump's text, a value to a line."""
    return json.dumps({"instructions": "A library.", "tools": tools, **more}, indent=2)


def parsed(*tools, **more):
    return read_tool_list(saved(*tools, **more).encode(), 10**8, 10**4)


def line_of(text, piece):
    return text[: text.index(piece)].count("\n") + 1


def codes(issues):
    return [issue["code"] for issue in issues]


def server_command(file):
    return [sys.executable, str(Path(__file__).with_name("server.py")), str(file)]
