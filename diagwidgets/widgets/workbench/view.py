"""What the Workbench shows, as a function of a snapshot and its options."""

from itertools import takewhile
from typing import Any

import pandas as pd

from diagwidgets.charts.results import chart_of
from diagwidgets.data.columns.kinds import KINDS
from diagwidgets.diagnostics.advice import try_remedies
from diagwidgets.diagnostics.findings.drift import drift
from diagwidgets.diagnostics.findings.finding import TITLES
from diagwidgets.diagnostics.findings.importance import importance
from diagwidgets.diagnostics.predictions import predictions
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.history import History, Step
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.html.render import render
from diagwidgets.models import menu
from diagwidgets.widgets.base.view import Memo, Options, View
from diagwidgets.widgets.workbench.upload import SHARES, UPLOAD_LIMIT

TABS = {
    "data": "Data",
    "curve": "Learning curve",
    "lambda": "Complexity",
    "threshold": "Threshold",
    "errors": "Errors",
    "remedies": "Remedies",
    "history": "History",
    "test": "Test",
}


def tabs_on_offer(snapshot: ExperimentSnapshot, options: Options) -> dict[str, str]:
    """The tabs that apply and are not hidden, with their labels."""
    absent = {
        "threshold": not snapshot.classes,
        "lambda": not snapshot.setup.model.knobs,
        "remedies": not options.answers,
    }
    return {
        name: label
        for name, label in TABS.items()
        if not absent.get(name) and options.policy.get(name) != "hidden"
    }


def open_tab(snapshot: ExperimentSnapshot, options: Options) -> str:
    """The chosen tab, or the first if that one is not on offer."""
    tabs = tabs_on_offer(snapshot, options)
    return options.tab if options.tab in tabs else next(iter(tabs), "data")


def stamp(snapshot: ExperimentSnapshot) -> str:
    """Tells a click on the remedies of this step from a click on an earlier list."""
    return f"{snapshot.history.current} of {len(snapshot.history.steps)}"


def workbench_view(snapshot: ExperimentSnapshot | None, options: Options, memo: Memo) -> View:
    """The row of tabs, above a sheet of markup or a widget that draws itself."""
    if snapshot is None:
        sheet = render("upload.first", options.upload, SHARES, UPLOAD_LIMIT)
        return View(["Upload a table to begin."], {"sheet": sheet})
    setup, policy, tab = snapshot.setup, options.policy, open_tab(snapshot, options)
    panels: dict[str, Any] = {
        "tabs": render("workbench.tabs", tabs_on_offer(snapshot, options), tab, policy)
    }
    summary, stills = snapshot.title, []
    if tab in options.widgets:
        panels[tab] = options.widgets[tab]
    elif tab == "data":
        models, facts = list(menu(snapshot.task).items()), _column_facts(setup, options)
        own = options.started is not None and "upload" not in policy
        again = render("upload.again", options.upload, SHARES, UPLOAD_LIMIT) if own else ""
        kinds = KINDS if own and "kind" not in policy else ()
        parts = setup, snapshot.notes, facts, models, kinds, again, options.answers
        panels["sheet"] = render("workbench.data", *parts, policy)
    elif tab == "remedies":
        found, tried = try_remedies(setup), snapshot.history.steps[: snapshot.history.current + 1]
        applied = list(takewhile(lambda step: step.reason, tried[::-1]))[:4][::-1]
        memo.keep("remedies for", setup.score_key())
        improvable = "improve" not in policy and any(r.promising and r.settings for r in found)
        active = None if "apply" in policy else stamp(snapshot)
        panels["sheet"] = render("workbench.remedies", setup, found, applied, active, improvable)
        summary, stills = f"{found.diagnosis.title}. First remedy: {found[0]}.", [chart_of(found)]
    elif tab == "history":
        steps, current = _with_gains(snapshot.history), snapshot.history.current
        each = snapshot.history.steps, [_threshold(step) for step in snapshot.history.steps]
        panels["sheet"] = render("workbench.history", steps, *each, current, "back" not in policy)
    elif tab == "test":
        state = setup, snapshot.looks, snapshot.changed_since_look
        barred = {*policy, *["report"] * (not options.answers)}  # the report holds the verdict
        panels["sheet"] = render("workbench.test", *state, barred)
        summary = repr(snapshot.looks.latest or summary)
    most = 0 if tab in options.widgets else len(TITLES) if tab == "data" else 1
    return View([summary], panels, stills=stills, diagnosed=tab == "remedies", most_findings=most)


def _with_gains(history: History) -> pd.DataFrame:
    """The steps. One that no remedy measured is compared with the row above, in one metric."""
    frame, steps = history.to_frame(), history.steps
    errors = pd.Series(
        [s.setup.metric.shortfall(v) for s, v in zip(steps, frame["validation"], strict=True)]
    )
    alike = frame["metric"] == frame["metric"].shift()
    gains = (1 - errors / errors.shift()).where(alike & (errors.shift() > 0))
    return frame.assign(gain=frame["gain"].fillna(gains))


def _threshold(step: Step) -> str:
    binary = step.setup.data.target.task == "binary"
    return predictions(step.setup).thresholds().written(step.threshold) if binary else ""


def _column_facts(setup: Setup, options: Options) -> list[dict[str, Any]]:
    """For each column: its kind, gaps and examples; and in time, its importance and drift."""
    measured = options.searched and options.answers and setup.data.table.sparse is None
    rises, shifts = (importance(setup).columns, drift(setup).columns) if measured else ({}, {})
    frame = setup.data.table.frame.iloc[setup.split.train[:5000]]
    return [
        {
            "name": name,
            "kind": column.kind,
            "used": name in setup.columns,
            "rise": rises.get(name),
            "shift": shifts.get(name),
            "gaps": float(frame[name].isna().mean()),
            "examples": ", ".join(
                dict.fromkeys(
                    f"{v:.5g}" if isinstance(v, float) else str(v).removesuffix(" 00:00:00")[:40]
                    for v in frame[name].iloc[:: len(frame) // 12 + 1].dropna()
                )
            )[:70],
        }
        for name, column in list(setup.data.columns.items())[:300]
    ]
