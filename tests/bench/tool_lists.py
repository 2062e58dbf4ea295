"""Seeded tool lists of a real server's proportions: 50 words and 4 arguments, 1.2 kB a tool."""

import json
import random
import string
from itertools import accumulate

_COMMON = "the a of to for when use returns list get with by from and if or limit page user id"


def tool_list(count, seed=0):
    chance = random.Random(seed)
    made_up = (
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(4000)
    )
    words = [*_COMMON.split(), *made_up]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence(length):
        return " ".join(chance.choices(words, cum_weights=zipf, k=length)).capitalize() + "."

    def argument():
        text = {"type": "string"}
        kinds = [text, text, {"type": "boolean"}, {"type": "array", "items": text}]
        kind = chance.choice([*kinds, {"anyOf": [text, {"type": "null"}]}])
        return {**kind, "description": sentence(chance.randint(2, 18))}

    def tool(number):
        properties = {name: argument() for name in chance.sample(words[20:], 4)}
        return {
            "name": f"{chance.choice(['get', 'list', 'create'])}_{words[20 + number]}",
            "description": " ".join(sentence(chance.randint(8, 25)) for _ in range(3)),
            "inputSchema": {
                "type": "object",
                "properties": properties,
                "required": [*properties][:2],
            },
            "annotations": {"readOnlyHint": True},
        }

    return json.dumps({"server": {}, "tools": list(map(tool, range(count)))}, indent=2)
