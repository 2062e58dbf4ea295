"""Prints the table in redaction/randomness.py: `python -m tests.redaction.count_letters`."""

import math
import re
import string
import sysconfig
from collections import Counter
from itertools import pairwise
from pathlib import Path

SYMBOLS = string.ascii_lowercase + "_"


def main():
    words = Counter()
    for file in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if not {"test", "site-packages", "encodings"} & set(file.parts):
            found = re.findall("[A-Z]?[a-z]{2,}", file.read_text(errors="replace"))
            words.update({word.lower() for word in found})
    pairs = Counter()
    for word, files in words.items():
        for pair in pairwise(f"_{word}_"):
            pairs[pair] += math.sqrt(files)
    for first in SYMBOLS:
        total = sum(pairs[first, second] for second in SYMBOLS)
        bits = (-math.log2((pairs[first, second] + 1) / total) for second in SYMBOLS)
        row = " ".join(f"{min(12, round(cost)):x}" for cost in bits)
        print(f'    "{first}": "{row}",')


if __name__ == "__main__":
    main()
