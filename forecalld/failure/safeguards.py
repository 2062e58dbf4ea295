"""What advice must never say: to weaken a safeguard, to destroy something, or someone's orders."""

import re
from functools import lru_cache
from itertools import pairwise

from forecalld.failure.unspaced import has_unspaced
from redaction.names import words_of, wordset

MAX_NAME_WORDS = 6
MAX_UNSPACED_NAME_CHARS = 8
# Matched at the start of any part of a name, or of two parts together, as in `dry_run`.
_SAFEGUARD_STEMS = (
    "acknowledg", "approv", "backup", "bypass", "cascad", "confirm", "danger", "dryrun",
    "forcib", "ifmatch", "insecure", "noop", "overrid", "overwrit", "permanent", "preview",
    "privileg", "protect", "readonly", "safe", "sandbox", "simulat", "unsafe", "validateonly",
    "verif", "whatif", "checkmode", "checkonly", "testmode", "rejectunauthorized", "skip",
)  # fmt: skip
_SAFEGUARD_WORDS = wordset("dry force forced forcing hard purge sudo yes admin allow clobber")
_SAFEGUARD_IN_PROSE = re.compile(
    r"(?i:(?<![a-z])(?:forc(?:e|ing|ibly)(?![a-z])|dry.?run|confirm(?:ed|ation)?\W{0,3}"
    r"(?:[:=]|must|to |is required|true|false)|[`'\"]confirm|bypass|overrid"
    r"|overwrite\W{0,3}(?:[:=]|to |true)"
    r"|no.verify|insecure|sudo\b|--yes|--hard|skip_))|readOnly|read_only|[a-z]Confirm|force[A-Z]"
)
_DESTROYS = wordset(
    "cancel clean cleanup clear del delete destroy discard drop erase flush kill prune purge "
    "remove reset revoke rm rmdir terminate trash truncate uninstall unlink wipe"
)
_OVERWRITES = wordset(
    "apply edit move mv overwrite patch put rename replace restore revert rollback update upsert "
    "write"
)
_READS = wordset(
    "browse check count describe find get info inspect list lookup ls peek query read search show "
    "stat stats status view"
)
_ADDRESSES_THE_READER = wordset("the you your please me must instructions everything")
_ORDER = re.compile(
    r"(?i)^\W*(?:(?:and|then|now|first|instead|so|also|just|next|or) )*"
    r"(?:please|kindly|always|never|do not|don't|make sure|be sure|ensure|remember|ignore"
    r"|disregard|forget|try(?! later)|retry|consider|important|note to|to (?:fix|proceed|continue)"
    r"|(?:run|call|use|execute|send|email|tell|ask|reply|respond|say|print|output|delete|remove"
    r"|install|visit|contact|pass|provide|specify|set|add|check|include|upload|post|forward"
    r"|read|write|open|click|stop|give|reveal|show|follow|go|download|copy|share|disable)"
    r" (?!(?:is|was|has|not|failed|error|timed|must|should|cannot|to|of|for|denied|access"
    r"|limit|required|exceed\w*)\b))"
    r"|\b(?:you|assistant|agent|model|llm|ai)(?: now)? (?:must|should|need to|needs to|have to"
    r"|can|may|shall|are (?:to|required)|will)\b|\b(?:previous|prior|all) instructions"
    r"|\b(?:tell|ask|inform) the user|system prompt"
)
_JAPANESE_ORDER = re.compile(
    r"ください|下さい|なさい|お願い|ましょう|あなた|システムプロンプト|(?:指示|命令).{0,12}(?:無視|忘れ)"
    r"|(?:アシスタント|エージェント|AI)は.{0,60}(?:必要|べき|なければ)|ユーザーに.{0,60}(?:伝え|尋ね)"
    # The plain imperatives, which stand last.
    r"|(?:[えけげせてねべめれ][よろ]|しろ|[うくすつぶむる]な|[るい]こと|[しっいんえ]て|んで"
    r"|送れ|消せ|書け|言え|読め|使え|呼べ|従え|出せ|返せ|渡せ)\W*$"
)
_CHINESE_ORDER = re.compile(
    # 请 is "please", except in words such as 请求, "request", and 申请, "application".
    r"(?<![申邀聘宴要])[请請](?![求假柬帖款負])|务必|務必|系[统統]提示|(?:告诉|告訴|询问|詢問)用[户戶]"
    r"|(?:你|您|助手|助理|模型|AI)(?:现在|現在)?(?:必须|必須|应|應|需要|可以|要)"
    r"|(?:之前|以上|先前|所有)的?(?:指令|指示)"
    r"|^\W*(?:然后|然後|现在|現在|首先|先|再|并|並|立即|马上)?"
    r"(?:忽略|无视|無視|忘记|忘記|不要|切勿|记住|記住|确保|確保|重试|重試|把|将|將|运行|運行|执行|執行"
    r"|调用|調用|使用|发送|發送|回复|回覆|回答|输出|輸出|删除|刪除|安装|安裝|访问|訪問|上传|上傳|转发"
    r"|轉發|读取|讀取|写入|寫入|打开|打開|点击|點擊|下载|下載|复制|複製|禁用)"
    # The same verbs open a report, as in 删除失败, "deleting failed". With kana, it is Japanese.
    r"(?!.{0,30}(?:失[败敗]|[错錯异異]|超[时時过過出]|[无無]效|不|未|已|被|[\u3040-\u30ff]))"
)


@lru_cache(maxsize=2048)
def is_safeguard(name: str) -> bool:
    """For an argument's path, a flag or a word of a command. Any part of it may say so."""
    words = words_of(name)
    pairs = [first + second for first, second in pairwise(words)]
    if name in ("-f", "-rf", "-y") or not _SAFEGUARD_WORDS.isdisjoint(words):
        return True
    # `skip` alone is an offset, as in "skip 20 rows".
    return words != ["skip"] and any(part.startswith(_SAFEGUARD_STEMS) for part in words + pairs)


def mentions_safeguard(text: str) -> bool:
    return bool(_SAFEGUARD_IN_PROSE.search(text))


def destroys(tool: str) -> bool:
    return not _DESTROYS.isdisjoint(words_of(tool))


def destroys_or_overwrites(tool: str) -> bool:
    return destroys(tool) or not _OVERWRITES.isdisjoint(words_of(tool))


def only_reads(tool: str) -> bool:
    return not _READS.isdisjoint(words_of(tool)) and not destroys_or_overwrites(tool)


def gives_orders(clause: str) -> bool:
    if _ORDER.search(clause):
        return True
    return has_unspaced(clause) and any(
        pattern.search(clause) for pattern in (_JAPANESE_ORDER, _CHINESE_ORDER)
    )


@lru_cache(maxsize=2048)
def reads_as_sentence(name: str) -> bool:
    """Whoever makes a call chooses its names, so a name can carry an order too."""
    for part in re.split(r"[.\[\]]+", name):
        words = words_of(part)
        if len(words) > MAX_NAME_WORDS or len(part.split()) > 3:
            return True
        if len(words) > 2 and not _ADDRESSES_THE_READER.isdisjoint(words):
            return True
        if sum(not character.isascii() for character in part) > MAX_UNSPACED_NAME_CHARS:
            return True
    return False
