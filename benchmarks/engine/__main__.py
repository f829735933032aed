"""Time the public interface beside its peers on one thread, and check that the answers agree.

Our time runs from raw arrays to the answer: it includes building the Experiment, and nothing is
cached. Each time is the best of several runs, or one run of anything that takes seconds.
"""

import argparse
import math
import sys
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.engine import curves, scores, sweeps
from benchmarks.engine.contest import Contest, Peer, Work

ROWS: dict[str, Callable[[bool], Contest]] = {
    "ridge-small": curves.ridge_small,
    "ridge-large": curves.ridge_large,
    "degrees": sweeps.degrees,
    "logistic-small": curves.logistic_small,
    "logistic-large": curves.logistic_large,
    "logistic-path": sweeps.logistic_path,
    "sparse-path": sweeps.sparse_path,
    "network": sweeps.network,
    "threshold": scores.threshold,
    "slices": scores.slices,
}
LEAN_TARGET = 2  # times faster than the leanest loop
SECONDS = 2.0  # to spend on running one thing again


class Disagreement(Exception):
    """A peer's answer is not ours."""


def timed(work: Work) -> tuple[float, Any]:
    """The best time, and the answer."""
    times: list[float] = []
    while sum(times) < SECONDS and len(times) < 50:
        start = perf_counter()
        answer = work()
        times.append(perf_counter() - start)
    return min(times), answer


def checked_gap(peer: Peer, ours: Any, theirs: Any) -> float:
    """How far the peer's answer is from ours, if that is near enough."""
    gap = peer.gap(ours, theirs)
    if not gap <= peer.tolerance:
        raise Disagreement(f"{peer.name} differs by {gap:.1e}; the limit is {peer.tolerance:.0e}.")
    return gap


def check(contest: Contest) -> list[str]:
    """The gaps, with no clock."""
    ours = contest.ours()
    peers = [contest.usual, *contest.lean]
    return ["; ".join(f"{p.name} {checked_gap(p, ours, p.work()):.0e}" for p in peers)]


def time_ours(contest: Contest) -> list[str]:
    """Our time alone."""
    return [contest.title, _duration(timed(contest.ours)[0])]


def compare(contest: Contest) -> list[str]:
    """Our time, each peer's, and the ratios."""
    seconds, ours = timed(contest.ours)
    cells, gaps = [contest.title, _duration(seconds)], []
    for peers, target in (([contest.usual], contest.target), (contest.lean, LEAN_TARGET)):
        results = []
        for peer in peers:
            taken, theirs = timed(peer.work)
            results.append((taken, peer.name, checked_gap(peer, ours, theirs)))
        taken, name, gap = min(results)
        ratio = taken / seconds
        verdict = f"{'at least' if ratio >= target else 'SHORT of'} {target:,}×"
        cells += [f"{_duration(taken)} ({name})", f"{_figure(ratio)}× ({verdict})"]
        gaps.append(f"{gap:.0e}")
    return [*cells, "; ".join(gaps)]


def _figure(value: float) -> str:
    return f"{value:,.{max(1 - math.floor(math.log10(value)), 0)}f}"


def _duration(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(seconds * 1000)} ms"


def _print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments: list[str] | None = None) -> int:
    """Print a Markdown table. The status is 1 if any answers disagree."""
    parser = argparse.ArgumentParser("python -m benchmarks.engine", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="row", help=f"any of {', '.join(ROWS)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="only check agreement, on small sizes")
    mode.add_argument("--ours", action="store_true", help="time only our side")
    given = parser.parse_args(arguments)
    if unknown := [name for name in given.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if given.check:
        measure, header = check, ["Gap from our answer"]
    elif given.ours:
        measure, header = time_ours, ["Work", "Ours"]
    else:
        measure = compare
        header = ["Work", "Ours", "Usual call", "Ratio", "Lean loop", "Ratio", "Gaps in the answer"]
    _print_row(["Row", *header])
    _print_row(["---"] * (len(header) + 1))
    status = 0
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the gaps say how near they came
        for name in given.rows or ROWS:
            try:
                _print_row([name, *measure(ROWS[name](given.check))])
            except Disagreement as error:
                print(f"{name}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
