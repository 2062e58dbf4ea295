"""The calls that a hook's event tells of: its own, and any that its transcript has gained."""

from collections.abc import Callable

from forecalld.clients.events.codex_transcript import Names, end_of
from forecalld.clients.events.model import Call, Event
from forecalld.clients.events.wrap import without_hint
from forecalld.clients.project import project_of
from forecalld.clients.transcripts.model import UNIQUE_ID_CHARS
from forecalld.config_schema import Config
from forecalld.pipeline.ignoring import is_ignored
from forecalld.pipeline.recorder import RawCall
from forecalld.pipeline.transcripts import Transcripts
from forecalld.privacy import consent
from forecalld.recent import Recent
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import UNKNOWN_SERVER, Directory
from forecalld.sensor.shared_calls import SharedCall, SharedCalls
from forecalld.sensor.twins import Twins
from forecalld.storage import counters
from forecalld.storage.database import Sql

REMEMBERED_CALLS = 256
REMEMBERED_TRANSCRIPTS = 256
RECENT_SECONDS = 600


def is_ignored_place(event: Event, config: Config) -> bool:
    """Whether any folder that the client has open is ignored, or is a worktree of one that is."""
    if not config.ignore.projects:
        return False
    folders = (event.folder, *event.other_folders)
    places = {*folders, *map(project_of, folders)}
    return not all(consent.may_advise(config, place) for place in places)


class HookCalls:
    def __init__(self, db: Sql, digests: Digests) -> None:
        self._db, self._digest = db, digests.lasting
        self.directory, self._twins = Directory(db, digests), Twins(digests)
        self.shared = SharedCalls(digests)
        self._transcripts = Transcripts()
        self._true_names: Recent[tuple[str, str], Names] = Recent(REMEMBERED_CALLS)
        # For a transcript that was found with a past: where that past ends.
        self._pasts: Recent[str, int] = Recent(REMEMBERED_TRANSCRIPTS)

    def own(self, event: Event, nonce: str, config: Config, now: float) -> list[RawCall]:
        """The hook's nonce, which it keeps across its retries, stands in for a missing id."""
        if event.opens_conversation:
            self.directory.prepare(event, config.clients)
        if (call := event.call) is None:
            return []
        if names := self._true_names.pop((event.conversation, call.call_id)):
            call = call._replace(server=names.server, tool=names.tool, joined_name="")
        call_id = self._digest(event.conversation, call.call_id or nonce, event.name.lower())
        if event.connection:
            # Its conversation may be renamed between two tries of one event.
            call_id = self._id_in_wrap(call) or self._digest(event.connection.id, nonce)
        return self._wanted(event, call, call_id, config, now)

    def stored_id(self, raw: RawCall, shared: SharedCall) -> str:
        """Also finds a call that `wrap` brought to an earlier daemon, whose memory is gone."""
        in_wrap = "" if shared.came_twice else self._id_in_wrap(raw.call)
        return in_wrap if in_wrap and counters.has_id(self._db, in_wrap) else shared.id

    def _id_in_wrap(self, call: Call) -> str:
        return self._digest("wrap", call.call_id) if len(call.call_id) >= UNIQUE_ID_CHARS else ""

    def in_transcript(
        self,
        event: Event,
        config: Config,
        now: float,
        on_unknown: Callable[[int], None],
        come_back: Callable[[], None] | None = None,
    ) -> list[RawCall]:
        """Moves the bookmark during a pause too, or the paused calls would be recorded later.

        With `come_back`, only a little is read now. See `Transcripts.read`.
        """
        file = self._digest(event.transcript)
        start = position = counters.read_bookmark(self._db, file)
        if not position:
            self._pasts[file] = past = end_of(event.transcript)
            # What an unknown conversation holds when it opens is from before, or is another's.
            if event.opens_conversation and event.opened_by in ("resume", "fork"):
                start = past
        reading = self._transcripts.read(event.transcript, start, come_back)
        if reading.position != position:
            counters.write_bookmark(self._db, file, reading.position, now)
        if reading.unknown:
            on_unknown(reading.unknown)
        for names in reading.names:
            if names.call_id:
                self._true_names[event.conversation, names.call_id] = names
        in_past = start < (self._pasts.get(file) or 0)
        calls = []
        for number, call in enumerate(reading.calls):
            if _had_consent(call, event, config, now, in_past=in_past):
                place = call.call_id or f"{position}+{number}"
                call_id = self._digest(event.conversation, place, "transcript")
                calls += self._wanted(event, call, call_id, config, now)
        return calls

    def _wanted(
        self, event: Event, call: Call, call_id: str, config: Config, now: float
    ) -> list[RawCall]:
        """The call, unless what only the event shows makes it an ignored one."""
        if is_ignored_place(event, config):
            return []
        callee = self.directory.target(event, call, config.clients)
        first_id = self._twins.first_id(event, call, callee.tool, call_id)
        # Its server was inferred from the tool's name, which an ignored server may have too.
        is_named = call.server or (call.joined_name and callee.server != UNKNOWN_SERVER)
        is_guess = not is_named and first_id == call_id
        if is_guess and (config.ignore.servers or config.ignore.tools):
            return []
        # The callee's alias may be a stand-in for the one that the user wrote.
        if call.server and is_ignored(self._db, config, call.server, callee.identity, callee.tool):
            return []
        return [RawCall(first_id, min(call.made_at or now, now), callee, without_hint(call))]


def _had_consent(call: Call, event: Event, config: Config, now: float, *, in_past: bool) -> bool:
    """Where the time of consent cannot settle it, only the latest part of a past is taken."""
    is_present = not in_past or call.turn == event.turn
    if call.made_at is None:
        return is_present
    if not consent.stood_at(config, call.made_at):
        return False
    is_settled = consent.given_at(config) is not None
    return is_settled or is_present or now - call.made_at < RECENT_SECONDS
