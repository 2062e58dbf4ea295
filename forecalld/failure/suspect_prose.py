"""Plain text that opens by saying that something failed."""

import re
from functools import cache

from redaction.escapes import unescaped

READ_CHARS = 4000
OPENING_CHARS = 400
# A phrase such as "not found" counts only in a result this short.
BRIEF_CHARS = 600
BRIEF_LINES = 4
# A refusal often repeats the command that it refuses.
REFUSAL_CHARS = 1500

# Every pattern below needs one of these, and most good results open with none.
_CUES = (
    *("err", "fail", "exception", "not", "n't", "un", "invalid", "denied", "no ", "missing"),
    *("fatal", "traceback", "timed", "must", "need", "required", "forbid", "refused", "exceed"),
    *("already", "wrong", "reached", "only", "expired", "panic", "exited", "http", "bad ", "too "),
    *("block", "reject", "prohib", "disa", "declin", "abort", "restrict", "violat", "limit"),
    *("conflict", "timeout", "security"),
    *("status", "range", "problem", "malformed", "fehler", "insufficient", "return", "respon"),
)
_DECORATION = "#*_>` \t\r\ufeff\ufe0f❌⚠🚫⛔✗✘❗🔴"
# These open a report of success, a title, a condition or a statistic.
_NO_SUBJECT = (
    r"(?!(?:no|0|all|success\w*|created|updated|deleted|added|saved|sent|found|posted|fix\w*|title"
    r"|subject|note|last|expected|handle|if|when|whether|why|how|that|because|unless|except"
    r"|standard|mean|margin|absolute|relative|average|total|common|known)\b)"
)
_SUBJECT = rf"(?:{_NO_SUBJECT}[a-z'`(][\w.'/()`-]{{0,40}} ){{0,5}}"
_CODE = r"(?: ?[(\[][\w -]{1,30}[)\]]| -?\d{1,6})?"
_NO_COUNT = r"(?![a-z]| ?(?:\d*\.\d|\d{1,2}(?:,|$)|none\b|null\b|false\b))"
# These hold however long the result is.
_PLAIN = (
    rf"{_SUBJECT}(?:error|exception|failed|fatal){_CODE}\**(?::{_NO_COUNT}| - )",
    rf"(?:\w+tion |request |tool )?failure:{_NO_COUNT}",
    r"\[(?:error|fatal|errno -?\d+)\]|<(?:tool_use_)?error>|(?:error|failed)\W*$|panic:|(?-i:ERR )",
    r"(?:\w+\.){0,8}\w{1,40}(?-i:Error|Exception)(?::|\([\"'\d])|traceback \(most recent",
    r"(?:\w+ )?error (?!handling|logging|reporting|tracking|monitoring|correcting)"
    r"(?:\w+ing|while|when|during|occurred|from)\b",
    r"error (?:in|with|on|at|for) [^\n:]{1,80}: |[^\n:]{1,200}: error - |(?-i:E(?!X)[A-Z]{4,12}):",
    r"(?:an?|there was an?|encountered an?) (?:\w+ ){0,2}(?:error|exception|problem)"
    r"(?: (?:has |was )?(?:occurr|happen|encounter|while|\w+ing)|:)",
    r"(?:sorry, |oops\W+)?(?:(?:failed|unable) to \w|something went wrong)",
    r"\d+ validation errors? for|error code:? -?\d{3,5}\b",
)
_QUOTED = r"'[^'\n]{0,200}'|\"[^\"\n]{0,200}\""
_THING = rf"(?:{_NO_SUBJECT}(?:{_QUOTED}|[^\s,;(]{{0,200}}[^\s,;.:!?(]) )"
_BRIEF = (
    r"(?:sorry, )?(?:i |we )?(?:could ?n[o']t|can ?not|can't|(?:was|am) unable to) \w",
    r"(?:invalid|unknown|unsupported|unrecognized|missing|malformed) "
    r"(?![\w ]+s: \d|[\w ]{1,40} (?:is|are|was|were) )[\w'\"`]",
    r"(?:permission|access) denied|(?:unauthori[sz]ed|forbidden)(?:[:.,]|$| -| access)",
    r"not (?:found|authenticated|authori[sz]ed|connected|logged in|allowed|implemented|a valid)",
    r"no such |too many requests|internal server error|service unavailable",
    r"bad (?:request|gateway|credentials)",
    r"you (?:do not have|don't have|are not|must \w+ first|must be \w+ed)",
    r"insufficient \w+(?: to | for |[.:]|$)|(?:\w+ ){1,3}(?:returned|responded with) [45]\d\d\.?$",
    r"no \w+(?: \w+){0,3} (?:is |was )?(?:currently )?(?:loaded|configured|provided|specified)\b",
    r"no \w+(?: \w+)? (?:found )?(?:with|for) (?:the )?(?:id|name)\b",
    r"(?:http(?:/[\d.]+)? |status(?: code)?:? )[45]\d\d\b",
    r"[45]\d\d:? (?:bad|un|forb|not |too |internal|service|client|server)",
    r"(?:[\w./-]{1,60}: ){1,3}(?:[^\n:]{1,200}: )?(?:no such file|permission denied|command not)",
    r"only [\w ,/]{1,40} (?:is|are) (?:allowed|supported|permitted)",
    rf"{_THING}{{1,7}}?(?:(?:was |is |could )?not (?:be )?(?:found|configured|installed|set"
    r"|supported|allowed|initialized|connected|authorized|authenticated|valid|a valid)\b"
    r"(?! until| since)|is (?:\w+ly )?unavailable"
    r"|(?:does not|doesn't) exist|already exists|(?:has )?timed out|refused\.?$"
    r"|(?:is |are )?(?:required|invalid|missing|out of range)(?:[.:]|$| for \w+\.?$| to | when )"
    r"|(?<!\d )failed(?:\.?$|\. | with| because| due| for| after| to| \()"
    r"|(?:limit|quota) (?:exceeded|reached)|(?:has )?expired\.?(?:$| please)"
    r"|must be (?:an? |one of|between|provided|set|positive|greater|less|at )"
    r"|exited with (?:code|status) [1-9])",
    r"(?:エラー|错误|錯誤|오류|ошибка|fehler|erreur|erro)\s?[:：]",
    r"[^\n。]{0,80}(?:に失敗しました|エラーが発生|が見つかりません|できませんでした|失败|不存在)",
)
_REFUSAL = (
    r"(?:denied|blocked|rejected|refused|forbidden|prohibited|disallowed|declined|aborted"
    r"|restricted|restriction|violation|violated|unauthori[sz]ed|unsupported|unavailable|invalid"
    r"|disabled|exceeded|limited|conflict|timeout|timed out|security (?:alert|block)"
    r"|not (?:allowed|permitted|supported|authori[sz]ed|available|found))"
)
# A label of a few words that ends in a refusal, and then a sentence. "Blocked: 3" is a count.
_REFUSED = (
    rf"[\[(]?(?:{_NO_SUBJECT}[a-z][\w-]{{0,30}} ){{0,3}}{_REFUSAL}"
    r"(?: (?:by|for|due to) (?:[a-z]+ ){0,3}(?:policy|rules?|reasons?|guard\w*|filter|sandbox))?"
    r"\**(?:[:!\])]| [-–—])\**\s+(?!(?:none|null|false|true|no|yes)\W*$)[^\d\s]\S*(?:\s+\S+){2}",
)
_LOGGED = r"\d\d:\d\d:\d\d|^\[?\d\d:\d\d"
_QUESTION = r"^[^.:!?]*+\?"
# Lines of a log, of source code, or of an issue or a mail whose title is an error.
_CONTENT_LINE = (
    r"\W{0,3}(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?-i:INFO|DEBUG|NOTICE|WARN(?:ING)?|[IW]\d{4})\b)",
    r"\W{0,3}(?:state|author|labels?|assignee|from|created|opened|posted|first seen|score|votes"
    r"|tags|link|passed|warnings?|answers?|events|date)\W{0,2}(?::| by)",
    r"(?-i:def|class|import|return|func|const|let|int|export) |[0-9a-f]{7,12} \w",
    r"(?:steps to reproduce|describe the bug|expected behaviou?r|how to fix|solution$)",
)


