"""`python -m tests.redaction.score` prints how the rules do on the held-out hard texts."""

from pathlib import Path
from random import Random

from redaction import redact
from tests.redaction.generate import fill, leaks, sections

HELD_OUT = Path(__file__).parent / "held_out.txt"


def score(file, seed=1):
    """For each measure, whether each text or phrase passed it."""
    rng = Random(seed)
    cleaned, kept, unchanged = [], [], []
    for kind, templates in sections(file).items():
        for template in templates:
            case = fill(rng, kind, template)
            output = redact(case["text"])
            kept += [phrase in output for phrase in case["kept"]]
            if kind == "clean":
                unchanged.append(output == case["text"])
            else:
                cleaned.append(not any(leaks(value, output) for value in case["gone"]))
    return {"hard texts cleaned": cleaned, "phrases kept": kept, "clean texts unchanged": unchanged}


if __name__ == "__main__":
    for measure, passed in score(HELD_OUT).items():
        print(f"{measure}: {sum(passed)} of {len(passed)}")
