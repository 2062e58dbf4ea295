"""Values that may exist on a server, from its results, its descriptions and common usage."""

import re
from collections import defaultdict
from collections.abc import Iterator

from redaction.names import mentions_secret, words_of

HARVEST_LEVELS = 4
VALUES_PER_NAME = 3
READ_CHARACTERS = 4000
_ID_WORDS = ("id", "uuid", "key", "slug", "number", "name")
_PATH_WORDS = ("path", "file", "filename", "filepath", "dir", "directory", "folder")
_LABELLED = re.compile(r"(?m)(?:^|[,;(] ?)[ *-]{0,4}([A-Za-z][\w ]{0,30})[:=] ?([\w.@/-]{1,80})")
# Documents, pictures and code. Never a hidden file, nor a kind that holds settings or keys.
_FILE = re.compile(r"(?<![\w./-])/?\w[\w./-]{0,200}\.(?:md|txt|rst|csv|png|jpg|py|js|ts|go)\b")
_FOLDER_LINE = re.compile(r"(?m)^/[\w/-]{1,200}$")
_QUOTED = re.compile(r"""(?<!\w)(["'`])([^"'`\n]{1,80})\1(?!\w)""")
_LISTED = re.compile(
    r"(?i)\b(?:e\.g\.|example|such as|one of|either|(?:valid|allowed|supported) \w+(?: are)?)"
    r"[,: \[(]+(\w[\w./:+-]*(?:(?:,? or |, ?| ?\| ?)\w[\w./:+-]*){0,9})"
)
_DATE_FORM = re.compile(r"(?i)\b(?:YYYY|MM|DD|HH)(?:[-/:T ]?(?:YYYY|MM|DD|HH|SS)){1,5}Z?\b")
_DATE_PARTS = {"YYYY": "2024", "MM": "01", "DD": "02", "HH": "03", "SS": "05"}
_USUAL = {
    r"revision|ref|commits?|branch(?:es)?|sha": "HEAD",
    r"time ?zone|tz": "UTC",
    r"iso[ -]?8601|rfc[ -]?3339|timestamp": "2024-01-02T03:04:05Z",
    r"language|lang|locale": "en",
    r"currency": "USD",
    r"country": "US",
    r"city|location": "London",
    r"sql": "SELECT 1",
    r"glob": "*",
    r"json": "{}",
    r"expression": "1 + 1",
}


class Harvest:
    """What the server's own results held, by name. An address is never kept, so none is fetched."""

    def __init__(self) -> None:
        self._values: dict[str, list[object]] = defaultdict(list)

    def add(self, tool: str, value: object, text: str = "") -> None:
        """`value` is a result as data. Without one, its text is read."""
        if value is not None:
            self._walk(value, words_of(tool), 0)
            return
        for label, found in _LABELLED.findall(text[:READ_CHARACTERS]):
            self._walk({label: found}, words_of(tool), 0)
        self._note_files(text[:READ_CHARACTERS])

    def values_for(self, argument: str) -> list[object]:
        """Likeliest first: for `book_id`, the ids of books, and then any id."""
        words = [word.removesuffix("s") for word in words_of(argument)] or [""]
        names = [_key(words), _key([*words, "id"]), _key([*words, "name"])]
        if words[-1] in _ID_WORDS:
            names.append(words[-1])
        found = [value for name in names for value in self._values.get(name, ())]
        if words[-1] in _PATH_WORDS:
            files = self._values.get("/file", [])
            folders = [".", *self._values.get("/folder", [])]
            found += [*files, *folders] if "file" in words[-1] else [".", *files, *folders]
        return found

    def _walk(self, value: object, owners: list[str], level: int) -> None:
        """`owners` are the words that say what the value belongs to, such as `books`."""
        if level > HARVEST_LEVELS:
            return
        if isinstance(value, list):
            for member in value[:VALUES_PER_NAME]:
                self._walk(member, owners, level + 1)
        elif isinstance(value, dict):
            for key, inner in value.items():
                self._walk_member(words_of(key[:100]), inner, owners, level)
        elif _is_usable(value):
            for owner in owners:
                self._keep(_key([owner]), value)
            self._note_files(str(value))

    def _walk_member(self, words: list[str], value: object, owners: list[str], level: int) -> None:
        if isinstance(value, list | dict):
            self._walk(value, [*owners[:5], *words], level + 1)
        elif _is_usable(value):
            for name in (words, *([owner, *words] for owner in owners)):
                self._keep(_key(name), value)
            self._note_files(str(value))

    def _note_files(self, text: str) -> None:
        for file in _FILE.findall(text):
            if "/." not in file and not mentions_secret(file):
                self._keep("/file", file)
        for folder in _FOLDER_LINE.findall(text):
            self._keep("/folder", folder)

    def _keep(self, name: str, value: object) -> None:
        kept = self._values[name]
        if len(kept) < VALUES_PER_NAME and value not in kept:
            kept.append(value)


def offered_in(text: str) -> Iterator[str]:
    """The values that a description or an error gives as examples, choices or a form."""
    text = text[:READ_CHARACTERS]
    for form in _DATE_FORM.findall(text):
        yield re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], form.upper())
    yield from (value for _, value in _QUOTED.findall(text))
    for listed in _LISTED.findall(text):
        yield from (value.rstrip(".:") for value in re.split(r",? or |, ?| ?\| ?", listed))


def usual_for(text: str) -> Iterator[str]:
    """Values that nearly every server knows, for what the text speaks of."""
    words = " ".join(words_of(text[:READ_CHARACTERS]))
    return (value for cue, value in _USUAL.items() if re.search(rf"\b(?:{cue})\b", words))


def _key(words: list[str]) -> str:
    return "".join(word.removesuffix("s") for word in words)


def _is_usable(value: object) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= 200 and "://" not in value
    return isinstance(value, int | float)