def failing_line(text: str) -> str | None:
    start = text[:READ_CHARS].lstrip()
    first = start[:OPENING_CHARS].partition("\n")[0]
    if first.isascii() and not any(map(first.lower().__contains__, _CUES)):
        return None
    opening = _readable(first).strip(_DECORATION)
    is_brief = len(text) <= BRIEF_CHARS and start.strip().count("\n") < 2 * BRIEF_LINES
    is_plain = _pattern(_PLAIN).match(opening)
    if not is_plain and _pattern((_LOGGED, _QUESTION)).search(opening[:40]):
        return None
    is_refusal = len(text) <= REFUSAL_CHARS and _pattern(_REFUSED).match(_head(start))
    if not (is_plain or is_refusal or (is_brief and _pattern(_BRIEF).match(opening))):
        return None
    lines = [line for raw in _readable(start).split("\n") if (line := raw.strip(_DECORATION))]
    if opening.lower().startswith("traceback"):
        # The cause comes last.
        causes = (line for line in reversed(lines) if _pattern(_PLAIN).match(line[:OPENING_CHARS]))
        return next(causes, lines[0])
    if _is_content(lines) or not (is_plain or is_refusal or len(lines) <= BRIEF_LINES):
        return None
    is_heading = opening.endswith(":") or " " not in opening
    return " ".join(lines[:2]) if is_heading else lines[0]


def _head(start: str) -> str:
    """The opening of a text, where a label's sentence may stand on the next line."""
    return _readable(start[:OPENING_CHARS]).lstrip(_DECORATION)


def _readable(text: str) -> str:
    return unescaped(text) if "\x1b" in text else text


@cache
def _pattern(alternatives: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


def _is_content(lines: list[str]) -> bool:
    later = [line[:80] for line in lines[1:40]]
    same_opening = sum(line[:6] == lines[0][:6] for line in later)
    return same_opening >= 2 or any(map(_pattern(_CONTENT_LINE).match, later))
