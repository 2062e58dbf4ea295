"""Measures a server: the probe, the eval loop, and the files that hold what they found."""

from pathlib import Path
from typing import TYPE_CHECKING

from forecalld.errors import ForecallError
from forecalld.fit.card import Measurements, scorecard
from forecalld.fit.listing import Listing
from forecalld.fit.options import FitOptions, Listener
from forecalld.fit.outputs import Traces, save_card
from forecalld.json_values import Json

# What a model or a live server needs is imported where it is used, as a saved list needs neither.
if TYPE_CHECKING:
    from forecalld.fit.attempt import Attempt
    from forecalld.fit.caller import Caller
    from forecalld.fit.model import Model


class ServerScan:
    """Holds what has been measured so far, so that it can be saved whatever stops the scan."""

    def __init__(
        self,
        listing: Listing,
        caller: "Caller | None",
        model: "Model | None",
        options: FitOptions,
        listener: Listener,
    ) -> None:
        self.listing, self.caller, self.model = listing, caller, model
        self.evidence = Measurements()
        self.attempts: list[Attempt] = []
        self.attempts_planned = 0
        self._options, self._listener = options, listener
        self._traces = Traces(options.out, listener.progress)

    def run(self, *, with_probe: bool) -> None:
        if self.caller and with_probe:
            from forecalld.fit.probe import probe

            tools, known_good = self.listing.tools, self._options.known_good
            marks = probe(self.caller, tools, self._listener.progress, known_good)
            self.evidence.probe.extend(marks)
        if self.caller and self.model:
            from forecalld.fit.model import BudgetSpent

            try:
                self._evaluate(self.model, self.caller)
            except BudgetSpent as spent:
                if not self.attempts:
                    raise
                self._listener.on_error(spent)

    def save(self) -> tuple[Json, list[Path]]:
        """The scorecard, and the files that were written."""
        card = scorecard(self.listing, self.evidence, self._options.accepted)
        card_file = save_card(self._options.out, card, self._listener.progress)
        return card, [card_file, *self._traces.finish()]

    def _evaluate(self, model: "Model", caller: "Caller") -> None:
        from forecalld.fit import evaluation
        from forecalld.fit.attempt import Agent
        from forecalld.fit.task_choice import choose_tasks

        options, progress = self._options, self._listener.progress
        tasks = choose_tasks(model, self.listing, caller, options, progress)
        self.attempts_planned = len(tasks) * options.runs
        agent = Agent(model, caller, self.listing, options.max_turns)
        for _, attempt in evaluation.attempts({"eval": agent}, tasks, options.runs, progress):
            self._grade(attempt, model, caller.secrets)
        if tasks and not self.attempts:
            raise ForecallError("the model finished no attempt", "see the lines above")

    def _grade(self, attempt: "Attempt", model: "Model", secrets: list[str]) -> None:
        from forecalld.fit import judging
        from forecalld.fit.model import ModelFailed

        self.attempts.append(attempt)
        number = len(self.attempts)
        self.evidence.runs[attempt.run] += judging.marks(attempt, self.listing.tools, secrets)
        # Saved before the judge is asked too, so that not even SIGKILL loses it.
        self._traces.put(number, judging.trace_line(attempt, secrets))
        if attempt.ending == "refused":
            return
        self.evidence.passes.append(attempt.passed)
        try:
            attempt.verdict = judging.judge(model, attempt)
        except ModelFailed as failure:
            self._listener.progress(f"{attempt.task.task_id}: no verdict, since {failure}")
        else:
            self.evidence.verdicts[attempt.run].append(attempt.verdict)
            self._traces.put(number, judging.trace_line(attempt, secrets))
