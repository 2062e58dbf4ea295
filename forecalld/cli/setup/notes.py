"""What setup tells the user around its changes."""

import os
import re
import shlex

from forecalld import paths
from forecalld.cli.layout import fields
from forecalld.cli.output import say, say_lines, say_verbatim, warn
from forecalld.cli.setup.questions import KEYS_PAGE, SEND_CHOICES
from forecalld.clients.locations import has_openclaw
from forecalld.clients.servers import KbAccess
from forecalld.net import addresses
from forecalld.setup import instructions, launcher
from forecalld.setup.choices import Options
from forecalld.setup.install import Consent
from forecalld.setup.parts import ClientSurvey, survey
from forecalld.setup.plan import ClientPlan
from forecalld.setup.program import forecall_command
from forecalld.setup.quirks import syntax_problems
from forecalld.terminal import paint

_AGENT_KEY = re.compile(r"fc_agent_[A-Za-z0-9]{32}")
_MEANINGS = {
    "History": "The MCP calls in your past conversations are read, and their failures are kept, "
    "redacted. None of that is ever sent.",
    "Values": "A short value that causes or fixes a failure is kept, so that advice can name it. "
    "It stays on this machine, and `forecall setup --no-values` deletes them all.",
    "Guard": "A call with a proven slip is repaired, and one that is sure to fail is refused once. "
    "It never grants a permission. `forecall failures show ID` lists what it did.",
    "Wrap": "A wrapped server runs its own command through `forecall wrap`, and still starts if "
    "Forecall is deleted. `--dry-run` shows the lines, and `--no-wrap` gives them back.",
    "Look-ups": "Claude Code may send an error to the KB with kb_lookup, without asking you.",
}


def say_found(chosen: list[ClientSurvey], names: list[str] | None, left_out: list[str]) -> None:
    if chosen:
        titles = ", ".join(dict.fromkeys(one.location.client.title for one in chosen))
        say(f"Clients{'' if names else ' found'}: {titles}")
    elif not names:
        say("No AI client was found.")
    for name in left_out:
        say(f"You took {name} out, so it is left alone; `--client {name}` brings it back.")


def say_how_to_choose(url: str) -> None:
    say("The Failure KB is not set up, as there is no key. Run one of:")
    say("  forecall setup --recommended              no account, and nothing is sent")
    say("  forecall setup --local --sensor --hook    that, without history and values")
    if url:
        say(f"  forecall setup --url {shlex.quote(url)} --key KEY    with a key from your team")
    else:
        say("  forecall setup --key KEY                  the hosted KB")
        say(f"Its keys are at {KEYS_PAGE}")


def say_if_odd_key(access: KbAccess | None, options: Options) -> None:
    if access and options.key and not _AGENT_KEY.fullmatch(options.key):
        warn("that does not look like an agent key (fc_agent_ and 32 letters or digits)")


def say_what_is_sent(access: KbAccess | None, send: str) -> None:
    say()
    if access is None:
        folder = paths.shown(paths.state_folder())
        say(f"The sensor keeps redacted failures in {folder}. Nothing leaves this machine.")
        return
    origin = addresses.origin(access.url)
    is_hosted = origin == addresses.origin(addresses.HOSTED_MCP_URL)
    say(f"For each MCP call, the sensor will send to {origin}/sensor:")
    say("  - the names of the client, server and tool, and whether the call failed")
    say("  - the names, types and lengths of the arguments")
    if send == "shapes":
        say(f"  - {SEND_CHOICES[send]}, and so never the values of arguments")
    else:
        say(f"  - {SEND_CHOICES[send]}, cut to 2,000 characters")
        say(
            "The values of arguments are not sent as such. Where an error repeats one, a short "
            "value stays in its text, and a longer one is replaced by the argument's name."
        )
    if send == "results":
        say("The text of a success may hold anything that the tool read, values included.")
    if not is_hosted:
        say(
            "A team's server never gets the text of a success. It also gets each call's time, "
            "duration and size, the server's package or host, a digest of each failure's cause, "
            "the argument that brought it on, learned fixes and, unless with `shapes`, notes."
        )
    say("`--send results|failures|shapes` changes that, and `forecall log` shows what goes.")


