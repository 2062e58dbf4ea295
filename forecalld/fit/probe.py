"""Calls each tool rightly and wrongly, and marks its answers. It needs no model."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from forecalld.connect.reply import Reply
from forecalld.failure.naming import is_named_in
from forecalld.fit import valid_calls
from forecalld.fit.axes import ERRORS, LEANNESS, Finding, Mark
from forecalld.fit.caller import Caller, ServerGone
from forecalld.fit.clues import Harvest
from forecalld.fit.conformance import misfit
from forecalld.fit.grading import failed, is_crash, mark_error, mark_result, quote, typed_value
from forecalld.fit.guesses import Guesses
from forecalld.fit.listing import parameters
from forecalld.fit.samples import Mistake, fitting_arguments, mistakes
from forecalld.fit.valid_calls import ASKS_A_PERSON, Call, never_reached
from forecalld.json_values import Json
from forecalld.privacy.excerpt import opening
from redaction import secret_values

ACCEPTED_SCORE = 2
GUESSES_PER_ROUND = 3
# After this many calls in a row that outlasted our waits, more would only prolong the limit.
RATE_LIMITED_CALLS = 3


@dataclass
class _Trial:
    """One tool, and the calls so far that were meant to succeed."""

    tool: Json
    guesses: Guesses
    known_good: list[Json]
    calls: list[Call] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.tool["name"])


def probe(
    caller: Caller,
    tools: list[Json],
    progress: Callable[[str], None],
    known_good: Mapping[str, list[Json]] | None = None,
) -> Iterator[Mark]:
    return _Probe(caller, tools, known_good or {}).run(progress)


class _Probe:
    def __init__(
        self, caller: Caller, tools: list[Json], known_good: Mapping[str, list[Json]]
    ) -> None:
        self._caller, self._harvest = caller, Harvest()
        self._tools = {tool["name"]: tool for tool in tools}
        self._given_secrets = secret_values(list(known_good.values()))
        self._rate_limited = 0
        trials = [
            _Trial(tool, Guesses(tool, self._harvest), known_good.get(name, []))
            for name, tool in self._tools.items()
            if name in caller.allowed
        ]
        # Tools that need no guess go first: their results hold the ids that the others need.
        self._waiting = deque(sorted(trials, key=_needs_guesses))

    @property
    def _secrets(self) -> list[str]:
        return [*self._caller.secrets, *self._given_secrets]

    def run(self, progress: Callable[[str], None]) -> Iterator[Mark]:
        total, number = len(self._waiting), 0
        why = "The server kept answering HTTP 429, so the probe stopped before this tool."
        while self._waiting and self._rate_limited < RATE_LIMITED_CALLS:
            trial = self._waiting.popleft()
            if not trial.calls:
                number += 1
                progress(f"probe [{number}/{total}] {trial.name}")
            try:
                yield from self._take_turn(trial)
            except ServerGone as gone:
                progress(f"the probe stops here: {gone}")
                message = f"The server did not come back, so the probe stopped at tool {number}."
                yield Mark(ERRORS, None, [Finding("server-gone", ERRORS, "error", message)])
                why = "The server was gone before this tool's turn."
                if not trial.calls:
                    self._waiting.appendleft(trial)
                break
        for trial in self._waiting:
            if trial.calls:
                yield from self._mark_valid(trial)
            else:
                yield never_reached(trial.name, why)

    def _take_turn(self, trial: _Trial) -> Iterator[Mark]:
        is_first_turn = not trial.calls
        if trial.known_good:
            for arguments in trial.known_good:
                self._try(trial, arguments)
        elif trial.name in self._caller.writers:
            self._try(trial, fitting_arguments(trial.tool, None))
        elif not self._guess(trial) and is_first_turn and self._waiting:
            # The tools still to come may give the value that this one needs.
            self._waiting.append(trial)
            return
        yield from self._mark_valid(trial)
        if trial.calls[-1].reply.kind != "refused":
            yield from self._mark_mistakes(trial)

    def _guess(self, trial: _Trial) -> bool:
        """Whether there is nothing more to try."""
        for _ in range(GUESSES_PER_ROUND):
            if not trial.calls:
                arguments: Json | None = trial.guesses.first()
            else:
                last = trial.calls[-1]
                # What a crash quotes are the server's own files and variables.
                error = "" if is_crash(last.reply) else opening(last.reply.text)
                arguments = trial.guesses.after(last.arguments, error)
            if arguments is None:
                break
            if valid_calls.is_final(self._try(trial, arguments)):
                return True
        return False

    def _try(self, trial: _Trial, arguments: Json) -> Reply:
        reply = self._call(trial.name, arguments)
        trial.calls.append(Call(arguments, reply))
        if not failed(reply):
            self._harvest.add(trial.name, typed_value(reply), reply.text)
        return reply

    def _call(self, name: str, arguments: Json) -> Reply:
        reply = self._caller.call(name, arguments)
        self._rate_limited = self._rate_limited + 1 if reply.status == 429 else 0
        return reply

    def _mark_valid(self, trial: _Trial) -> Iterator[Mark]:
        has_worked = any(not failed(call.reply) for call in trial.calls)
        for call in trial.calls:
            if not failed(call.reply):
                yield mark_result(call.reply, trial.name)
                faults = valid_calls.result_faults(trial.tool, call, self._caller.keys)
                yield Mark(LEANNESS, None, list(faults))
            elif trial.known_good or call is trial.calls[-1]:
                yield from self._mark_failure(trial, call, has_worked)
            elif is_crash(call.reply) and is_crash(trial.calls[-1].reply):
                # The last call's verdict stands for all.
                continue
            elif is_crash(call.reply) and trial.guesses.are_sure(call.arguments):
                yield from self._mark_failure(trial, call, has_worked)
            else:
                yield from self._mark_wrong_guess(trial, call)

    def _mark_failure(self, trial: _Trial, call: Call, has_worked: bool) -> Iterator[Mark]:
        """Blames the tool, or says why it was never reached."""
        if why := self._excuse(trial, call):
            yield from self._mark_wrong_guess(trial, call)
            if not has_worked:
                yield never_reached(trial.name, why)
            return
        mark = valid_calls.mark_failure(trial.name, call, self._secrets)
        if call.reply.kind == "no_answer":
            yield mark
            return
        is_vouched_for = trial.guesses.are_sure(call.arguments) and call.reply.kind == "error"
        is_sure = bool(trial.known_good) or is_vouched_for
        verdict = valid_calls.broken(trial.name, call, self._secrets, is_sure=is_sure)
        # The verdict quotes the error already.
        others = [found for found in mark.findings if found.rule != "error-unclear"]
        yield replace(mark, findings=[verdict, *others])

    def _excuse(self, trial: _Trial, call: Call) -> str:
        """Why the failure may be no fault of the tool, or ""."""
        reply, text = call.reply, opening(call.reply.text)
        said = quote(reply, self._secrets)
        if reply.kind == "refused":
            return f"The call did not get to the tool: {reply.text}."
        if reply == ASKS_A_PERSON:
            return "It asks for a person's input."
        if trial.known_good or reply.kind == "no_answer":
            return ""
        if misfit(call.arguments, trial.tool.get("inputSchema", {})):
            return f"No arguments that fit its schema could be made. It said {said}"
        if is_crash(reply):
            return ""
        if any(
            is_named_in(name, text)
            for name in self._tools
            if name != trial.name and not name.isalpha()
        ):
            return f"It needs another tool's work first: {said}"
        is_guess = not trial.guesses.are_sure(call.arguments)
        if (is_guess and call.seems_our_fault) or trial.guesses.asked_for(call.arguments, text):
            return f"It refused our guesses: {said}"
        return ""

    def _mark_wrong_guess(self, trial: _Trial, call: Call) -> Iterator[Mark]:
        """The error was to be expected, so only a crash or a leak in it counts."""
        if call.reply.kind in ("result", "error"):
            mark = valid_calls.mark_failure(trial.name, call, self._secrets)
            if is_crash(call.reply) or any("leaks" in found.rule for found in mark.findings):
                yield mark

    def _mark_mistakes(self, trial: _Trial) -> Iterator[Mark]:
        valid = next((call for call in trial.calls if not failed(call.reply)), trial.calls[-1])
        # A wrong call to a tool that writes never names a real record.
        is_writer = trial.name in self._caller.writers
        fitting = fitting_arguments(trial.tool, None) if is_writer else valid.arguments
        is_excused = failed(valid.reply) and bool(self._excuse(trial, valid))
        for mistake in mistakes(trial.tool, fitting):
            reply = self._call(trial.name, mistake.arguments)
            # The same answer as to a wrong guess shows nothing of how the mistake is handled.
            if reply.kind != "refused" and not (is_excused and reply == valid.reply):
                yield _mark_mistake(trial.name, mistake, reply, valid.reply, self._secrets)


def _needs_guesses(trial: _Trial) -> bool:
    return not trial.known_good and any(each.required for each in parameters(trial.tool))


def _mark_mistake(
    tool: str, mistake: Mistake, reply: Reply, fitting_reply: Reply, secrets: list[str]
) -> Mark:
    mark = mark_error(
        reply, tool, [mistake.argument], mistake.occasion, secrets, sent=mistake.arguments
    )
    # Text that newly names the argument and what it should be is a complaint, however worded.
    clear = not any(found.rule == "error-unclear" for found in mark.findings)
    if failed(reply) or (clear and len(reply.text) < 300 and reply.text != fitting_reply.text):
        return mark
    message = f"When {mistake.occasion}, the call succeeds, so the agent never learns of it."
    found = Finding("mistake-accepted", ERRORS, "warning", message, tool, mistake.argument)
    return Mark(ERRORS, ACCEPTED_SCORE, [found])
