"""The worst finding, above any widget's headline.

A leak or an outlier is quick to rule out, so it is there from the first view. The other findings
take the panel's fits, so they are looked for in the background, once somebody is looking.
"""

from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from diagwidgets.diagnostics.findings.checks import grave_findings
from diagwidgets.diagnostics.findings.finding import DOMINANT, LABELS, Finding
from diagwidgets.diagnostics.remedies.panel import suspected
from diagwidgets.diagnostics.verdict.diagnosis import findings_on
from diagwidgets.evaluation.setup import Setup
from diagwidgets.html.render import render
from diagwidgets.models import FitError
from diagwidgets.widgets.base.view import Options, View


class Searched(NamedTuple):
    """A Setup whose findings have all been looked for."""

    setup: Setup
    found: tuple[Finding, ...]

    @classmethod
    def of(cls, setup: Setup) -> "Searched":
        """Look for them. An estimator that refuses a part of the rows still gets its widget."""
        try:
            return cls(setup, findings_on(setup))
        except FitError:
            return cls(setup, ())

    def covers(self, setup: Setup) -> bool:
        """Whether these are that Setup's findings."""
        return self.setup.score_key() == setup.score_key()

    def still_true(self, setup: Setup) -> tuple[Finding, ...]:
        """Those that a new model cannot change. They stay, so that a slider does not jump."""
        same = replace(self.setup, model=setup.model).score_key() == setup.score_key()
        return tuple(f for f in self.found if same and f.kind in (DOMINANT, LABELS))


def with_findings(view: View, setup: Setup, options: Options, searched: Searched | None) -> View:
    """The view under its findings. Their panel keeps its place when it is empty."""
    found: tuple[Finding, ...] = ()
    draft = view.draft
    if not (options.answers and view.most_findings):
        pass
    elif searched is not None and searched.covers(setup):
        found = searched.found
    elif options.draft and (draft or suspected(setup)):
        draft = True
    elif view.diagnosed:
        found = findings_on(setup)
    else:
        found = grave_findings(setup) or (searched.still_true(setup) if searched else ())
    found = found[: view.most_findings]
    sheet = view.panels.get("sheet")
    told = view.summary + (sheet.unescape() if isinstance(sheet, Markup) else "")
    active = "finding" not in options.policy and not options.saving
    above = {name: view.panels[name] for name in view.panels.keys() & {"tabs"}}
    panels = above | {"findings": render("findings.banners", found, active, told)} | {**view.panels}
    said = [repr(finding) for finding in found if finding.text not in view.summary]
    return replace(
        view, sentences=(*said, *view.sentences), panels=panels, findings=found, draft=draft
    )
