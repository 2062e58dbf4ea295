"""Rewrites a list's descriptions, decides whether to accept the rewrite, and saves the files."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from forecalld.connect.dump import encode
from forecalld.errors import ForecallError
from forecalld.files import save
from forecalld.fit.card import Measurements, scorecard
from forecalld.fit.known_failures import real_failures
from forecalld.fit.listing import Listing
from forecalld.fit.options import FitOptions, Listener
from forecalld.fit.outputs import save_card
from forecalld.fit.worklist import Needs, as_markdown, list_needs
from forecalld.json_values import Json
from forecalld.lint.advice.advise import advise
from forecalld.lint.diff import diff
from forecalld.lint.report import assess
from forecalld.text import counted

# What a model needs is imported where it is used, as a worklist is written without one.
if TYPE_CHECKING:
    from forecalld.fit.caller import Caller
    from forecalld.fit.evaluation import Comparison
    from forecalld.fit.model import Model
    from forecalld.fit.tasks import Task

FIXED_FILE = "tools.fixed.json"
UNMEASURED_FILE = "tools.unmeasured.json"


def outcome_of(
    before: Listing, after: Listing, comparison: "Comparison | None", *, needs_eval: bool
) -> str:
    """The rule that accepts a rewrite: it is kept only if this gives "rewritten"."""
    if comparison and comparison.after.passed < comparison.before.passed:
        return "fewer_tasks_passed"
    if diff(before.for_lint(), after.for_lint())["change"] < 0:
        return "lint_score_fell"
    if needs_eval and not comparison:
        return "not_measured"
    return "rewritten"


class ListFix:
    def __init__(
        self, listing: Listing, kb_server: str | None, options: FitOptions, listener: Listener
    ) -> None:
        """`kb_server` is the server's name in the local KB, if the user gave one."""
        self._options, self._listener = options, listener
        self._before = self._after = listing
        self._failures = _known_failures(listing, kb_server, listener.progress)
        # To be raised once the files are saved and the report is shown.
        self.failure: BaseException | None = None
        self.report: Json = {
            "outcome": "worklist" if listing.tools else "no_tools",
            "before": _figures(listing),
            "files": [],
        }

    def rewrite(self, model: "Model", caller: "Caller | None") -> None:
        from forecalld.fit.model import ModelStopped
        from forecalld.fit.rewrite import Rewrite, readable_diff
        from forecalld.fit.task_choice import choose_tasks

        options, progress = self._options, self._listener.progress
        tasks = choose_tasks(model, self._before, caller, options, progress) if caller else []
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
        outcome = "unchanged"
        if rewrite.accepted:
            outcome = outcome_of(self._before, rewrite.listing, comparison, needs_eval=options.eval)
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
                {"place": place, "reason": why}
                for place, why in rewrite.rejected + rewrite.unanswered
            ],
            "eval": asdict(comparison) if comparison else None,
            "attemptsPlanned": len(tasks) * options.runs,
            "tokensSpent": model.spent,
        }

    def save_common(self) -> None:
        card = save_card(
            self._options.out,
            scorecard(self._after, Measurements(), self._options.accepted),
            self._listener.progress,
        )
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
            self._listener.on_error(stop)
        else:
            self.failure = stop

    def _compare(
        self, model: "Model", caller: "Caller", tasks: list["Task"], after: Listing
    ) -> "Comparison | None":
        from forecalld.fit import evaluation
        from forecalld.fit.attempt import Agent, Attempt
        from forecalld.fit.model import ModelStopped

        made: dict[str, list[Attempt]] = {"before": [], "after": []}
        options, progress = self._options, self._listener.progress
        agents = {
            "before": Agent(model, caller, self._before, options.max_turns),
            "after": Agent(model, caller, after, options.max_turns),
        }
        try:
            for side, attempt in evaluation.attempts(agents, tasks, options.runs, progress):
                made[side].append(attempt)
        except ModelStopped as stop:
            self._note_stop(stop)
        return evaluation.compare(made["before"], made["after"])

    def _needs(self, listing: Listing) -> dict[str, Needs]:
        return list_needs(listing, self._failures)

    def _save(self, name: str, content: bytes) -> None:
        save(self._options.out / name, content)
        self.report["files"].append(str(self._options.out / name))


def _known_failures(
    listing: Listing, wanted: str | None, progress: Callable[[str], None]
) -> dict[str, list[Json]]:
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
        "lintScore": scorecard(listing, Measurements())["aggregate"]["lintScore"],
        "scoreAvg": assessment.report["scoreAvg"],
        "tokens": sum(advise(assessment).tokens),
    }
