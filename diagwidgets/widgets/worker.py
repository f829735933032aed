"""Work that the browser asks for runs on a thread, and the latest request wins."""

import threading
from collections.abc import Callable
from time import monotonic

from diagwidgets.progress import Cancelled, listening

_GRACE = 0.15  # seconds before work shows as busy, and between progress reports
Job = Callable[[int], None]


class Worker:
    """A job gets a ticket. It is abandoned at its next step once that ticket is not current."""

    def __init__(self, on_progress: Callable[[int, str, float], None]) -> None:
        self.ticket = 0
        self._on_progress = on_progress
        self._lock = threading.Lock()
        self._next: tuple[int, Job, bool] | None = None
        self._thread: threading.Thread | None = None

    def cancel(self) -> int:
        """Abandon whatever is running or waiting; return a new ticket."""
        with self._lock:
            self.ticket, self._next = self.ticket + 1, None
            return self.ticket

    def submit(self, job: Job, quiet: bool = False) -> None:
        """Run ``job(ticket)`` in place of any earlier one. A quiet job gives way to any other."""
        with self._lock:
            if quiet and self._next is not None:
                return
            self.ticket += not quiet
            self._next = self.ticket, job, quiet
            if not quiet:
                timer = threading.Timer(_GRACE, self._on_progress, (self.ticket, "Working", 0.0))
                timer.daemon = True
                timer.start()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="diagwidgets", daemon=True)
                self._thread.start()

    def wait(self) -> None:
        """Return once there is nothing left to do."""
        while (thread := self._thread) is not None:
            thread.join()

    def _run(self) -> None:
        while True:
            with self._lock:
                task, self._next = self._next, None
                if task is None:
                    self._thread = None
                    return
            self._work(*task)

    def _work(self, ticket: int, job: Job, quiet: bool) -> None:
        reported = monotonic()

        def listen(label: str, fraction: float) -> None:
            nonlocal reported
            if ticket != self.ticket:
                raise Cancelled
            if not quiet and monotonic() - reported > _GRACE:
                reported = monotonic()
                self._on_progress(ticket, label, fraction)

        try:
            with listening(listen):
                job(ticket)
        except Cancelled:
            pass
