"""What kind of cause an error has, which decides whether and when an agent hears of it."""

import re
from enum import Enum
from functools import lru_cache


class Nature(Enum):
    # It states a rule that the call broke, so it will happen again.
    RULE = "rule"
    # The result was more than the client or the server can pass on.
    TOO_LARGE = "too large"
    # The service was busy or away. The call itself was fine.
    PASSING = "passing"
    # A missing file, a slip in a query or a command that failed.
    ONE_OFF = "one-off"
    # The words do not say. Only counting can tell.
    UNCLEAR = "unclear"


_TOO_LARGE = re.compile(
    r"(?i)\b(?:result|response|output|content)\b.{0,60}(?:exceeds?|too (?:large|big|long))"
    r"|maximum allowed tokens|too many (?:results|rows|tokens)"
    r"|(?:結果|応答|レスポンス).{0,12}(?:大き|多)すぎ|(?:结果|响应|输出).{0,8}(?:过大|太大|过多|过长)"
)
_PASSING = re.compile(
    r"(?i)(?:^|(?:status|code|http|error|returned|said)\W{0,4}|\()(?:408|429|50[0234]|52\d)\b"
    r"|too many requests|rate.?limit|slow down|too (?:quickly|fast)|throttl|overloaded"
    r"|timed? ?out\b(?!\W{0,2} (?:is|must|should|parameter|argument))(?![`'\":_])|deadline exceeded"
    r"|temporar(?:y|ily)|try (?:again )?later|try again in|retry after|\bbusy\b|is locked"
    r"|service (?:is )?unavailable|bad gateway|internal server error|gateway time"
    r"|connection (?:\w+ )?(?:refused|reset|closed|lost|error|issue|aborted|failed|dropped)"
    r"|E(?:CONN\w+|TIMEDOUT|PIPE|AI_AGAIN)|socket hang up|fetch failed|network (?:error|is unr)"
    r"|not connected|transport closed|broken pipe|(?:lost|dropped) (?:the )?connection"
    r"|超时|超時|频繁|頻繁|繁忙|限流|暂时|暫時|连接(?:失败|被拒绝|已断开)|服务不可用"
    r"|タイムアウト|一時的|混雑|混み合|レート制限|リクエストが多すぎ|接続(?:できません|に失敗)"
)
_SLIP = re.compile(
    r"(?i)syntax ?error|error in your sql|unexpected (?:token|end|eof)|(?:name|reference)error"
    r"|is not defined|exit(?:ed)? (?:with )?(?:code|status)|command (?:failed|terminated)"
    r"|non-zero exit|no such (?:column|table)|ambiguous|duplicate|constraint|already exists"
    r"|could not find exact match|unknown column|\bline \d+"
)
_ABSENT = re.compile(
    r"(?i)not found|no such|(?:does not|doesn't|do not) exist|ENOENT|\b404\b"
    r"|(?:could not|couldn't|cannot|can't|unable to|did not) (?:find|resolve|locate)"
    r"|\bno (?:\w+ ){0,3}(?:found|matches)"
    r"|不存在|找不到|未找到|見つかりません|存在しません"
)
# One address refused the call, and the gist does not keep which.
_SITE_REFUSED = re.compile(r"….{0,40}\b403\b|\brobots\.txt\b")
_RULE = re.compile(
    r"(?i)required|requires|\bmust\b|should (?:be|have|match)|not (?:allowed|permitted|supported)"
    r"|unsupported|expected\b|is not of type|is not one of|missing"
    r"|only \w+(?: \w+){0,3} (?:are|is) "
    r"(?:allowed|supported|accepted|available)|cannot (?:specify|be (?:used|empty|blank|changed))"
    r"|could not be coerced|unrecogni[sz]ed|unexpected (?:keyword|argument|field|key|propert)"
    r"|unknown (?:argument|parameter|field|key|option|method|action|tool|operation)"
    r"|\btool \S+ not found|may not|immutable|too (?:big|small|long|short)|the (?:max|min)imum"
    r"|wrong type|必须|必須|必填|缺少|不能为空|不支持|不允许"
    r"|必要です|指定されていません|指定できません|サポートされていません"
)
_REFUSES_ARGUMENT = re.compile(
    r"(?i)unknown|unexpected|unrecogni[sz]ed|unsupported|additional|extra|deprecated|removed"
    r"|not (?:be )?(?:allowed|permitted|supported|accepted|used|set|present|applicable)"
    r"|cannot (?:specify|be (?:used|combined|set))|mutually|only one of|no longer"
    r"|does not (?:take|accept|support)"
)
_ASKS_FOR_ARGUMENT = re.compile(
    r"(?i)required|requires|missing|received undefined|be provided"
    r"|必須(?:です|項目)|指定されていません|必填|缺少"
)


@lru_cache(maxsize=1024)
def nature_of(gist: str) -> Nature:
    if _TOO_LARGE.search(gist):
        return Nature.TOO_LARGE
    if _PASSING.search(gist) and not _ASKS_FOR_ARGUMENT.search(gist):
        return Nature.PASSING
    if _SLIP.search(gist) or _SITE_REFUSED.search(gist):
        return Nature.ONE_OFF
    if _RULE.search(gist):
        return Nature.RULE
    return Nature.ONE_OFF if _ABSENT.search(gist) else Nature.UNCLEAR


def says_not_found(error: str) -> bool:
    return bool(_ABSENT.search(error))


def refuses_argument(error: str) -> bool:
    """As opposed to refusing the value that it was given."""
    return bool(_REFUSES_ARGUMENT.search(error))


def asks_for_argument(error: str) -> bool:
    return bool(_ASKS_FOR_ARGUMENT.search(error))
