"""`forecall scan`: scores a server on five axes."""

from argparse import Namespace
from typing import TYPE_CHECKING

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import scan as scan_options
from forecalld.cli.options.scan import progress
from forecalld.cli.output import print_error, print_json, say
from forecalld.cli.scan import view
from forecalld.errors import ForecallError
from forecalld.fit.card import Evidence, scorecard
from forecalld.fit.listing import Listing
from forecalld.fit.outputs import Traces, save_card
from forecalld.lint.report import lint

if TYPE_CHECKING:
    from forecalld.fit.attempt import Attempt
    from forecalld.fit.caller import Caller
    from forecalld.fit.model import Model


def run_words(words: list[str]) -> int:
    parser = scan_options.make_parser("scan", "score a live server on five axes")
    parser.add_argument("--probe", action="store_true", help="call tools wrongly; needs no model")
    args = dump_options.parse(parser, words)
    model = scan_options.find_model(args) if args.eval else None
    if args.eval and not model:
        raise ForecallError(
            "--eval needs a model, and ANTHROPIC_API_KEY is not set",
            "set it in the environment or in .env; --probe needs no key",
        )
    with scan_options.opened(args, "scan", calls=args.probe or args.eval) as (listing, caller):
        scan = Scan(args, listing, caller, model)
        try:
            scan.measure()
        finally:
            # Whatever stops it, what was measured until then is kept.
            scan.report()
    return 0


class Scan:
    def __init__(
        self, args: Namespace, listing: Listing, caller: "Caller | None", model: "Model | None"
    ) -> None:
        self._args, self._listing, self._caller, self._model = args, listing, caller, model
        self._evidence = Evidence()
        self._attempts: list[Attempt] = []
        self._planned = 0
        self._traces = Traces(args.out, progress)

    def measure(self) -> None:
        if self._caller and self._args.probe:
            from forecalld.fit.probe import probe

            self._evidence.probe.extend(probe(self._caller, self._listing.tools, progress))
        if self._caller and self._model:
            from forecalld.fit.model import BudgetSpent

            try:
                self._evaluate(self._model, self._caller)
            except BudgetSpent as spent:
                if not self._attempts:
                    raise
                print_error(spent)

    def report(self) -> None:
        args, listing = self._args, self._listing
        card = scorecard(listing, self._evidence)
        written = [save_card(args.out, card, progress), *self._traces.finish()]
        if args.json:
            print_json(card)
        else:
            average = lint(listing.for_lint())["scoreAvg"]
            view.show_card(card, average, args, all_failed=self._evidence.all_failed)
            if self._model:
                view.show_eval(self._attempts, self._planned, self._model)
            say(f"Wrote {' and '.join(map(paths.shown, written))}")
        scan_options.report_skipped(self._caller, as_json=args.json)

    def _evaluate(self, model: "Model", caller: "Caller") -> None:
        from forecalld.fit import evaluation, judging
        from forecalld.fit.attempt import Agent
        from forecalld.fit.model import ModelFailed

        tasks = scan_options.choose_tasks(self._args, model, self._listing, caller)
        self._planned = len(tasks) * self._args.runs
        agent = Agent(model, caller, self._listing, self._args.max_turns)
        for _, attempt in evaluation.attempts({"eval": agent}, tasks, self._args.runs, progress):
            self._attempts.append(attempt)
            self._evidence.runs[attempt.run] += judging.marks(
                attempt, self._listing.tools, caller.secrets
            )
            # Saved before the judge is asked too, so that not even SIGKILL loses it.
            self._save_traces(caller.secrets)
            if attempt.ending == "refused":
                continue
            self._evidence.passes.append(attempt.passed)
            try:
                attempt.verdict = judging.judge(model, attempt)
            except ModelFailed as failure:
                progress(f"{attempt.task.task_id}: no verdict, since {failure}")
            else:
                self._evidence.verdicts[attempt.run].append(attempt.verdict)
                self._save_traces(caller.secrets)
        if tasks and not self._attempts:
            raise ForecallError("the model finished no attempt", "see the lines above")

    def _save_traces(self, secrets: list[str]) -> None:
        from forecalld.fit.judging import trace_line

        self._traces.put(len(self._attempts), trace_line(self._attempts[-1], secrets))
