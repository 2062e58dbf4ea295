"""Undoes backslash escapes, percent-encoding, HTML entities and terminal colours, at any depth."""

import re
from functools import cache, lru_cache

_PERCENT = "%(?:25){0,3}"
_NEXT_BYTE = f"{_PERCENT}[89ABab][0-9A-Fa-f]"
_COLOUR = r"\[[0-9;:?]{0,40}[A-Za-z]"
_BACKSLASHED = (
    rf"(?:u001[bB]|x1[bB]|033|e){_COLOUR}",
    r"u[dD][89abAB][0-9a-fA-F]{2}\\{1,16}u[dD][c-fC-F][0-9a-fA-F]{2}",
    r"u[0-9a-fA-F]{4}|x[0-7][0-9a-fA-F]|[nrt\"'/]",
)
_PERCENT_ENCODED = (
    r"1[bB]%5[bB](?:[0-9]|%3[bB]){0,40}m",
    rf"5[Cc](?:{_PERCENT}5[Cc]){{0,14}}{_PERCENT}2[27]",
    r"[0-7][0-9A-Fa-f]",
    rf"[CDcd][0-9A-Fa-f]{_NEXT_BYTE}|[Ee][0-9A-Fa-f](?:{_NEXT_BYTE}){{2}}",
    rf"[Ff][0-4](?:{_NEXT_BYTE}){{3}}",
)
_ENTITIES = {"quot": '"', "apos": "'", "amp": "&", "lt": "<", "gt": ">"}
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ＠．－＋＿]")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
# Each form opens with a literal, which lets `re` skip the text between escapes.
_FORMS = {
    "\\": rf"\\(?<!\\\\)\\*+(?:{'|'.join(_BACKSLASHED)})",
    "%": rf"{_PERCENT}(?:{'|'.join(_PERCENT_ENCODED)})",
    "\x1b": rf"\x1b(?:{_COLOUR}|\(B)",
    "&": rf"&(?:{'|'.join(_ENTITIES)}|#[0-9]{{2,3}}|#x[0-9a-fA-F]{{2}});",
}


def split(text: str) -> list[str]:
    """Plain pieces at the even places, and the escapes between them at the odd ones."""
    openers = "".join([opener for opener in _FORMS if opener in text])
    return _escapes(openers).split(text) if openers else [text]


def unescaped(text: str) -> str:
    """The text as a person would read it."""
    pieces = split(text)
    pieces[1::2] = map(decode, pieces[1::2])
    return "".join(pieces)


def narrowed(text: str) -> str:
    """With the full-width letters and digits of East Asian input methods as ASCII."""
    return text if text.isascii() else _FULL_WIDTH.sub(lambda c: chr(ord(c[0]) - 0xFEE0), text)


def lowered(text: str) -> str:
    """In lower case, with each character in its place and the same whatever stands beside it."""
    # The dotted capital I grows when it is lowered, and a sigma has another form at a word's end.
    return text.replace("İ", "i").lower().replace("ς", "σ")


@cache
def _escapes(openers: str) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(_FORMS[opener] for opener in openers)})")


@lru_cache(maxsize=1024)
def decode(escape: str) -> str:
    """The one character that an escape stands for, or nothing for a colour."""
    if "[" in escape or escape[0] == "\x1b" or (escape[0] == "%" and escape[-1] == "m"):
        return ""
    if escape[0] == "%":
        encoded = "".join(byte[-2:] for byte in escape.split("%"))
        return bytes.fromhex(encoded).decode(errors="replace")[-1]
    if escape[0] == "&":
        name = escape.strip("&#;")
        return _ENTITIES.get(name) or chr(int(name[1:], 16) if name[0] == "x" else int(name))
    code = escape.replace("\\", "")
    if code[0] == "u":
        return bytes.fromhex(code.replace("u", "")).decode("utf-16-be", "surrogatepass")
    return chr(int(code[1:], 16)) if code[0] == "x" else _CONTROLS.get(code, code)
