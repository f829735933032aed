"""What a model that the user has fitted says of a table, with no Experiment around it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.columns.labels import find_labels
from diagwidgets.data.table import as_table
from diagwidgets.data.target import read_target
from diagwidgets.evaluation.forms import Form
from diagwidgets.models import as_model
from diagwidgets.models.problem import Columns, Problem
from diagwidgets.models.sklearn.trained import vouched


def own_predictions(
    given: Any, rows: Any, target: Any, positive: Any, options: Mapping[str, Any]
) -> tuple[dict[str, Any], float, str]:
    """The arguments of a Predictions; the model's own threshold; and any caveat."""
    if unknown := options.keys() - {"weights", "groups"}:
        raise TypeError(f"from_model takes weights= and groups=, not {wording.listing(unknown)}.")
    table, model = as_table(rows), as_model(vouched(given))
    roles = {"target": target} | {k: v for k, v in options.items() if v is not None}
    found = {role: table.per_row(value, role) for role, value in roles.items()}
    truth, target_column = found.pop("target")
    every = tuple(name for name in table.frame.columns if name != target_column)
    free = tuple(name for name in every if name not in {column for _, column in found.values()})
    model = model.adopted(Columns(free, free, every))
    if (names := model.fixed_columns) is None or not model.as_is:
        raise ValueError(f"{model!r} is not fitted. Fit it, or pass it to dw.Experiment as model=.")

    # The rows may lack a class that the model knows, or hold one that it does not.
    known = pd.Series(list(getattr(given, "classes_", ())), dtype=object)
    absent = known[find_labels(known.tolist(), truth.dropna().unique().tolist()) < 0]
    both = pd.concat([truth.astype(object), absent]) if 0 < len(absent) < len(known) else truth
    answer = read_target(both.infer_objects(), None, positive, model.classifies)
    texts = model.features.texts or table.form == "texts"
    x = Form(names, texts=texts, array=table.form == "array").matrix(
        table, {}, np.arange(len(table))
    )
    fits = model.as_trained(Problem(x, answer.y[: len(table)], 0, answer.classes))
    assert fits is not None
    arguments = {
        "y_true": truth.to_numpy(),
        "scores": fits.scores(x, slice(None))[0],
        "rows": table.frame[list(every)] if every else None,
        "task": answer.task,
        "positive": answer.positive,
        "classes": answer.classes if answer.task == "multiclass" else None,
    } | {role: values.to_numpy() for role, (values, _) in found.items()}
    return arguments, model.default_threshold(answer.classes), fits.caveat
