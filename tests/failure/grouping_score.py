"""Scores suspicion and grouping on a file of labelled errors: `python -m` this, with the file."""

import json
import sys
from itertools import combinations
from pathlib import Path

from forecalld.failure.fingerprint import template
from forecalld.failure.gist import gist_of, gist_print
from forecalld.failure.suspect import error_line
from redaction import redact, secret_values


def read(file):
    return [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]


def cause_template(text, arguments):
    return template(redact(text, secrets=secret_values(arguments))[:2000], arguments)


def cause_gist(text, arguments):
    return gist_of(redact(text, secrets=secret_values(arguments))[:2000], arguments).general


def pairs(rows):
    """Each pair of one tool's errors: whether the labels agree, and what each is grouped by."""
    made = [
        (row, *(key(row["text"], row["arguments"]) for key in (cause_template, cause_gist)))
        for row in rows
    ]
    found = []
    for (a, a_template, a_gist), (b, b_template, b_gist) in combinations(made, 2):
        if (a["server"], a["tool"]) == (b["server"], b["tool"]):
            has_one_gist = a_gist and gist_print(a_gist) == gist_print(b_gist)
            keys = (a_gist, a_gist) if has_one_gist else (a_template, b_template)
            found.append((a["cause"] == b["cause"], *keys))
    return found


def precision_and_recall(rows):
    verdicts = [(same, first == second) for same, first, second in pairs(rows)]
    right = verdicts.count((True, True))
    return right / sum(v[1] for v in verdicts), right / sum(v[0] for v in verdicts)


def unnoticed(rows):
    hidden = [row["text"] for row in rows if row["kind"] == "error_in_success"]
    return [text for text in hidden if error_line(text) is None], len(hidden)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("give a file of labelled errors; docs/learning.md has its format")
    labelled = read(sys.argv[1])
    for same, first, second in sorted(set(pairs(labelled))):
        if same != (first == second):
            print("split" if same else "merged", first, second, sep="\n  ")
    missed, total = unnoticed(labelled)
    print(*(f"missed {text[:200]!r}" for text in missed), sep="\n")
    print("precision {:.3f}, recall {:.3f}".format(*precision_and_recall(labelled)))
    print(f"suspected {total - len(missed)} of {total}")
