"""`daemon.learning` and `daemon.advice`: the pipeline, entered with calls that were observed."""

import time
from collections.abc import Callable

from forecalld._compat.outlines import outlined
from forecalld.clients.events.model import Event
from forecalld.config_schema import Config, Sensor
from forecalld.daemon.kb_requests import KbRequests
from forecalld.failure.observation import Observation
from forecalld.json_values import Json
from forecalld.kb import learner
from forecalld.kb.attempts import OpenFailures
from forecalld.kb.store import uses
from forecalld.pipeline import tidying
from forecalld.pipeline.advisor import Advisor, Moment, Start
from forecalld.pipeline.recorder import MAX_AGENTS, Recorded
from forecalld.recent import Recent
from forecalld.storage.database import Database

# Stands in for a config that cannot be read.
STRICTEST = Config(sensor=Sensor(send="shapes"))


class Learning:
    def __init__(self, db: Database, config: Callable[[], Config | None]) -> None:
        self._db, self._config = db, config
        self._open: Recent[str, OpenFailures] = Recent(MAX_AGENTS)
        self.advisor = Advisor(db)

    def settings(self) -> Config:
        return self._config() or STRICTEST

    def record(self, observation: Observation) -> None:
        before = self._open.get(observation.conversation) or ()
        learned = learner.take(self._db, before, outlined(observation), self.settings())
        if observation.conversation:
            self._open[observation.conversation] = learned.open_failures
        self.see(observation)

    def see(self, observation: Observation) -> None:
        self.advisor.advise(self._moment(observation)._replace(can_tell=False))

    def advise(self, observation: Observation, *, recorded: bool) -> str:
        moment = self._moment(observation)
        return self.advisor.advise(moment._replace(recording=recorded, can_tell=observation.failed))

    def brief(self, conversation: str, project: str, *, again: bool = False) -> str:
        if (config := self._config()) is None:
            return ""
        start = Moment(
            time.time(), config, conversation, project, start=self.start(project, again)
        )._replace(recording=config.recording(time.time()))
        return self.advisor.advise(start)

    def tidy(self) -> None:
        if config := self._config():
            tidying.tidy(self._db, config, time.time())

    def requests(self) -> dict[str, Callable[[Json], object]]:
        return KbRequests(self._db, self._config).handlers()

    def _moment(self, call: Observation) -> Moment:
        calls = [Recorded(outlined(call))]
        return Moment(call.at, self.settings(), call.conversation, call.project, call.client, calls)

    def start(self, project: str, forgot: bool) -> Start:
        """No client is named, so the project's servers stand for the client's."""
        return Start([(use.server, "") for use in uses.in_project(self._db, project)], forgot)


class Advice:
    def __init__(self, learning: Learning) -> None:
        self._learning = learning

    def hint(
        self, event: Event, conversation: str, project: str, new: list[Observation], recorded: bool
    ) -> str:
        start = self._learning.start(project, event.opened_by in ("clear", "compact"))
        moment = Moment(
            time.time(),
            self._learning.settings(),
            conversation,
            project,
            event.client,
            [Recorded(outlined(call)) for call in new],
            recorded,
            can_tell=event.answer is not None,
            start=start if event.opens_conversation else None,
        )
        return self._learning.advisor.advise(moment)
