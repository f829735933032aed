"""Each problem's key against an independent oracle, and against what its widgets show."""

import re

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diagwidgets.course.assignments import (
    Costs,
    Mistake,
    ModelSelection,
    Mysteries,
    Spam,
    answer_key,
)
from diagwidgets.course.assignments.mysteries import FOR_BIAS, FOR_VARIANCE
from tests.widgets.user import markup, page

pytestmark = pytest.mark.usefixtures("marking")
STUDENTS = ["ada", "bo", "007", "李雷", "s.o'neil@uni", "20270001"]
GIVEAWAY = re.compile(
    r"\b(best|simplest|lowest|(under|over)fit\w*|high (bias|variance)|good fit|forecast|reference"
    r"|error is where|no slice)\b",
    re.IGNORECASE,
)


def passes(problem, *names, **given):
    try:
        problem.grade(*names, **given)
    except Mistake:
        return False
    return True


def shown(pattern, widget):
    """The numbers that a student would copy from the widget."""
    found = re.search(pattern, widget.summary)
    return [float(text.replace(",", "")) for text in found.groups()]


def half_mse(predicted, y):
    return np.mean((predicted - y) ** 2) / 2


@pytest.mark.parametrize("student", STUDENTS)
def test_model_selection_agrees_with_polyfit(drawn, student):
    problem = drawn(ModelSelection, student)
    key, (x, y) = answer_key(problem), problem._curve.frame.to_numpy().T
    errors = {}
    for degree in range(1, 13):
        curve = np.polynomial.Chebyshev.fit(x[:26], y[:26], degree)
        errors[degree] = [
            half_mse(curve(x[rows]), y[rows]) for rows in np.split(range(326), [26, 176])
        ]
    best = min(errors, key=lambda degree: errors[degree][1])
    train, validation, test = errors[best]
    assert key["degree"] == best
    assert passes(problem, degree=best, degree_error=validation, reported_error=test)
    assert not passes(problem, degree=best, reported_error=train)
    assert not passes(problem, degree=best, reported_error=validation)
    for degree, (_, held, _) in errors.items():
        assert held < 2 * validation or not passes(problem, degree=degree)
        assert passes(problem, "degree_error", degree=degree, degree_error=held)

    for line in problem.settings.splitlines():
        letter, value = line[0], float(line.split()[-1].replace(",", ""))
        simpler = value < best if "degree" in line else value > key["lam"]
        assert key[letter] == ("underfits" if simpler else "overfits")


@pytest.mark.parametrize("student", STUDENTS[:3])
def test_each_mystery_follows_the_notebooks_table(drawn, student):
    problem = drawn(Mysteries, student)
    for letter, (data, lam, target) in problem._models.items():
        x, y = data.frame.drop(columns="y").to_numpy(), data.frame["y"].to_numpy()
        fitted = make_pipeline(StandardScaler(), Ridge(lam, solver="svd")).fit(x[:120], y[:120])
        train, held = (half_mse(fitted.predict(x[r]), y[r]) for r in np.split(range(420), [120]))
        biased, varied = train >= 2 * target, held >= 2 * train
        assert biased or train <= 1.06 * target
        assert varied or held < 1.2 * train
        verdict = [["good fit", "high variance"], ["high bias", "both"]][int(biased)][int(varied)]
        assert problem.experiment(letter).diagnose().verdict == verdict
        assert passes(problem, **{f"error_{letter}": held, f"verdict_{letter}": verdict})
        aimed = dict.fromkeys(FOR_BIAS, biased) | dict.fromkeys(FOR_VARIANCE, varied)
        for remedy, right in (aimed | {"nothing": verdict == "good fit"}).items():
            assert passes(problem, **{f"remedy_{letter}": remedy}) == right


