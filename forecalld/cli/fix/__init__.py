"""`forecall fix`: rewrites descriptions, and measures the rewrite."""

import os
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from forecalld.cli.fix import view
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import scan as scan_options
from forecalld.cli.options.scan import progress
from forecalld.cli.output import print_error, print_json
from forecalld.connect.dump import encode
from forecalld.errors import ForecallError
from forecalld.files import save
from forecalld.fit.card import Evidence, scorecard
from forecalld.fit.known_failures import real_failures
from forecalld.fit.listing import Listing
from forecalld.fit.outputs import save_card
from forecalld.fit.worklist import Needs, as_markdown, list_needs
from forecalld.json_values import Json
from forecalld.lint.advice.advise import advise
from forecalld.lint.diff import diff
from forecalld.lint.report import assess
from forecalld.text import counted

if TYPE_CHECKING:
    from forecalld.fit.caller import Caller
    from forecalld.fit.evaluation import Comparison
    from forecalld.fit.model import Model
    from forecalld.fit.rewrite import Rewrite
    from forecalld.fit.tasks import Task

FIXED_FILE = "tools.fixed.json"
UNMEASURED_FILE = "tools.unmeasured.json"


def run_words(words: list[str]) -> int:
    parser = scan_options.make_parser("fix", "rewrite descriptions, and measure the rewrite")
    parser.add_argument("--field", metavar="SERVER", help="this server's name in the local KB")
    args = dump_options.parse(parser, words)
    fixed = args.out / FIXED_FILE
    if args.target and fixed.exists() and os.path.realpath(args.target) == os.path.realpath(fixed):
        raise ForecallError(f"{FIXED_FILE} would be written over its own input", "give --out DIR")
    model = scan_options.find_model(args)
    with scan_options.opened(args, "fix", calls=bool(args.eval and model)) as (listing, caller):
        fix = Fix(args, listing)
        if model and listing.tools:
            fix.rewrite(model, caller)
        fix.save_common()
    if args.json:
        print_json(fix.report)
    else:
        view.show(fix.report, wanted_eval=args.eval)
    scan_options.report_skipped(caller, as_json=args.json)
    if fix.failure:
        raise fix.failure
    return 0


class Fix:
    def __init__(self, args: Namespace, listing: Listing) -> None:
        self._args, self._before, self._after = args, listing, listing
        self._failures = _field_failures(listing, args.field)
        self.failure: BaseException | None = None
        self.report: Json = {
            "outcome": "worklist" if listing.tools else "no_tools",
            "before": _figures(listing),
            "files": [],
        }

    def rewrite(self, model: "Model", caller: "Caller | None") -> None:
        from forecalld.fit.model import ModelStopped
        from forecalld.fit.rewrite import Rewrite, readable_diff

        tasks = scan_options.choose_tasks(self._args, model, self._before, caller) if caller else []
        rewrite, comparison = Rewrite(self._before), None
        try:
            rewrite.run(model, self._needs(self._before), progress)
            if caller and rewrite.accepted:
                comparison = self._compare(model, caller, tasks, rewrite.listing)
        except ModelStopped as stop:
            self._note_stop(stop)
        except KeyboardInterrupt as interrupt:
            # The rewrites that were paid for are still saved.
            self.failure = interrupt
        if rewrite.unanswered and not (rewrite.accepted or rewrite.rejected):
            self.failure = self.failure or ForecallError(
                "the model rewrote nothing", "try another --model"
            )
        outcome = self._outcome(rewrite, comparison)
        if outcome == "rewritten":
            self._after = rewrite.listing
        elif outcome == "not_measured":
            self._set_aside(rewrite.listing)
        elif rewrite.accepted:
            self._save("rejected.diff", readable_diff(self._before, rewrite.listing).encode())
        self._save(FIXED_FILE, encode(self._after.document))
        self._save("fix.diff", readable_diff(self._before, self._after).encode())
        self.report |= {
            "outcome": outcome,
            "after": _figures(self._after),
            "rewritten": rewrite.accepted if outcome == "rewritten" else [],
            "rejected": [
                {"place": p, "reason": why} for p, why in rewrite.rejected + rewrite.unanswered
            ],
            "eval": comparison and asdict(comparison),
            "attemptsPlanned": len(tasks) * self._args.runs,
            "tokensSpent": model.spent,
        }

    def save_common(self) -> None:
        card = save_card(self._args.out, scorecard(self._after, Evidence()), progress)
        self.report["files"].append(str(card))
        needs = self._needs(self._after)
        self._save("worklist.md", as_markdown(needs).encode())
        self.report["toolsInWorklist"] = len(needs)

    def _set_aside(self, unmeasured: Listing) -> None:
        """The rewrite was paid for, but must not pass for one that the eval let through."""
        from forecalld.fit.rewrite import readable_diff

        self._save(UNMEASURED_FILE, encode(unmeasured.document))
        self._save("unmeasured.diff", readable_diff(self._before, unmeasured).encode())
        self.failure = self.failure or ForecallError(
            f"--eval could not measure the rewrite, so it is only in {UNMEASURED_FILE}",
            "see the lines above for why, and run again; or leave out --eval",
        )

    def _note_stop(self, stop: ForecallError) -> None:
        from forecalld.fit.model import BudgetSpent

        if isinstance(stop, BudgetSpent):
            print_error(stop)
        else:
            self.failure = stop

    def _outcome(self, rewrite: "Rewrite", comparison: "Comparison | None") -> str:
        if not rewrite.accepted:
            return "unchanged"
        if comparison and comparison.after.passed < comparison.before.passed:
            return "fewer_tasks_passed"
        changes = diff(self._before.for_lint(), rewrite.listing.for_lint())
        if changes["change"] < 0:
            return "lint_score_fell"
        return "not_measured" if self._args.eval and not comparison else "rewritten"

    def _compare(
        self, model: "Model", caller: "Caller", tasks: list["Task"], after: Listing
    ) -> "Comparison | None":
        from forecalld.fit import evaluation
        from forecalld.fit.attempt import Agent, Attempt
        from forecalld.fit.model import ModelStopped

        made: dict[str, list[Attempt]] = {"before": [], "after": []}
        agents = {
            side: Agent(model, caller, listing, self._args.max_turns)
            for side, listing in zip(made, (self._before, after), strict=True)
        }
        try:
            for side, attempt in evaluation.attempts(agents, tasks, self._args.runs, progress):
                made[side].append(attempt)
        except ModelStopped as stop:
            self._note_stop(stop)
        return evaluation.compare(made["before"], made["after"])

    def _needs(self, listing: Listing) -> dict[str, Needs]:
        return list_needs(listing, self._failures)

    def _save(self, name: str, content: bytes) -> None:
        save(self._args.out / name, content)
        self.report["files"].append(str(self._args.out / name))


def _field_failures(listing: Listing, wanted: str | None) -> dict[str, list[Json]]:
    server, failures = real_failures(listing, wanted)
    if failures:
        count = counted(sum(map(len, failures.values())), "real failure")
        progress(f"using {count} that the local KB has for `{server}`")
    elif wanted:
        progress(f"the local KB has no failure of these tools for `{wanted}`")
    return failures


def _figures(listing: Listing) -> Json | None:
    if not listing.tools:
        return None
    assessment = assess(listing.for_lint())
    return {
        "lintScore": scorecard(listing, Evidence())["aggregate"]["lintScore"],
        "scoreAvg": assessment.report["scoreAvg"],
        "tokens": sum(advise(assessment).tokens),
    }
