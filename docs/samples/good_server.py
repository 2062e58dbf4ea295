"""The catalogue of `bad_server.py`, with clear names, typed results and errors that teach."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field


class Book(BaseModel):
    book_id: str
    title: str
    author: str
    year: int
    on_loan: bool = False


class Books(BaseModel):
    books: list[Book]


BOOKS = [
    Book(book_id="B1", title="Frankenstein", author="Mary Shelley", year=1818),
    Book(book_id="B2", title="Persuasion", author="Jane Austen", year=1817, on_loan=True),
    Book(book_id="B3", title="Emma", author="Jane Austen", year=1815),
]
BookId = Annotated[
    str, Field(description="A book's id, as returned by book_search.", examples=["B1"])
]
READS = ToolAnnotations(read_only_hint=True)

server = MCPServer(
    "library",
    version="1.0",
    instructions="A library's catalogue. Find a book's id first, then read or lend it by that id.",
    log_level="CRITICAL",
)


@server.tool(annotations=READS)
def book_list(
    limit: Annotated[int, Field(description="How many books, 1 to 50.", ge=1, le=50)] = 10,
) -> Books:
    """List the catalogue in order of id. Use this when no author is known; otherwise prefer
    book_search. Returns up to `limit` books. A limit over the maximum of 50 is an error."""
    return Books(books=BOOKS[:limit])


@server.tool(annotations=READS)
def book_search(
    author: Annotated[
        str, Field(description="Part of the author's name.", min_length=2, examples=["Austen"])
    ],
) -> Books:
    """Find books by `author`, in any letter case. Use this when the author is known, instead of
    paging through book_list. Returns the matches; finding none is not an error."""
    return Books(books=[book for book in BOOKS if author.lower() in book.author.lower()])


@server.tool(annotations=READS)
def book_get(book_id: BookId) -> Book:
    """Get one book by `book_id`. Use this when you have its id, to check whether it is on the
    shelf. Returns its title, author, year and loan state, or an error for an unknown id."""
    for book in BOOKS:
        if book.book_id == book_id:
            return book
    raise ToolError("book_id must be an id from book_search or book_list, such as B1.")


@server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False))
def book_lend(book_id: BookId) -> Book:
    """Mark the book with `book_id` as lent. Only use when the user asks to borrow it; do not use
    it to check availability. Returns the updated book, or an error if it is already out."""
    book = book_get(book_id)
    if book.on_loan:
        raise ToolError("That book is on loan. book_id must be a book whose on_loan is false.")
    book.on_loan = True
    return book


if __name__ == "__main__":
    server.run()
