"""`daemon.intake`: the pipeline, entered with the socket's frames."""

from collections.abc import Callable

from forecalld.daemon.frames import Frame
from forecalld.outbox.sending import Sending
from forecalld.pipeline.hook_events import HookEvents, HookInput
from forecalld.settings import Settings
from forecalld.storage.database import Database

Answer = Callable[[], bytes | None]


class Intake:
    def __init__(
        self, db: Database, settings: Settings, sending: Sending, learning: object
    ) -> None:
        self._events = HookEvents(db, settings, sending)

    @property
    def recorded(self) -> int:
        return self._events.recorder.recorded

    @property
    def unsaved_drops(self) -> object:
        return self._events.unsaved_drops

    def take(self, frames: list[Frame]) -> list[bytes | None]:
        return self._events.take([HookInput(one.payload, one.flags, one.nonce) for one in frames])

    def save_drops(self) -> None:
        self._events.save_drops()
