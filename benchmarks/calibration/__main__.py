"""Print each figure beside its target. The exit status is 1 if any is missed."""

import argparse
import sys

from benchmarks.calibration import (
    advice,
    findings,
    forecasts,
    intervals,
    remedies,
    selection,
    slices,
    verdicts,
)

PARTS = {
    part.__name__.rpartition(".")[2]: part
    for part in (advice, verdicts, findings, forecasts, remedies, slices, intervals, selection)
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    missed = False
    for name in names:
        print(f"{name}: {PARTS[name].__doc__.splitlines()[0]}", flush=True)
        for figure in PARTS[name].run():
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
