"""Where a finding lies in the input's text."""

import json
import re
from bisect import bisect_right
from itertools import accumulate

from forecalld.lint import entries
from forecalld.lint.reading import Pointer, ToolList

_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")
# Only the end of each value matters, and `int` refuses very long numbers.
_read_value = json.JSONDecoder(parse_int=len).raw_decode


class Positions:
    """Looks only into the containers that it is asked about."""

    def __init__(self, tool_list: ToolList) -> None:
        self._list = tool_list
        self._text = tool_list.text
        lines = self._text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._members: dict[int, dict[str | int, tuple[int, int]]] = {}

    def in_tool(self, index: int | None, pointer: Pointer = ()) -> tuple[int, int]:
        """The line and column of part of a tool, or of the nearest thing around it that exists."""
        if index is None:
            return self.at(pointer)
        if self._list.are_entries and pointer:
            pointer = self._in_entry(index, pointer)
        return self.at((*self._list.root, index, *pointer))

    def at(self, pointer: Pointer) -> tuple[int, int]:
        shown = value = self._skip(0)
        for key in pointer:
            if (member := self._members_at(value).get(key)) is None:
                break
            shown, value = member
        line = bisect_right(self._line_starts, shown)
        return line, shown - self._line_starts[line - 1] + 1

    def end_column(self, line: int, column: int) -> int:
        """Just past the key or the string that starts there, or else past one character."""
        start = self._line_starts[line - 1] + column - 1
        is_string = self._text.startswith('"', start)
        return column + (_read_value(self._text, start)[1] - start if is_string else 1)

    def _in_entry(self, index: int, pointer: Pointer) -> Pointer:
        entries_read = self._list.document
        for step in self._list.root:
            entries_read = entries_read[step]
        item = entries_read[index]
        if pointer[0] != "inputSchema":
            keys = entries.NAME_KEYS if pointer[0] == "name" else entries.DESCRIPTION_KEYS
            return (entries.text_key(item, keys) or "",)
        key = entries.schema_key(item) or ""
        if not isinstance(item.get(key), list):
            return (key, *pointer[1:])
        names = [each.get("name") if isinstance(each, dict) else None for each in item[key]]
        return (key, *(names.index(name) for name in pointer[2:3] if name in names))

    def _members_at(self, start: int) -> dict[str | int, tuple[int, int]]:
        """For each member, where it starts (at its key, if it has one) and where its value does."""
        if start in self._members:
            return self._members[start]
        members = self._members[start] = {}
        opener = self._text[start : start + 1]
        offset = self._skip(start + 1)
        while opener in ("{", "[") and self._text[offset] not in "}]":
            key, value = len(members), offset
            if opener == "{":
                key, end = _read_value(self._text, offset)
                value = self._skip(end)
            members[key] = offset, value
            offset = self._skip(_read_value(self._text, value)[1])
        return members

    def _skip(self, offset: int) -> int:
        gap = _BETWEEN_VALUES.match(self._text, offset)
        return gap.end() if gap else offset
