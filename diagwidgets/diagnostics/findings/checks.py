"""Every check, in the order of how much its finding matters."""

from diagwidgets.diagnostics.findings.columns import dominant_column, leak
from diagwidgets.diagnostics.findings.drift import mismatch
from diagwidgets.diagnostics.findings.finding import Finding
from diagwidgets.diagnostics.findings.labels import wrong_labels
from diagwidgets.diagnostics.findings.outliers import outlier
from diagwidgets.diagnostics.findings.probabilities import miscalibration
from diagwidgets.diagnostics.verdict.evidence import Evidence
from diagwidgets.evaluation.setup import Setup


def grave_findings(setup: Setup) -> tuple[Finding, ...]:
    """A leak and outliers. Nothing is fitted for these unless a look at the data suggests one."""
    return tuple(filter(None, (leak(setup), outlier(setup))))


def findings(setup: Setup, evidence: Evidence | None) -> tuple[Finding, ...]:
    """All the findings, worst first. A grave one distorts the other checks, so it ends them."""
    if grave := grave_findings(setup):
        return grave
    shifted = mismatch(setup, evidence)
    labels = None if shifted else wrong_labels(setup)  # a changed rule looks like wrong labels
    return tuple(filter(None, (shifted, miscalibration(setup), labels, dominant_column(setup))))
