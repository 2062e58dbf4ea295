"""How strongly a name, such as `DB_PASSWORD` or `apiKey`, says that its value is a secret."""

import re
from enum import IntEnum
from string import ascii_letters

from redaction.escapes import lowered


class Strength(IntEnum):
    NONE = 0
    # `key`, `session`: a secret only if the value looks generated.
    WEAK = 1
    # `token`, `api_key`: a secret unless the value reads as prose.
    SECRET = 2
    # `password`: people choose these, so a plain word may be one.
    PASSWORD = 3


# Where a name starts, and its strength.
Name = tuple[int, Strength]


def wordset(words: str) -> frozenset[str]:
    return frozenset(words.split())


MAX_NAME_CHARS = 48

# Every name with a strength holds one of these.
STEMS = (
    b"pass pw secret token key auth cred sig sess sid cookie pin otp cv code salt appid jwt psk "
    b"mnemonic phrase pat hmac kennwort senha wachtwoord losenord salasana adgangskode "
    b"haslo heslo jelszo sifre parol contrasena lozinka geslo sandi khau laluan mdp clave"
).split()
# These are no name alone, but end one of two words.
LAST_WORDS = (b"code", b"phrase", b"passe", b"khau", b"laluan", b"sandi")
_PASSWORD_ENDS: tuple[str, ...] = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "pwd",
)
_PASSWORD_ENDS += ("wachtwoord", "losenord", "passord", "salasana", "adgangskode", "contrasena")
_PASSWORD_ENDS += ("motdepasse", "matkhau", "katasandi")
_PASSWORD_WORDS = wordset("pw psk pin otp totp cvv cvc mnemonic passwords senha")
_PASSWORD_WORDS |= wordset("requirepass masterauth storepass keypass sshpass dbpass passin passout")
_PASSWORD_WORDS |= wordset("haslo heslo jelszo sifre parol lozinka geslo mdp")
_SECRET_ENDS = ("secret", "token", "credential", "credentials", "authorization", "apikey")
_SECRET_WORDS = wordset("pass jwt creds secrets apikeys parola")
_WEAK_ENDS = ("key", "keys", "auth", "signature", "session", "sessionid", "sessid", "cookie")
_WEAK_WORDS = wordset("sig sid sess appid salt hmac pat tokens authentication clave")
_KEY_KINDS = wordset(
    "api access secret private priv signing account master license licence encryption app auth "
    "application subscription client shared admin service session consumer deploy security "
    "webhook write hmac aes ssh functions developer integration preshared recovery unseal"
)
_CODE_KINDS = wordset("auth authorization verification recovery backup security mfa 2fa otp pin")
_NOT_PASSWORDS = wordset("first second last single multi render proxy compiler test tests must")
# Words that may follow the telling one, as in `SECRET_KEY_BASE`.
_SUFFIXES = wordset(
    "value val string str text plain plaintext raw hash hex base b data header prod production "
    "dev test staging live old new confirm confirmation primary secondary pem json"
)
# Words that make the name one about a secret, as in `token_type`.
_ABOUT = wordset(
    "type name names url uri endpoint file path dir length len count limit usage policy field "
    "error errors status expiry expires expiration at in ttl method mode ref arn env var format "
    "required enabled reset strength version scope scopes provider source exception prefix size"
)
_WORD = re.compile("2fa|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PHRASES: tuple[str, ...] = (
    "pass phrase",
    "seed phrase",
    "recovery phrase",
    "secret phrase",
    "pass word",
)
_PHRASES += ("de passe", "palavra passe", "mat khau", "kata sandi", "kata laluan")
# What a label may have after the name, as in "Password field (required)".
_AFTER_LABEL = _SUFFIXES | wordset("field input box textbox required optional here again txt")
_TELLING_PARTS = (*_SECRET_ENDS, "passw", "passphrase", "bearer", "cookie", "header")
# Names that are too weak a sign in prose, but carry a secret on a command line.
_CARRIERS = re.compile(
    r"(?i)auth(?!or(?!iz))|connection.?string|(?<![a-z])(?:key|pass|pwd?|pat|dsn)(?![a-z])"
    r"|(?-i:[a-z]Key|[A-Z]KEY(?![A-Z]))"
)
# As `lowered` writes them.
_FOREIGN = {
    **dict.fromkeys(("パスワード", "パスフレーズ", "暗証番号", "密码", "密碼"), Strength.PASSWORD),
    **dict.fromkeys(
        ("비밀번호", "пароль", "contraseña", "認証コード", "確認コード"), Strength.PASSWORD
    ),
    **dict.fromkeys(("トークン", "シークレット", "秘密鍵", "密钥", "令牌"), Strength.SECRET),
    **dict.fromkeys(("apiキー", "アクセスキー", "認証情報"), Strength.SECRET),
    "キー": Strength.WEAK,
    **dict.fromkeys(("hasło", "lösenord", "jelszó", "şifre", "parolă"), Strength.PASSWORD),
    **dict.fromkeys(("mật khẩu", "口令", "암호", "패스워드", "паролем"), Strength.PASSWORD),
    **dict.fromkeys(("पासवर्ड", "পাসওয়ার্ড", "รหัสผ่าน", "κωδικόσ πρόσβασησ"), Strength.PASSWORD),
    **dict.fromkeys(("كلمة المرور", "كلمة السر", "رمز عبور", "סיסמה"), Strength.PASSWORD),
}
# Every name with a strength holds one of these, in lower case.
NAME_PARTS = (*(stem.decode() for stem in STEMS), *_FOREIGN)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def strength(name: str) -> Strength:
    words = words_of(name)
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words or words[-1] in _ABOUT:
        return Strength.NONE
    if by_last_word := _by_last_word(words[-2] if len(words) > 1 else "", words[-1]):
        return by_last_word
    # `PASSWORD_ADMIN`, `TOKEN_GITHUB`
    earlier = max(map(_by_last_word, ["", *words], words))
    return Strength(earlier - 1) if earlier >= Strength.SECRET else Strength.NONE


