"""Plain text that opens by saying that something failed."""

import re
from functools import cache

from redaction.escapes import unescaped

READ_CHARS = 1500
# A phrase such as "not found" counts only in a result this short.
BRIEF_CHARS = 600
BRIEF_LINES = 4

# Every pattern below needs one of these, and most good results open with none.
_CUES = (
    *("err", "fail", "exception", "not", "n't", "unable", "invalid", "unknown", "denied", "no "),
    *("missing", "fatal", "traceback", "time", "must", "required", "un", "forbid", "refused"),
    *("exceed", "already", "wrong", "limit", "only", "expired", "panic", "exit", "http", "bad "),
    *("too ", "status", "range"),
)
_DECORATION = "#*_>`\"' \t\r\ufeff\ufe0f❌⚠🚫⛔✗✘❗🔴"
_SUBJECT = r"(?:(?!(?:no|0|fix\w*|add\w*|title|subject|issue|last|expected|handle\w*|def|class|except|if)\b)[\w.'/()`-]{1,40} ){0,5}"
_PLAIN = (
    rf"{_SUBJECT}(?:error|exception|failure|failed|fatal)(?: ?[(\[][\w -]{{1,30}}[)\]]| -?\d{{1,6}})?\**(?::| - )",
    r"\[(?:error|fatal|errno -?\d+)\]|<(?:tool_use_)?error>|(?:error|failed)\W*$|panic:|err ",
    r"(?:\w+\.){0,8}\w{1,40}(?:error|exception)(?::|\()|traceback \(most recent",
    r"(?:\w+ )?error (?!handling|logging|reporting|tracking|monitoring|budget)(?:\w+ing|while|when|during|occurred|from)\b",
    r"error (?:in|with|on|at|for) [^\n:]{1,80}: |\S{1,200}: error\b|(?-i:E[A-Z]{4,12}):",
    r"(?:an?|there was an?|encountered an?) (?:\w+ ){0,2}(?:error|exception|problem)(?: (?:has |was )?(?:occurr|happen|encounter|while|\w+ing)|:)",
    r"(?:sorry, )?(?:failed|unable) to \w|something went wrong",
)
_BRIEF = (
    r"(?:sorry, )?(?:i |we )?(?:could ?n[o']t|can ?not|can't|(?:was|am) unable to) \w",
    r"(?:invalid|unknown|unsupported|unrecognized|missing|malformed) [\w'\"`]",
    r"(?:permission|access) denied|unauthori[sz]ed|forbidden|bad (?:request|gateway|credentials)",
    r"not (?:found|authenticated|authori[sz]ed|connected|logged in|allowed|implemented|a valid)",
    r"no such |too many requests|internal server error|service unavailable|you (?:do not|don't|must|need to) ",
    r"no \w+(?: \w+){0,3} (?:is |was )?(?:currently )?(?:loaded|open|configured|provided|specified|selected)\b",
    r"no \w+(?: \w+)? (?:found )?(?:with|for) (?:the )?(?:id|name)\b",
    r"(?:http(?:/[\d.]+)? |status(?: code)?:? )[45]\d\d\b|[45]\d\d:? (?:bad|un|forb|not |too |internal|service|client|server)",
    r"(?:[\w./-]{1,60}: ){1,3}(?:[^\n:]{1,200}: )?(?:no such file|permission denied|command not found)",
    r"only [\w ,/]{1,40} (?:is|are) (?:allowed|supported|permitted)",
    r"(?!(?:no|0|all|success\w*|created|updated|deleted|added|saved|sent|found|fix\w*|title|subject|issue|note|if|when|why|how|the \w+ (?:is|was) that)\b)"
    r"(?:(?:'[^'\n]{0,200}'|\"[^\"\n]{0,200}\"|[^\s,;]{0,200}[^\s,;.:!?]) ){1,7}?"
    r"(?:(?:was |is |could )?not (?:be )?(?:found|configured|installed|set|supported|allowed|initialized|connected|authorized|valid|a valid)\b"
    r"|(?:does not|doesn't) exist|already exists|(?:is|are) (?:required|invalid|missing|out of range)\b|(?:has )?timed out"
    r"|(?<!\d )failed(?:\.?$| with| because| due| for| after| to)|(?:limit|quota) (?:exceeded|reached)|(?:has )?expired\.?(?:$| please)"
    r"|refused\.?$|must be (?:an? |one of|between|provided|set|positive|greater|less|at )|exited with (?:code|status) [1-9])",
    r"(?:エラー|错误|錯誤|오류|ошибка|fehler|erreur|erro)\s?[:：]|[^\n。]{0,80}(?:に失敗しました|エラーが発生|が見つかりません|できませんでした|失败|不存在)",
)
# Lines of a log, of source code, or of an issue or a mail whose title is an error.
_CONTENT_LINE = (
    r"^\W{0,3}(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?-i:INFO|DEBUG|NOTICE|WARN(?:ING)?)\b|warning[:\[]"
    r"|(?:state|author|labels?|assignee|from|created|opened|posted|first seen|score|votes|tags|url|link)\W{0,2}(?::| by)"
    r"|(?:def|class|import|return|func|const) |## (?!error|detail|trouble|sugg|possible))"
)


def failing_line(text: str) -> str | None:
    start = text[:READ_CHARS].lstrip()
    first = start.partition("\n")[0]
    lowered = first[:400].lower()
    if first.isascii() and not any(cue in lowered for cue in _CUES):
        return None
    lines = [line.strip(_DECORATION) for line in _readable(start).split("\n")]
    lines = [line for line in lines if line]
    if not lines:
        return None
    if _pattern(_PLAIN).match(lines[0][:400]):
        return None if _is_content(lines) else _telling(lines)
    is_brief = len(text) <= BRIEF_CHARS and len(lines) <= BRIEF_LINES
    if is_brief and _pattern(_BRIEF).match(lines[0]) and not _is_content(lines):
        return _telling(lines)
    return None


def _readable(text: str) -> str:
    return unescaped(text) if "\x1b" in text else text


@cache
def _pattern(alternatives: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


def _is_content(lines: list[str]) -> bool:
    if lines[0].lower().startswith("traceback"):
        return False
    later = [line[:80] for line in lines[1:]]
    same_opening = sum(line[:6] == lines[0][:6] for line in later)
    return same_opening >= 2 or any(map(_pattern((_CONTENT_LINE,)).match, later))


def _telling(lines: list[str]) -> str:
    """A traceback gives its cause last, and a heading such as `### Error` on the next line."""
    if lines[0].lower().startswith("traceback"):
        return next(
            (line for line in reversed(lines) if _pattern(_PLAIN).match(line[:400])), lines[0]
        )
    is_heading = lines[0].endswith(":") or " " not in lines[0]
    return " ".join(lines[:2]) if is_heading else lines[0]
