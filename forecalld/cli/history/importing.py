"""`forecall history import`, which `setup --history` runs too."""

from forecalld import config
from forecalld.cli.history import progress
from forecalld.cli.output import print_json, say, warn
from forecalld.history import wording
from forecalld.history.importing import Import
from forecalld.history.selection import EVERYTHING, Selection
from forecalld.text import counted

COUNTED = ("calls", "failed", "refused", "known", "ignored", "too_old")


def import_history(selection: Selection = EVERYTHING, *, as_json: bool = False) -> None:
    job = Import(selection, config.load())
    try:
        with progress.bar("Importing history", job.bytes_to_read) as advance:
            job.run(advance)
    except KeyboardInterrupt:
        kept = counted(job.outcomes["calls"], "call")
        warn(f"stopped, and kept {kept}; `forecall history import` goes on from there")
        raise
    job.losses["unknown_lines"] += job.outcomes["unreadable"]
    if as_json:
        read = {"transcripts": len(job.transcripts), "bytes_read": job.bytes_to_read}
        counts = {name: job.outcomes[name] for name in COUNTED}
        print_json({**counts, **read, "passed_over": dict(+job.losses)})
    else:
        say(" ".join(filter(None, _sentences(job, selection))))


def _sentences(job: Import, selection: Selection) -> list[str]:
    outcomes = job.outcomes
    if not job.transcripts:
        return [wording.nothing_found(selection), wording.passed_over(job.losses)]
    transcripts = counted(len(job.transcripts), "transcript")
    sentences = [f"There is no new MCP call in {transcripts}."]
    if outcomes["calls"]:
        calls = counted(outcomes["calls"], "MCP call")
        sentences = [
            f"Imported {calls} from {transcripts}, of which {outcomes['failed']:,} failed.",
            "What was learned from them stays on this machine.",
        ]
    reasons = {
        "known": "already recorded",
        "refused": "that never reached a server",
        "ignored": "ignored or made during a pause",
        "too_old": "older than the KB has room for",
    }
    if left_out := [f"{outcomes[key]:,} {why}" for key, why in reasons.items() if outcomes[key]]:
        sentences.append(f"Left out: {', '.join(left_out)}.")
    return [*sentences, wording.passed_over(job.losses)]
