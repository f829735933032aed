"""The current settings as Python source."""

from collections.abc import Iterable
from typing import Any

from diagwidgets.arrays import plain
from diagwidgets.data.encoding.text import TextOptions
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.experiment.subject import Subject


def widget_code(widget: Any, subject: Subject, options: Iterable[str]) -> str:
    """Source that rebuilds a widget. What cannot be written out keeps a variable's name."""
    defaults = {name: widget.trait_defaults(name) for name in (*options, "answers")}
    values = {name: getattr(widget, name) for name in defaults}
    chosen = [f"{name}={value!r}" for name, value in values.items() if value != defaults[name]]
    moved = f"threshold={subject.threshold!r}"
    if widget.has_trait("threshold") and subject.classes:
        chosen.append(moved)
    if widget.has_trait("positive") and subject.task == "multiclass":
        chosen.append(f"positive={subject.positive!r}")
    if widget.has_trait("tags") and subject.tags.path is not None:
        chosen.append(f"tags_file={str(subject.tags.path)!r}")
    elif widget.has_trait("tags") and subject.tags.by_row:
        chosen.append(f"tags={subject.tags.by_row!r}")
    name = type(widget).__name__
    lines, argument = ["import diagwidgets as dw", ""], "predictions"
    if isinstance(subject, Experiment):
        lines, argument = [*lines, experiment_code(subject)], "exp"
        if moved not in chosen and subject.threshold != subject.setup.default_threshold:
            lines.append(f"exp.update({moved})")
    return "\n".join([*lines, f"dw.{name}({', '.join([argument, *chosen])})"])


def experiment_code(exp: Experiment) -> str:
    """Source that assigns an equal Experiment to ``exp``."""
    setup, model = exp.setup, exp.model
    parts = list(exp.arguments)
    parts.append(f"model={model.as_code()}")
    if setup.chosen_metric is not None:
        parts.append(f"metric={exp.metric if setup.metric.source else repr(exp.metric)}")
    if setup.columns != setup.data.usable:
        parts.append(f"columns={plain(list(setup.columns))!r}")
    if setup.target_error is not None:
        parts.append(f"target_error={setup.target_error!r}")
    if setup.has_text and not setup.raw:
        usual = vars(TextOptions())
        parts += [f"{k}={v!r}" for k, v in vars(setup.text).items() if v != usual[k]]
    return "exp = dw.Experiment(\n" + "".join(f"    {part},\n" for part in parts) + ")"
