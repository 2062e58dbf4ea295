"""Fills the templates in cases/ with made-up values: `python generate.py [SEED]` prints JSON Lines.

In a template, ⟨x⟩ draws a value that must go, «x» must stay, ⏎ is a newline, ⇥ a tab, ␛ an
escape, ┄ five hyphens, and · is dropped (it keeps secret scanners off the files). A line
`## KIND` opens a section; texts of the kind `clean` must come out unchanged.
"""

import json
import re
import string
import sys
from base64 import b64encode, urlsafe_b64encode
from pathlib import Path
from random import Random
from urllib.parse import quote, unquote

CASES = Path(__file__).parent / "cases"
DRAWS = 4
LEAK_CHARS = 8
MARKS = str.maketrans({"⏎": "\n", "⇥": "\t", "␛": "\x1b", "┄": "-" * 5, "·": None})
ALPHABETS = {
    "B": string.ascii_letters + string.digits,
    "U": string.ascii_letters + string.digits + "-_",
    "S": string.ascii_letters + string.digits + "+/",
    "W": string.ascii_letters,
    "L": string.ascii_lowercase + string.digits,
    "C": string.ascii_uppercase + string.digits,
    "H": "0123456789abcdef",
    "X": "0123456789ABCDEF",
    "D": string.digits,
    "N": "123456789",
    "P": "!#$%&*+;=?@^~",
    "J": "山田佐藤鈴木高橋伊渡辺",
    "E": "éüñøçåžł",
}
SHAPES = {
    "uuid": "{H8}-{H4}-4{H3}-b{H3}-{H12}",
    "password": "{W3}{N1}{P1}{B7}",
    "plain": "{W6}{N2}{B6}",
    "ipv4": "172.{N2}.{N2}.1{N2}",
    "ipv6": "2001:db8:{N1}{H3}::{N1}{H3}",
    "port": "3{N4}",
}


def word(rng):
    return "".join(rng.choice("bdfklmnprstv") + rng.choice("aeiou") for _ in range(4))


def card(rng, opening, length):
    digits = opening + "".join(rng.choices(string.digits, k=length - len(opening) - 1))
    doubled = (int(digit) * (2 - n % 2) for n, digit in enumerate(reversed(digits)))
    return digits + str(-sum(sum(divmod(value, 10)) for value in doubled) % 10)


def jwt(rng):
    parts = (b'{"alg":"RS256"}', json.dumps({"sub": word(rng)}).encode(), rng.randbytes(64))
    return ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


MAKERS = {
    "word": word,
    "Word": lambda rng: word(rng).title(),
    "chosen": lambda rng: f"{word(rng).title()}{rng.randrange(10, 2030)}",
    "phrase": lambda rng: " ".join(word(rng) for _ in range(5)),
    "basic": lambda rng: b64encode(f"{word(rng)}:{word(rng)}1".encode()).decode(),
    "pem": lambda rng: "\n".join(b64encode(rng.randbytes(n)).decode() for n in (48, 48, 48, 10)),
    "jwt": jwt,
    "card": lambda rng: card(rng, "4", 16),
    "amex": lambda rng: re.sub(r"(.{4})(.{6})", r"\1 \2 ", card(rng, "37", 15), count=1),
}


def draw(rng, name):
    """A value as it is written, and its sensitive part, which leaves out a public prefix."""
    if name in MAKERS:
        return (MAKERS[name](rng),) * 2
    parts = re.split(r"\{([A-Z]\d+)\}", SHAPES.get(name, name))
    parts[1::2] = ["".join(rng.choices(ALPHABETS[p[0]], k=int(p[1:]))) for p in parts[1::2]]
    return "".join(parts), "".join(parts[1:-1])


def fill(rng, kind, template):
    gone = []

    def slot(match):
        name, _, encoding = match[1].partition("¦")
        written, sensitive = (quote(v, safe="") if encoding else v for v in draw(rng, name))
        gone.append(sensitive)
        return written

    template = template.translate(MARKS)
    text = re.sub("⟨(.+?)⟩", slot, re.sub("[«»]", "", template))
    return {"kind": kind, "text": text, "gone": gone, "kept": re.findall("«(.+?)»", template)}


def in_json(case):
    def escaped(values):
        return [json.dumps(value)[1:-1] for value in values]

    text = json.dumps({"status": 502, "body": case["text"]})
    return {**case, "text": text, "gone": escaped(case["gone"]), "kept": escaped(case["kept"])}


def sections(file):
    blocks = file.read_text(encoding="utf-8").removeprefix("## ").split("\n## ")
    return {kind: lines for kind, *lines in (block.strip("\n").split("\n") for block in blocks)}


def cases(seed, files=None):
    rng = Random(seed)
    for file in files or sorted(CASES.glob("*.txt")):
        templates = sections(file)
        formats = templates.pop("formats", [])
        for kind, lines in templates.items():
            for line in lines:
                if kind == "clean":
                    yield fill(rng, kind, line)
                    continue
                for _ in range(DRAWS * (3 if "⟨key" in line else 1)):
                    keyed = re.sub("⟨key", lambda _: f"⟨{rng.choice(formats)}", line)  # noqa: B023
                    yield fill(rng, kind, keyed)
                yield from (
                    in_json(fill(rng, kind, keyed)),
                    in_json(in_json(fill(rng, kind, keyed))),
                )


def leaks(value, output):
    """Whether the value, or any eight characters of it in a row, can still be read."""

    def decoded(text):
        text = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), unquote(text))
        return text.replace("\\", "")

    return any(
        needle[start : start + LEAK_CHARS] in haystack
        for needle, haystack in ((value, output), (decoded(value), decoded(output)))
        for start in range(max(1, len(needle) - LEAK_CHARS + 1))
    )


if __name__ == "__main__":
    for made in cases(int(sys.argv[1]) if sys.argv[1:] else 1):
        print(json.dumps(made))
