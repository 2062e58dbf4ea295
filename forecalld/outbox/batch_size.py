"""How many events one request may carry, so that a slow server or line still answers in time."""

MAX_BATCH_EVENTS = 500
ANSWERS_TO_GROW = 10


class BatchSize:
    def __init__(self) -> None:
        self.events = MAX_BATCH_EVENTS
        self._answers = 0

    def note_timeout(self, events: int) -> None:
        self.events, self._answers = (events + 1) // 2, 0

    def note_answer(self) -> None:
        self._answers += 1
        if self._answers == ANSWERS_TO_GROW:
            self.events, self._answers = min(2 * self.events, MAX_BATCH_EVENTS), 0
