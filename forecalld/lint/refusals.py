"""Why an input cannot be linted: a code and values for scripts, a sentence for people."""

from typing import Any

from forecalld.errors import ForecallError
from forecalld.text import one_line

MAX_KEYS_NAMED = 20
# By code: the sentence and the hint in English, then in Japanese.
_WORDING = {
    "empty": (
        ("the input is empty", "save a tool list with `forecall dump`"),
        ("入力が空です", "`forecall dump` でツール一覧を保存してください"),
    ),
    "not_found": (
        ("there is no such file", "check the path, or give - for standard input"),
        ("ファイルがありません", "パスを確認するか、標準入力なら - を指定してください"),
    ),
    "unreadable": (
        ("cannot be read: {reason}", "give a JSON file that you may read"),
        ("読み込めません: {reason}", "読み取り可能な JSON ファイルを指定してください"),
    ),
    "input_too_large": (
        ("the input is larger than {limit:,} bytes", "raise the limit with --max-bytes N"),
        ("入力が {limit:,} バイトを超えています", "--max-bytes N で上限を変更できます"),
    ),
    "too_many_tools": (
        ("{count} tools is more than the limit of {limit}", "raise the limit with --max-tools N"),
        (
            "ツールが {count} 個あり、上限の {limit} 個を超えています",
            "--max-tools N で変更できます",
        ),
    ),
    "invalid_json": (
        ("invalid JSON at line {line}, column {column}: {cause}", "fix it there and save again"),
        ("JSON が不正です ({line} 行 {column} 列): {cause}", "その箇所を直して保存してください"),
    ),
    "too_deep": (
        ("the JSON is nested more than {limit} levels deep", "flatten the deepest schema"),
        ("JSON の入れ子が {limit} 段を超えています", "最も深いスキーマを浅くしてください"),
    ),
    "paths_too_long": (
        ("the arguments' paths total over {limit:,} characters", "shorten the longest names"),
        ("引数のパスが合計 {limit:,} 文字を超えています", "長い引数名を短くしてください"),
    ),
    "unrecognized_shape": (
        (
            "this JSON holds no list of tools",
            'give an array, {{"tools": […]}}, a tools/list response, or an object with an array '
            "under entries, results, items or endpoints",
        ),
        (
            "この JSON にはツールの一覧がありません",
            '配列、{{"tools": […]}}、tools/list の応答、または entries、results、items、endpoints '
            "のいずれかに配列を持つオブジェクトを指定してください",
        ),
    ),
    "snake_case_keys": (
        (
            "some keys are in snake_case, which clients do not read:{listed}",
            "rename them; with the Python SDK, use model_dump(by_alias=True) or `forecall dump`",
        ),
        (
            "クライアントが読まない snake_case のキーがあります:{listed}",
            "Python SDK では model_dump(by_alias=True) か `forecall dump` を使ってください",
        ),
    ),
    "invalid_tool": (
        ("{path} has the wrong type (expected: {expected})", "correct that value"),
        ("{path} の型が違います (期待する型: {expected})", "その値を修正してください"),
    ),
}
# The phrases that fill those sentences: our own, those of Python's JSON parser, and the system's.
_PHRASE_FIELDS = ("cause", "reason", "expected")
_JAPANESE_PHRASES = {
    "the text ends too early": "テキストが途中で終わっています",
    "JSON has no comments": "JSON にコメントは書けません",
    "a Markdown fence is not JSON": "Markdown のコードフェンスは JSON ではありません",
    "JSON allows no comma before a closing bracket": "閉じ括弧の直前にカンマは置けません",
    **{
        f"JSON has no {word}": f"JSON では {word} を使えません"
        for word in ("NaN", "Infinity", "-Infinity")
    },
    "Expecting value": "値が必要です",
    "Expecting property name enclosed in double quotes": "二重引用符で囲んだキーが必要です",
    "Expecting ':' delimiter": "コロン (:) が必要です",
    "Expecting ',' delimiter": "カンマ (,) が必要です",
    "Extra data": "JSON の後に余分なデータがあります",
    "Unterminated string starting": "ここで始まる文字列が閉じられていません",
    "Invalid control character": "文字列に改行などの制御文字をそのまま書くことはできません",
    "Invalid \\escape": "エスケープが不正です",
    "Invalid \\uXXXX escape": "\\uXXXX エスケープが不正です",
    "it is not a regular file": "通常のファイルではありません",
    "Is a directory": "ディレクトリです",
    "Not a directory": "パスの途中がディレクトリではありません",
    "Permission denied": "権限がありません",
    "File name too long": "ファイル名が長すぎます",
    "Too many levels of symbolic links": "シンボリックリンクが循環しているか、深すぎます",
    "non-empty string": "空でない string",
}


class InputError(ForecallError):
    """`values` go into the `--json` error; `detail` only into the sentence."""

    def __init__(self, code: str, detail: dict[str, object] | None = None, **values: Any) -> None:
        self.code = code
        self.values = values
        self._fields = {**values, **(detail or {}), "listed": _listed(values.get("keys", []))}
        super().__init__(*self._worded("en"))

    def as_json(self) -> dict[str, object]:
        return {"error": {"code": self.code, **self.values}}

    def about(self, name: str, lang: str = "en") -> ForecallError:
        """The same error for a person, with the input's name in front."""
        sentence, hint = self._worded(lang)
        return ForecallError(f"{one_line(name)}: {sentence}", hint)

    def _worded(self, lang: str) -> tuple[str, str]:
        english, japanese = _WORDING[self.code]
        sentence, hint = japanese if lang == "ja" else english
        fields = _in_japanese(self._fields) if lang == "ja" else self._fields
        return sentence.format(**fields), hint.format()


def _in_japanese(fields: dict[str, Any]) -> dict[str, Any]:
    phrases = {key: fields[key] for key in _PHRASE_FIELDS if key in fields}
    return fields | {key: _JAPANESE_PHRASES.get(text, text) for key, text in phrases.items()}


def _listed(keys: list[dict[str, str]]) -> str:
    lines = [f"\n  {key['path']} → {key['expected']}" for key in keys[:MAX_KEYS_NAMED]]
    more = len(keys) - len(lines)
    return "".join(lines) + (f"\n  … +{more}" if more else "")
