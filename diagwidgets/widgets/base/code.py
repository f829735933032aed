"""The current settings as Python source."""

from collections.abc import Collection, Mapping
from typing import Any

from diagwidgets.arrays import plain
from diagwidgets.data.encoding.text import TextOptions
from diagwidgets.experiment.snapshot import ExperimentSnapshot, PredictionsSnapshot, Snapshot
from diagwidgets.variables import Variable


def widget_code(
    name: str, snapshot: Snapshot, options: Mapping[str, Any], shared: Collection[str]
) -> str:
    """Source that rebuilds a widget, given its changed options and its shared traits' names."""
    chosen = [f"{option}={value!r}" for option, value in options.items()]
    moved = f"threshold={snapshot.threshold!r}"
    if "threshold" in shared and snapshot.classes:
        chosen.append(moved)
    if "positive" in shared and snapshot.task == "multiclass":
        chosen.append(f"positive={snapshot.positive!r}")
    if "tags" in shared and snapshot.tags_file is not None:
        chosen.append(f"tags_file={str(snapshot.tags_file)!r}")
    elif "tags" in shared and snapshot.tags:
        chosen.append(f"tags={snapshot.tags!r}")
    lines = ["import diagwidgets as dw", ""]
    argument = str(snapshot.variable) if isinstance(snapshot, PredictionsSnapshot) else "exp"
    if isinstance(snapshot, ExperimentSnapshot):
        lines.append(experiment_code(snapshot))
        if moved not in chosen and snapshot.threshold != snapshot.setup.default_threshold:
            lines.append(f"exp.update({moved})")
    return "\n".join([*lines, f"dw.{name}({', '.join([argument, *chosen])})"])


def experiment_code(snapshot: ExperimentSnapshot) -> str:
    """Source that assigns an equal Experiment to ``exp``."""
    setup, parts = snapshot.setup, list(snapshot.arguments)
    own = setup.metric.source
    parts.append(f"model={setup.model.as_code()}")
    parts += ["log_target=True"] * setup.log_target
    if setup.chosen_metric is not None:
        own = None if isinstance(setup.chosen_metric, str) else own
        parts.append(f"metric={Variable(own, 'metric') if own else repr(setup.metric.name)}")
    if setup.columns != setup.data.usable:
        parts.append(f"columns={plain(list(setup.columns))!r}")
    if setup.confirmed:
        parts.append(f"confirm={plain(list(setup.confirmed))!r}")
    if setup.target_error is not None:
        parts.append(f"target_error={setup.target_error!r}")
    if setup.has_text and not setup.raw:
        usual = vars(TextOptions())
        parts += [f"{k}={v!r}" for k, v in vars(setup.text).items() if v != usual[k]]
    return "exp = dw.Experiment(\n" + "".join(f"    {part},\n" for part in parts) + ")"
