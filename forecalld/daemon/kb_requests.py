"""The requests by which commands and `forecall mcp` change the local KB."""

import time
from collections.abc import Callable, Collection

from forecalld.checked_json import Fields
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import banning, editing, notebook, tools
from forecalld.kb.cleaning import Intake, intake_for
from forecalld.kb.note import Note
from forecalld.kb.store import outgoing
from forecalld.pipeline import tidying
from forecalld.pipeline.repository_notes import RepositoryNotes
from forecalld.privacy import consent
from forecalld.storage.database import Database

MAX_FORGOTTEN = 1_000
PAUSED_NOTE = "The user has paused Forecall's advice. Go on without it."


class KbRequests:
    def __init__(self, db: Database, config: Callable[[], Config | None]) -> None:
        self._db, self._config = db, config

    def handlers(self) -> dict[str, Callable[[Json], object]]:
        return {
            "kb.tool": self._run_tool,
            "kb.add": lambda params: self._edit(editing.add, params),
            "kb.note": lambda params: self._edit(notebook.write, params),
            "kb.ban": lambda params: self._change_bans(banning.ban, params),
            "kb.unban": lambda params: self._change_bans(banning.unban, params),
            "kb.import": lambda params: self._edit(editing.take, params),
            "kb.forget": self._forget,
            "kb.forget_values": lambda _: tidying.forget_values(self._db),
        }

    def _edit(
        self, edit: Callable[[Database, Intake, Fields, float], object], given: Json
    ) -> object:
        return edit(self._db, intake_for(self._settings()), Fields(given, "params"), time.time())

    def _change_bans(
        self, change: Callable[[Database, list[str], Collection[Note], float], object], params: Json
    ) -> object:
        given = Fields(params, "params")
        ids = [str(name) for name in given.items("ids", banning.MAX_BANS)]
        return change(self._db, ids, self._repository_notes(given), time.time())

    def _repository_notes(self, given: Fields) -> tuple[Note, ...]:
        return RepositoryNotes().around(given.text("folder"), intake_for(self._settings()).rules)

    def _run_tool(self, params: Json) -> Json:
        given, config, now = Fields(params, "params"), self._settings(), time.time()
        if given.required("name") == "kb_lookup" and consent.is_advice_paused(config, now):
            return {"records": [], "note": PAUSED_NOTE}
        caller, notes = given.required("caller"), self._repository_notes(given)
        call = tools.KbCall(self._db, intake_for(config), caller, now, repository_notes=notes)
        answer = tools.run(call, given.required("name"), given.inner("arguments").values)
        if params["name"] == "kb_dispute" and not config.kb.local:
            outgoing.withdraw(self._db, answer["record_id"], "dispute")
        return answer

    def _forget(self, params: Json) -> Json:
        ids = [str(name) for name in Fields(params, "params").items("ids", MAX_FORGOTTEN)]
        tell_team = not (params.get("here") or self._settings().kb.local)
        forgotten = editing.forget(self._db, ids, tell_team=tell_team)
        self._db.scrub()
        return forgotten

    def _settings(self) -> Config:
        config = self._config()
        if config is None:
            raise ForecallError("config.toml cannot be used", "`forecall status` says why")
        return config
