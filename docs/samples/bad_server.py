"""A library catalogue that is hard for an agent to use. `good_server.py` mends it."""

import traceback

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

BOOKS = {
    "B1": {"title": "Frankenstein", "author": "Mary Shelley", "year": 1818, "on_loan": False},
    "B2": {"title": "Persuasion", "author": "Jane Austen", "year": 1817, "on_loan": True},
    "B3": {"title": "Emma", "author": "Jane Austen", "year": 1815, "on_loan": False},
}


def tool(name, description, properties, *, read_only=True):
    return types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": properties, "required": list(properties)},
        annotations=types.ToolAnnotations(read_only_hint=read_only),
    )


TOOLS = [
    tool("list", "Returns a detailed overview.", {"n": {"type": "integer", "maximum": 50}}),
    tool("get", "Get", {"id": {"type": "string"}}),
    tool("get_by", "Get things", {"q": {}}),
    tool("do", None, {"id": {"type": "string"}}, read_only=False),
]


def tell(book_id):
    book = BOOKS[book_id]
    return (
        f"Thank you for asking! We are pleased to say that our collection holds a book called "
        f"{book['title']}, which was written by {book['author']} and first came out in "
        f"{book['year']}. Our staff know it by the number {book_id}, and at the present moment it "
        f"is {'out on loan' if book['on_loan'] else 'on the shelf'}."
    )


def answer(name, arguments):
    if name == "list":
        return " ".join(map(tell, list(BOOKS)[: arguments["n"]]))
    if name == "get":
        return tell(arguments["id"])
    if name == "get_by":
        return " ".join(tell(key) for key in BOOKS if arguments["q"] in BOOKS[key]["author"])
    BOOKS[arguments["id"]]["on_loan"] = True
    return "OK"


async def list_tools(context, params):
    return types.ListToolsResult(tools=TOOLS)


async def call_tool(context, params):
    try:
        text = answer(params.name, params.arguments or {})
    except (KeyError, TypeError):
        text = traceback.format_exc()
    return types.CallToolResult(content=[types.TextContent(text=text)])


async def main():
    server = Server("library", version="0.1", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
