"""Whether an error's text names an argument or a tool."""

import re

# Names that errors also use as ordinary words: "invalid type", "cannot connect to".
_ORDINARY_WORDS = re.compile(
    "a|i|an|as|at|be|by|do|if|in|is|it|no|of|on|or|to|up"
    "|all|and|for|not|the|from|into|only|that|this|type|when|with"
)
_BETWEEN_WORDS = re.compile(r"[_\s-]+|(?<=[a-z])(?=[A-Z])")
# Only ASCII continues a name, since Japanese and Chinese put no space around one.
_START, _END = "(?<![A-Za-z0-9_])", "(?![A-Za-z0-9_])"


def is_named_in(name: str, text: str) -> bool:
    """`pageSize` is also named by "page_size" and by "Page size".

    A name that is very short, or an ordinary word, counts only where the text sets it apart.
    For a nested argument, pass the last part of its path.
    """
    words = [word for word in _BETWEEN_WORDS.split(name) if word] or [name]
    # Most names are not there at all, and compiling a pattern costs far more than this test.
    if not name or words[0].lower() not in text.lower():
        return False
    is_ordinary = bool(_ORDINARY_WORDS.fullmatch(name.lower()))
    if is_ordinary or (len(name) <= 2 and name.isascii() and name.lower() != "id"):
        return _is_set_apart(name, text, is_ordinary)
    spellings = re.escape(name), "[_ -]?".join(map(re.escape, words))
    return bool(re.search(f"{_START}(?:{'|'.join(spellings)}){_END}", text, re.IGNORECASE))


def _is_set_apart(name: str, text: str, is_ordinary: bool) -> bool:
    name = re.escape(name)
    leads = "at|argument|parameter|field|property"
    if not is_ordinary:
        leads += "|bad|invalid|missing|unknown"
    forms = (
        rf"""['"`]{name}\\?['"`]""",
        rf"\b(?i:{leads}):? {name}{_END}",
        rf"^{name}$",
        rf"(?<!(?i:invalid) ){_START}{name}:",
        rf"(?:^|: ){name} (?:must|is|should)\b",
    )
    return bool(re.search("|".join(forms), text, re.MULTILINE))