def say_options(options: Options, plans: list[ClientPlan], consent: Consent) -> None:
    wraps = any(plan.parts.wrap for plan in plans)
    chosen = {
        "History": options.history,
        "Values": options.values,
        "Guard": options.guard,
        "Wrap": options.wrap and wraps,
        "Look-ups": options.allow_lookup and not consent.local,
    }
    if meanings := [(f"{name}:", _MEANINGS[name]) for name, is_on in chosen.items() if is_on]:
        say()
        say_lines(fields(meanings))
    if options.wrap and not wraps:
        say("There is nothing to wrap: only VS Code and Claude Desktop lack hooks.")
    elif options.wrap and not consent.sensor:
        warn("wrapped servers record nothing until you run `forecall setup --sensor`")
    if consent.sensor and plans and not wraps and not any(plan.parts.sensor for plan in plans):
        titles = ", ".join(dict.fromkeys(plan.location.client.title for plan in plans))
        warn(
            f"nothing will be recorded from {titles}: no hook can be installed there; "
            "`forecall setup --wrap` needs none"
        )


def say_client_notes(
    done: list[ClientPlan], names: list[str] | None, access: KbAccess | None, *, local: bool
) -> None:
    say()
    for plan in done:
        for problem in syntax_problems(plan.location):
            warn(f"{problem}; {problem.hint}")
        if plan.changes:
            _say_notes_of(plan)
    wants_openclaw = "openclaw" in names if names else has_openclaw()
    if wants_openclaw:
        say("OpenClaw: add the server yourself with")
        say_verbatim(f"  {_openclaw_line(access, local=local)}")


def show_sample() -> None:
    """Through the command that clients run, and the daemon behind it."""
    secret = "sk-" + os.urandom(16).hex()
    error = f"401 Unauthorized: key {secret} of ann@example.com cannot read /home/ann/plans.txt"
    command = launcher.hook_command(sensor=True, hint=False)
    result = launcher.run_sample(command, error, {"path": "/home/ann/plans.txt"})
    say()
    say("A sample failure went through the hook and the daemon. It was not kept, counted or sent.")
    say_lines(fields([("before:", error), ("after:", result["text"])], indent=2))
    if not result["recording"]:
        say("The sensor is paused; `forecall resume` starts it again.")


def say_next_steps(done: list[ClientPlan], *, named: bool, sensor: bool, local: bool) -> None:
    say()
    changed = dict.fromkeys(plan.location.client.title for plan in done if plan.changes)
    if changed:
        say(f"Restart {', '.join(changed)} to load the changes.")
    elif not done and not named:
        say(
            "Once a client is installed, run `forecall setup` again, or name it with --client NAME."
        )
        if not local:
            say("Give the key again then: it is stored only in a client's own config.")
    steps = {}
    if sensor:
        steps["See which tool calls failed"] = "failures"
    else:
        steps["Start learning from failures"] = "setup --sensor"
    if sensor and any(map(_has_unseen_servers, done)):
        steps["Record clients that have no hooks"] = "setup --wrap"
    if any(plan.location.client.lookup_rule and not plan.parts.allow_lookup for plan in done):
        steps["Allow kb_lookup without a prompt"] = "setup --allow-lookup"
    steps["Score your server's tools as you edit"] = "watch add tools.json"
    steps["Check that everything works"] = "doctor"
    for purpose, words in steps.items():
        say(f"{purpose + ':':<40}", paint("cyan", f"forecall {words}"))


def _has_unseen_servers(plan: ClientPlan) -> bool:
    servers = survey(plan.location).servers if plan.location.client.needs_wrap else ()
    return any(server.awaits_wrapping for server in servers)


def _say_notes_of(plan: ClientPlan) -> None:
    location, parts = plan.location, plan.parts
    client = location.client
    new_hooks = any(change.file == location.hooks for change in plan.changes)
    if client.hook_note and new_hooks and parts.has_hooks:
        say(f"{client.title}: {client.hook_note}")
    if client.note:
        say(f"{client.title}: {client.note}")
    if client.instructions_limit and location.instructions and parts.kb and not parts.instructions:
        say(
            f"{client.title}: our instructions were left out, as they would take "
            f"{paths.shown(location.instructions)} past its limit of "
            f"{client.instructions_limit:,} characters. Shorten it, and run setup again."
        )
    if client.paste_into and parts.kb:
        say(f"{client.title} has no file of instructions. Paste this into {client.paste_into}:")
        block = instructions.SHORT_BLOCK if parts.advice_comes else instructions.BLOCK
        say_lines(["", *block, ""])


def _openclaw_line(access: KbAccess | None, *, local: bool) -> str:
    if local:
        program, *words = forecall_command()
        how = ["--command", program, *(f"--arg={word}" for word in (*words, "mcp", "--local"))]
    else:
        how = ["--url", access.url if access else addresses.HOSTED_MCP_URL]
        how += ["--transport", "streamable-http", "--header", "Authorization=Bearer YOUR_KEY"]
    return shlex.join(["openclaw", "mcp", "add", "forecall", *how])
