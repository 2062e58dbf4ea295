"""The file of arguments that the author knows to work."""

from pathlib import Path

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.fit.conformance import misfit
from forecalld.fit.listing import MAX_BYTES, no_such_tool
from forecalld.json_values import Json
from forecalld.lint.lenient import read_document
from forecalld.lint.refusals import InputError
from forecalld.text import one_line

_FORM = 'write {"TOOL": {"ARGUMENT": VALUE}}, or a list of such calls for a tool'


def read_calls(file: Path) -> dict[str, list[Json]]:
    """The arguments of each call, by tool."""
    try:
        document = read_document(file, MAX_BYTES)
    except InputError as error:
        raise ForecallError(
            f"{paths.shown(file)}: {error}", f"give --args a file; {_FORM}"
        ) from None
    if not isinstance(document, dict):
        raise ForecallError(f"{paths.shown(file)} does not hold a JSON object", _FORM)
    calls = {tool: each if isinstance(each, list) else [each] for tool, each in document.items()}
    for tool, listed in calls.items():
        if not listed or not all(isinstance(arguments, dict) for arguments in listed):
            raise ForecallError(
                f"{paths.shown(file)}: the arguments of `{one_line(tool, 80)}` are not an object",
                _FORM,
            )
    return calls


def check_calls(calls: dict[str, list[Json]], tools: list[Json]) -> None:
    """A stale file must not get a tool blamed."""
    schemas = {tool["name"]: tool.get("inputSchema", {}) for tool in tools}
    for name, listed in calls.items():
        if name not in schemas:
            raise no_such_tool(name, schemas, "--args")
        for arguments in listed:
            if fault := misfit(arguments, schemas[name]):
                raise ForecallError(
                    f"the arguments for `{one_line(name, 80)}` in --args do not fit its "
                    f"inputSchema: {fault}",
                    "correct the file or the schema; no tool was called",
                )