@pytest.mark.parametrize("student", STUDENTS)
def test_costs_agree_with_counting(drawn, student):
    problem, stops = drawn(Costs, student), np.arange(101) / 100
    sick, flagged = problem._sick, problem._scores >= stops[:, None]
    tp, fp = (flagged & sick).sum(axis=1), (flagged & ~sick).sum(axis=1)
    precision, recall = tp / np.maximum(tp + fp, 1), tp / sick.sum()
    f1 = 2 * tp / (tp + fp + sick.sum())
    cost = problem.fp_cost * fp + problem.fn_cost * (sick.sum() - tp)
    now, allowed = round(100 * problem.threshold), recall >= problem.min_recall
    assert passes(problem, precision=precision[now], recall=recall[now], present_cost=cost[now])
    assert passes(problem, always_no_accuracy=1 - sick.mean())
    assert not passes(problem, always_no_accuracy=(flagged[now] == sick).mean())
    assert not passes(problem, precision=recall[now])
    for name, reading, values, merit in [
        ("f1_threshold", "f1", f1, f1),
        ("cheap_threshold", "lowest_cost", cost, -cost),
        ("safe_threshold", "safe_precision", precision, precision * allowed),
    ]:
        best = merit.argmax()
        assert passes(problem, **{name: stops[best], reading: values[best]})
        accepted = np.array([passes(problem, **{name: stop}) for stop in stops])
        assert accepted.sum() <= 15
        assert not accepted[50]  # where the dial opens
        assert merit[accepted].min() > merit[~accepted].max()


def test_the_spam_key_is_what_the_table_counts(drawn):
    problem = drawn(Spam, "ada")
    table = problem.table()

    def count(rule):
        table.search = rule
        return len(table.result)

    kinds = {k: count(f"kind = {k}") for k in ("pharma", "replica", "password stealing", "other")}
    worst, second = sorted(kinds, key=kinds.get, reverse=True)[:2]
    assert kinds[worst] >= kinds[second] + 4
    assert passes(problem, missed=count("actual = 1"), false_alarms=count("actual = 0"))
    assert passes(problem, worst_kind=worst, error_left=(count("") - kinds[worst]) / 400)
    assert not passes(problem, design={})  # the first model
    design = answer_key(problem)["design"]
    said = float(re.search(r"is ([\d.]+)", repr(problem.evaluate(design)))[1])
    assert passes(problem, design=design, reported_error=said)
    table.close()


def test_three_digits_copied_from_a_widget_pass(drawn):
    selection, mysteries, costs = (drawn(kind, "bo") for kind in (ModelSelection, Mysteries, Costs))
    validation = r"([\d.,]+) in validation"
    for name, slider in [("degree", selection.degree_slider()), ("lam", selection.lambda_slider())]:
        setattr(slider, name, best := answer_key(selection)[name])
        assert passes(selection, **{name: best, f"{name}_error": shown(validation, slider)[0]})
        slider.close()
    explorer, dial = mysteries.explorer("C"), costs.dial(costs=True)
    assert passes(mysteries, error_c=shown(validation, explorer)[0])
    dial.threshold = answer_key(costs)["cheap_threshold"]
    (cost,) = shown(r"costs ([\d,]+)", dial)
    assert passes(costs, cheap_threshold=dial.threshold, lowest_cost=cost)
    explorer.close()
    dial.close()


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (ModelSelection, ModelSelection.degree_slider),
        (ModelSelection, ModelSelection.lambda_slider),
        (Mysteries, lambda problem: problem.explorer("A")),
        (Costs, Costs.dial),
        (Costs, lambda problem: problem.dial(costs=True)),
        (Spam, Spam.table),
    ],
)
def test_a_widget_gives_nothing_away(drawn, kind, make):
    widget = make(drawn(kind, "ada"))

    def giveaways():
        """In every frame, in the summary, and among the still's marks."""
        return [GIVEAWAY.findall(t) for t in (markup(widget), repr(widget), str(widget._stills()))]

    assert giveaways() == [[], [], []]
    assert not page(widget).select("[data-act=code], [data-act=lam], [data-act=degree]")
    widget.answers = True
    live, summary, still = giveaways()
    assert live and summary
    assert still or kind is Spam  # the table's still is only its rows
    widget.close()
