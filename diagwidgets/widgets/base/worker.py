"""Work that the browser asks for: queued, cancellable, and run by whatever is injected."""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from time import monotonic

from diagwidgets.progress import Cancelled, listening

_GRACE = 0.15  # seconds before work shows as busy, and between progress reports
Job = Callable[[int], None]
Progress = tuple[str, float, bool]  # a label, the share that is done, and whether a cell waits


class Inline:
    """Runs work at once, in the caller's thread."""

    def start(self, work: Callable[[], None]) -> None:
        """Run it, now or soon."""
        work()

    def later(self, seconds: float, work: Callable[[], None]) -> None:
        """Run it after a delay, if that can be done without waiting here."""


class Threads(Inline):
    """Runs work on a new thread; inline where none can start, as in Pyodide.

    A thread gets its caller's context, without which ipykernel 7.0 lets it send nothing.
    """

    def start(self, work: Callable[[], None]) -> None:
        try:
            threading.Thread(None, copy_context().run, "diagwidgets", [work], daemon=True).start()
        except RuntimeError:
            work()

    def later(self, seconds: float, work: Callable[[], None]) -> None:
        timer = threading.Timer(seconds, copy_context().run, [work])
        timer.daemon = True
        with suppress(RuntimeError):
            timer.start()


@dataclass(eq=False)
class _Task:
    job: Job
    ticket: int
    quiet: bool  # it shows no progress
    worker: "Worker"
    in_cell: bool = False  # it holds up the main thread, which only an interrupt reaches


class Worker:
    """Runs jobs in order. Each gets a ticket, and stops at its next step once that is outdated."""

    def __init__(self, runner: Inline, on_progress: Callable[[Progress | None], None]) -> None:
        self.ticket = 0
        self._runner, self._on_progress = runner, on_progress
        self._lock = threading.RLock()
        self._tasks: deque[_Task] = deque()  # the first is the one that runs
        self._here: list[_Task] = []  # those that run in their callers' threads
        self._idle = threading.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        """Whether a job that has not been cancelled is running or waiting."""
        with self._lock:
            tasks = *self._tasks, *self._here
            return any(task.ticket == self.ticket and not task.quiet for task in tasks)

    def cancel(self) -> int:
        """Abandon whatever is running or waiting; return a new ticket."""
        with self._lock:
            self.ticket += 1
            self._on_progress(None)
            return self.ticket

    def submit(self, job: Job, *, supersede: bool = False, quiet: bool = False) -> None:
        """Run ``job(ticket)`` after the earlier jobs or, with ``supersede``, in their place."""
        with self._lock:
            self.ticket += supersede
            self._tasks.append(task := _Task(job, self.ticket, quiet, self))
            idle = self._idle.is_set()
            self._idle.clear()
        if not quiet:
            self._announce_soon(task)
        if idle:
            self._runner.start(self._drain)

    def run_here(self, job: Job) -> None:
        """Run it now in this thread, in place of all others, with the same progress and Cancel."""
        in_cell = threading.current_thread() is threading.main_thread()
        with self._lock:
            self._here.append(task := _Task(job, self.cancel(), False, self, in_cell))
        self._announce_soon(task)
        try:
            self._run(task)
        finally:
            with self._lock:
                self._here.remove(task)
                if not self.busy:
                    self._on_progress(None)

    def wait(self) -> None:
        """Return once there is nothing left to do."""
        self._idle.wait()

    def _drain(self) -> None:
        more = True
        while more:
            try:
                self._run(self._tasks[0])
            except BaseException:  # an interrupt, when inline: the jobs that wait go with it
                with self._lock:
                    self._tasks.clear()
                    self._idle.set()
                raise
            with self._lock:
                self._tasks.popleft()
                if not self.busy:
                    self._on_progress(None)
                if not (more := bool(self._tasks)):
                    self._idle.set()

    def _run(self, task: _Task) -> None:
        reported = monotonic()

        def listen(label: str, fraction: float) -> None:
            nonlocal reported
            with self._lock:
                if task.ticket != self.ticket:
                    raise Cancelled
                if not task.quiet and monotonic() - reported > _GRACE:
                    reported = monotonic()
                    self._on_progress((label, fraction, task.in_cell))

        if task.ticket == self.ticket:
            with suppress(Cancelled), listening(listen):
                task.job(task.ticket)

    def _announce_soon(self, task: _Task) -> None:
        unfinished = weakref.ref(task)  # the timer must keep no closed widget alive

        def announce() -> None:
            if (task := unfinished()) is not None:
                task.worker._announce(task)

        self._runner.later(_GRACE, announce)

    def _announce(self, task: _Task) -> None:
        """Show that a job is taking a while, even if it has reported no step yet."""
        with self._lock:
            if task.ticket == self.ticket and task in (*self._tasks, *self._here):
                self._on_progress(("Working", 0.0, task.in_cell))
