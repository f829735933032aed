"""Are verdicts right on clear planted problems, with no target_error?"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from benchmarks.calibration.figures import Figure
from benchmarks.calibration.planted import REPORTING, Families, Planted, problems

TRUTHS = ("high bias", "high variance", "both", "good fit")
EACH = 30  # problems of each truth, for regression and again for classification
DRAWS = 700


def clear_problems(families: Families, seed: int) -> Iterator[tuple[Planted, str]]:
    """The first few problems of each truth, as the oracle alone sees them.

    A problem is clear if it has one truth on three draws of its rows: luck is not the cause.
    """
    for classify in (False, True):
        taken: Counter[str] = Counter()
        draws = (islice(problems(families, seed, classify, c), DRAWS) for c in (False, True))
        for problem in chain(*draws):
            truth = problem.truth()
            wanted = truth is not None and taken[truth] < EACH
            if wanted and all(problem.redrawn(draw).truth() == truth for draw in (1, 2)):
                taken[truth] += 1
                yield problem, truth
            if taken.total() == EACH * len(TRUTHS):
                break


def is_wrong(truth: str, said: str) -> bool:
    """Whether a verdict asserts something false. One half of "both" is incomplete, not false."""
    half = truth == "both" and said in ("high bias", "high variance")
    return said not in (truth, "inconclusive") and not half


def run() -> Iterator[Figure]:
    pairs = [(truth, p.exp.diagnose().verdict) for p, truth in clear_problems(REPORTING, 2026)]
    n = len(pairs)
    yield Figure("clear problems", n, least=200, form="d")
    yield Figure("verdicts right", sum(t == s for t, s in pairs) / n, least=0.95)
    other = sum(s not in (t, "inconclusive") for t, s in pairs)
    yield Figure("confidently wrong: neither right nor inconclusive", other / n, most=0.01)
    false = sum(is_wrong(*pair) for pair in pairs)
    yield Figure("the same, not counting one half of 'both'", false / n)
    for truth in TRUTHS:
        said = [s for t, s in pairs if t == truth]
        yield Figure(f"right, of {len(said)} that are {truth}", said.count(truth) / len(said))