def label_strength(label: str) -> Strength:
    """Of a field's label or a column's heading, where only the last word counts.

    "Confirm your password" names a secret, and "Password hint" does not.
    """
    label = label[-2 * MAX_NAME_CHARS :]
    words = words_of(label)
    while len(words) > 1 and words[-1] in _AFTER_LABEL:
        words.pop()
    level = _by_last_word(*["", "", *words][-2:])
    if label.isascii():
        return level
    return max([level, *(found for _, found in foreign_names(lowered(label)).values())])


def mentions_secret(text: str) -> bool:
    """Whether any part of a flag, a variable's name or a setting hints at a secret.

    This is far more eager than `strength`. It is for command lines, which hold no prose to spare.
    """
    lower, words = text.lower(), words_of(text)
    return (
        any(part in lower for part in _TELLING_PARTS)
        or bool(_CARRIERS.search(text))
        or max(map(_by_last_word, ["", *words], words), default=Strength.NONE) >= Strength.SECRET
    )


def _by_last_word(kind: str, word: str) -> Strength:
    if word.endswith(_PASSWORD_ENDS) or word in _PASSWORD_WORDS:
        return Strength.PASSWORD
    if word == "pass" and kind:
        return Strength.NONE if kind in _NOT_PASSWORDS else Strength.PASSWORD
    if (word == "code" and kind in _CODE_KINDS) or f"{kind} {word}" in _PHRASES:
        return Strength.PASSWORD
    if word.endswith(_SECRET_ENDS) or word in _SECRET_WORDS:
        return Strength.SECRET
    if word.endswith("key") and (word.removesuffix("key") or kind) in _KEY_KINDS:
        return Strength.SECRET
    if word.endswith(_WEAK_ENDS) or word in _WEAK_WORDS or kind + word == "sessionid":
        return Strength.WEAK
    return Strength.NONE


def name_at(text: str, start: int, end: int, level: Strength) -> Name | None:
    """The name that a weak word is or ends: "API key" and "api.key" are one name."""
    if end - start <= len("phrase") and text[start - 1 : start] in (" ", "."):
        before = text[max(0, start - 16) : start - 1]
        kind = before[len(before.rstrip(ascii_letters)) :]
        if (together := strength(f"{kind} {text[start:end]}")) > level:
            return start - 1 - len(kind), together
    return (start, level) if level else None


def foreign_names(lower: str) -> dict[int, Name]:
    """Names with letters beyond ASCII, by where each ends."""
    return {
        found.end(): (found.start(), level)
        for word, level in _FOREIGN.items()
        if word in lower
        for found in re.finditer(word, lower)
    }
