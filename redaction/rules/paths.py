"""File paths, which hold the names of people and projects. Routes and JSON pointers stay."""

from collections.abc import Iterable

from redaction.names import wordset
from redaction.rule import PATH, Match, Rule, compiled
from redaction.view import Span, View

_CHAR = r"[^\s/\\\"'`<>|:,;()\[\]{}*?=\x1b\u2018-\u201f\u3000-\u3002\u300c-\u300f（）：，]"
# O'Brien, (x86), [slug], a shell's escaped space, and a \u escape in raw text.
_NAME = (
    rf"(?>(?:{_CHAR}++|'(?=\w)|[(\[][\w.]{{1,20}}[)\]]"
    r"|\\{1,8}(?: (?=\w)|u(?!001b)[0-9a-fA-F]{4}))+)"
)
_NEXT_NAME = rf"( ?){_NAME}"
MAX_NAME_WORDS = 6
MAX_QUOTED_CHARS = 1024

_ROOTS = wordset(
    "home Users root tmp var etc opt mnt srv usr private Volumes Library Applications System "
    "nix run snap media workspace workspaces cygdrive sdcard storage scratch builds nas c d"
)
# These name nobody, and say what went wrong.
_SYSTEM_PATH = (
    r"/(?:dev/\w+|(?:usr/(?:local/)?)?s?bin(?:/[\w.+-]+)?|(?:var/)?run/docker\.sock|tmp/?|\w+/?"
    r"|etc/(?:hosts|passwd|shadow|resolv\.conf|ssl/certs|localtime)|proc/.*|\.well-known/.*)"
)
_AFTER_VERB = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|url:?|route|endpoint) [\"']?$"
_ABOUT_FILES = (
    r"(?:file|directory|folder|dir|cwd|open|stat|mkdir|unlink|rename|chdir|cd|access)\W{1,4}$"
)
_EXTENSION = r"\.[A-Za-z][A-Za-z0-9]{0,7}\.?$"
# After a space, these go on with the sentence and not with the name.
_SENTENCE_WORDS = wordset(
    "is was are not no does did has had in to at on as or for from with into because but while "
    "failed exists cannot could must should via using instead when if see then -> and/or"
)
# Where Japanese prose takes over from a path's last name.
_PROSE = r"(?<=[\w])[\u3040-\u9fff](?<=[\u3040-\u309f不])|(?<=[^\u3040-\u309f])[がをはにでへ]"
_QUOTES = {'"': '"', "'": "'", "`": "`", "「": "」", "“": "”", "‘": "’"}


def _path_end(text: str, opening: int, position: int, separator: str) -> int:
    """Reads names from `position`, in a path that opens at `opening`."""
    if separator == "/":
        # Most of a path is plain folders, and one match passes them all.
        folders = compiled(r"(?>(?:[\w.-]++/)+)").match(text, position)
        position += len(folders[0]) if folders else 0
    end = position
    while (name_end := _name_end(text, position, separator)) > position:
        end = name_end
        if not (width := _separator_width(text, end, separator)):
            break
        end = position = end + width
    if closer := _QUOTES.get(text[opening - 1 : opening]):
        rest = compiled(
            rf"(?>(?:[^\n\\:{closer}]|\\+u\w{{4}}){{0,{MAX_QUOTED_CHARS}}})(?=\\*{closer})"
        ).match(text, end)
        if rest and _SENTENCE_WORDS.isdisjoint(rest[0].split()) and " -" not in rest[0]:
            return rest.end()
    if prose := not text[position:end].isascii() and compiled(_PROSE).search(text, position, end):
        end = max(position, prose.start())
    return position + len(text[position:end].rstrip(".!"))


def _separator_width(text: str, position: int, separator: str) -> int:
    if text.startswith("/", position):
        return 2 if text.startswith("//", position) else 1
    # In JSON a shorter run of backslashes is an escape, and so is one before a quote.
    is_one = text.startswith(separator, position)
    return len(separator) if is_one and not text.startswith('"', position + len(separator)) else 0


def _name_end(text: str, position: int, separator: str) -> int:
    """A name goes on after a space if that leads to a separator or an extension."""
    next_name = compiled(_NEXT_NAME).match
    word = next_name(text, position)
    if not word or word[1]:
        return position
    first, end = word[0], word.end()
    for count in range(MAX_NAME_WORDS):
        if not text.startswith(" ", word.end()) or compiled(_EXTENSION).search(word[0][-10:]):
            break
        word = next_name(text, word.end())
        if not word or word[0][1:] in _SENTENCE_WORDS or word[0][1:] in ("I", "HTTP"):
            break
        if _separator_width(text, word.end(), separator) or compiled(_EXTENSION).search(
            word[0][-10:]
        ):
            return word.end()
        if count == 0 and first.istitle() and word[0].istitle():
            end = word.end()
    return end


def _unix(match: Match, view: View) -> Iterable[Span]:
    start, text = match.start(), view.text
    before = text[max(0, start - 16) : start]
    if before.endswith(":/") and match[1] != "file":
        return []
    if compiled(_AFTER_VERB).search(before):
        return []
    is_file = (
        match[1] in _ROOTS
        or before.endswith("file://")
        or compiled(_ABOUT_FILES).search(before.lower())
    )
    if not is_file and not compiled(_FILE_OR_HOME).search(match[0]):
        return []
    end = _path_end(text, start, start + 1, "/")
    return [] if compiled(_SYSTEM_PATH).fullmatch(text, start, end) else [(start, end)]


_FILE_OR_HOME = r"^/(?!api/|v\d+/).*\.[A-Za-z]\w{0,7}\.?$|/(?:home|Users)/."


def _from_prefix(match: Match, view: View) -> Iterable[Span]:
    """Group 1 is the path's opening, and group 2 its first separator."""
    start = match.start(1)
    end = _path_end(match.string, start, match.end(), match[2])
    return [(start, end)] if end > match.end() else []


RULES = (
    Rule(
        "unix-path",
        PATH,
        rf"/(?<![\w.~*#<}})\]\0-]/)(?<![^:/]//)(?<!ps://)(?<!tp://)({_CHAR}++)/(?>(?:{_CHAR}|/)*)",
        ("/",),
        "text",
        _unix,
        hides="cannot open /Users/Ada Byron/notes.md",
        keeps="no handler for DELETE /data/export",
    ),
    Rule(
        "home-path",
        PATH,
        r"((?:~(?<!\w~)(?!\d)[\w.-]{0,32}|\$HOME|\$\{HOME\}|%[A-Z]{4,12}%"
        r"|\.(?<![\w./].)\.?(?=[\w./-]{0,80}/(?:home|Users)/|/[\w./-]{1,80}/[\w-]{1,80}\.[a-z])))(/|\\{1,8})",
        ("~", "$/", "$\\", "}/", "%\\", "%/", " ./", "../", "'./", '"./', "(./"),
        "text-and-raw",
        _from_prefix,
        hides="not found in ~/clients/acme",
        keeps="takes ~5/s; cannot find './utils'",
    ),
    Rule(
        "windows-path",
        PATH,
        r":(?<=([A-Za-z]):)(?:(?<!\w\w:)|(?<=\\[nrt].:)|(?<=\dm.:))(\\{1,8}+(?![\"'])|/(?!/))",
        (":\\", *(f" {drive} " for drive in "bcdefghjklmnopqrstuvwxyz")),
        "text-and-raw",
        _from_prefix,
        hides=r"denied: C:\Users\nora\My Documents\tax.xlsx",
        keeps=r'{"message":"usage:\nsync"}',
    ),
    Rule(
        "network-path",
        PATH,
        r"(?<![^\s\"'=(\[\u3000-\uffff])((\\{1,8})\2)(?=[\w.$-]{2,64}+\2[\w$\u0080-\uffff]{2})",
        ("\\\\",),
        "text-and-raw",
        _from_prefix,
        hides=r"not found: \\nas\shared\plan.docx",
        keeps=r"must match \\d+\\w",
    ),
)
