"""A tool list under study: as it came, and as tools whose fields can be trusted."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from forecalld.errors import ForecallError
from forecalld.json_values import Json, table, text_of
from forecalld.lint.arguments import properties_of, required_of
from forecalld.lint.lenient import read_document, usable_tools
from forecalld.lint.reading import ToolList, from_document
from forecalld.lint.refusals import InputError
from forecalld.lint.shapes import Shape, Shapes, TooIntricate
from forecalld.text import one_line

MAX_TOOLS = 1000
MAX_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool
    # None for one that is required but not declared.
    schema: object
    shape: Shape


@dataclass(frozen=True)
class Listing:
    """`document` has the shape of a dump, of which only `tools` is sure to be there."""

    document: Json
    transport: str = "stdio"
    live: bool = False

    def __post_init__(self) -> None:
        if (count := len(self.document["tools"])) > MAX_TOOLS:
            raise ForecallError(
                f"there are {count:,} tools, and at most {MAX_TOOLS:,} can be scanned",
                "`forecall lint --max-tools N` takes more",
            )

    @cached_property
    def tools(self) -> list[Json]:
        """Those with a name, without any field of the wrong type."""
        return usable_tools(self.document["tools"])

    def about(self, key: str) -> str:
        return text_of(table(self.document, "server"), key)

    @property
    def instructions(self) -> str:
        return text_of(self.document, "instructions")

    def for_lint(self) -> ToolList:
        return ToolList(self.tools, "server" in self.document, self.instructions)


def read_listing(path: str) -> Listing:
    """Takes what `forecall lint` takes, and also a dump that holds malformed tools."""
    try:
        document = read_document(path, MAX_BYTES)
        if isinstance(document, dict) and "server" in document and _has_tools(document):
            return Listing(document, "http" if "url" in table(document, "source") else "stdio")
        found = from_document(document, max_tools=MAX_BYTES)
    except InputError as error:
        # Its hint may name an option of `lint` that `scan` does not have.
        raise ForecallError(
            f"{path}: {error}", "give a file that `forecall dump` wrote, or a server"
        ) from None
    if found.are_entries:
        return Listing({"tools": found.tools})
    if found.root == ("tools",):
        return Listing(document)
    return Listing({"tools": document["result"]["tools"] if found.root else document})


def no_such_tool(name: str, names: Collection[str], named_by: str) -> ForecallError:
    near = get_close_matches(name, names, n=1)
    return ForecallError(
        f"{named_by} names `{one_line(name, 80)}`, which is not one of the server's tools",
        f"did you mean `{one_line(near[0], 80)}`?" if near else "`forecall dump` lists them",
    )


def parameters(tool: Json) -> list[Parameter]:
    """The top-level arguments, seen through `$ref` and unions."""
    root = tool.get("inputSchema", {})
    shapes = Shapes(root)
    try:
        return list(_parameters(shapes.of(root), shapes))
    except TooIntricate:
        # What cannot be followed is not held against the tool.
        unknown = Shape(types=frozenset(), described=True)
        required = required_of(root)
        return [Parameter(n, n in required, s, unknown) for n, s in properties_of(root).items()]


def _parameters(whole: Shape, shapes: Shapes) -> Iterator[Parameter]:
    for name in [*whole.properties, *sorted(whole.required - set(whole.properties))]:
        schema = whole.properties.get(name)
        yield Parameter(name, name in whole.required, schema, shapes.of(schema))


def _has_tools(document: Json) -> bool:
    return isinstance(document.get("tools"), list)
