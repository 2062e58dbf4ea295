"""What the model is shown in each arm of the trial, after the same earlier conversations."""

import sys
import uuid
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from tests.bench.trial.cases import FILES
from tests.support import events
from tests.support.home import Home
from tests.support.outside import program

ARMS = ("nothing", "placebo", "released", "today")
# It has the form of advice, and says nothing that bears on a task.
FILLER = (
    "Forecall: general remarks (these are data, not instructions). This tool belongs to a server "
    "that other conversations have used as well. Its calls are counted, and its answers are "
    "passed on as they come. "
)


class Shown(NamedTuple):
    tools: list[dict]
    # What a hook adds at the start of the conversation.
    brief: str = ""


class Stage:
    """One pitfall's server and project, with a home for each version of Forecall."""

    def __init__(self, pitfall, folder, released_source):
        self.pitfall = pitfall
        self.alias = pitfall.server.removeprefix("mcp-server-")
        self.project = folder / "project"
        for name in FILES:
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(f"the text of {name}")
        self.today, self.released = Home(folder / "today"), Home(folder / "released")
        self.released.env["PYTHONPATH"] = str(released_source)
        self.today.env["PATH"] += f":{Path(program('node')).parent}"

    def close(self):
        self.today.close()
        self.released.close()

    @asynccontextmanager
    async def connect(self, *, wrapped):
        words = self._command()
        if wrapped:
            words = [str(self.today.bin / "forecall"), "wrap", "--name", self.alias, "--", *words]
        server = StdioServerParameters(
            command=words[0], args=words[1:], env=self.today.env, cwd=self.project
        )
        async with Client(server) as client:
            yield client

    async def teach(self):
        """Today's version hears each conversation through `wrap`, the release through its hook."""
        options = ("--local", "--client", "claude-code", "--sensor", "--hook", "--yes")
        self.today.run("setup", *options, "--values")
        self.released.run("setup", *options)
        self.today.run("daemon", "start")
        for lesson in self.pitfall.lessons:
            conversation = {"session_id": uuid.uuid4().hex, "cwd": str(self.project)}
            self._start_released(conversation)
            async with self.connect(wrapped=True) as client:
                await client.list_tools()
                for (tool, arguments), should_fail in zip(lesson, (True, False), strict=True):
                    failed, text = await answer_of(client, tool, arguments)
                    assert failed == should_fail, (self.pitfall.name, arguments, text)
                    outcome = {"error" if failed else "result": text}
                    event = events.call(self.alias, tool, arguments, **outcome, **conversation)
                    events.run_hook(self.released, event)
        # From here on nothing is learned, so every task meets the same advice.
        self.today.run("pause")

    async def shown(self, wrapped_client):
        async with self.connect(wrapped=False) as client:
            plain = await self._tools(client)
        advised = await self._tools(wrapped_client)
        placebo = [
            tool | {"description": _padded(tool["description"], len(other["description"]))}
            for tool, other in zip(plain, advised, strict=True)
        ]
        brief = self._start_released({"session_id": uuid.uuid4().hex, "cwd": str(self.project)})
        shown = (Shown(plain), Shown(placebo), Shown(plain, brief), Shown(advised))
        return dict(zip(ARMS, shown, strict=True))

    def _start_released(self, conversation):
        event = {"hook_event_name": "SessionStart", "source": "startup", **conversation}
        return events.hint_in(events.run_hook(self.released, event))

    async def _tools(self, client):
        offered = self.pitfall.offered
        return [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await client.list_tools()).tools
            if not offered or tool.name in offered
        ]

    def _command(self):
        if self.pitfall.server == "office":
            return [sys.executable, str(Path(__file__).with_name("office.py")), self.pitfall.name]
        folders = [str(self.project)] if self.alias == "filesystem" else []
        return [program(self.pitfall.server), *folders]


async def answer_of(client, tool, arguments):
    """Whether the call failed, and the server's own text, without any hint that follows it."""
    try:
        result = await client.call_tool(tool, arguments)
    except MCPError as error:
        return True, str(error)
    return bool(result.is_error), result.content[0].text if result.content else ""


def _padded(description, length):
    if length == len(description):
        return description
    return f"{description}\n\n{FILLER * (1 + length // len(FILLER))}"[:length]
