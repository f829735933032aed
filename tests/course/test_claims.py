"""What each lesson's prose says about a result, checked at the point where it is said."""

import matplotlib
import numpy as np
import pytest

import diagwidgets as dw
from tests.course.reader import Reader, errors, medians, rises


@pytest.fixture
def lesson(request):
    """The lesson whose number is in the test's name."""
    matplotlib.use("agg")
    reader = Reader(int(request.node.name.split("_")[1]))
    yield reader
    reader.close()


def test_00_tour(lesson):
    lesson.at("With 15 cars the gap between the two is wide")
    train, held = medians(lesson.curve.result)
    assert held[15] > 2 * train[15]
    assert held[235] < 1.15 * train[235]
    assert lesson.curve.result.forecast(470).value > 0.9 * held[235]
    lesson.at("both errors climb")
    train, held = errors(lesson.slider.result)
    assert min(held[0], held[10_000]) > 2 * min(held.values())
    assert train[10_000] > 2 * train[0]
    lesson.at("about 95% accurate")
    curve = lesson.dial.result
    assert curve.at(2).accuracy == pytest.approx(0.95, abs=0.005)
    assert curve.at(0.1).fn < curve.at(0.5).fn
    assert curve.at(0.1).fp > curve.at(0.5).fp
    lesson.at("the list follows")
    lesson.dial.threshold = 0.05
    assert len(lesson.table.result) == lesson.dial.point.fp + lesson.dial.point.fn


def test_01_evaluating(lesson):
    lesson.at("many times worse on the held-out cars")
    train, held = errors(lesson.slider.result)
    assert (len(lesson.exp.split.train), len(lesson.exp.split.validation)) == (28, 12)
    assert train[8] < train[1]
    assert held[8] > 10 * held[1]
    assert held[1] < train[1]
    lesson.at("Choosing on the test rows flatters")
    assert np.mean(lesson.misses**2) / 2 == pytest.approx(held[8])
    lesson.at("more than a third higher")
    chose, fresh = lesson.errors.to_numpy().T
    assert (len(lesson.pairs), len(lesson.masses.frame)) == (45, 569)
    assert np.mean(fresh > chose) > 0.6
    assert fresh.mean() > 4 / 3 * chose.mean()


def test_02_model_selection(lesson):
    lesson.at("Training error never rises")
    train, held = errors(lesson.slider.result)
    assert rises(reversed(train.values()))
    assert held[2] == min(held.values())
    assert min(held[d] for d in range(9, 13)) > 10 * held[2]
    lesson.at("mostly bias")
    line, middle, wild = (
        dw.Experiment(dw.datasets.noisy_curve(60), lam=0, degree=d).decompose() for d in (1, 5, 9)
    )
    assert line.bias2 > line.total / 2
    assert middle.noise > middle.total / 2
    assert wild.variance > max(wild.total / 2, 10 * line.variance)
    _, held = errors(lesson.refits.result)
    assert held[9] < 1.2 * min(held.values())


def test_03_scaling_and_lambda(lesson):
    lesson.at("Training error only rises")
    own = lesson.training.mean(), lesson.training.std()
    assert tuple(lesson.exp.fit().scaling.iloc[0]) == pytest.approx(own)
    assert abs(own[0] - lesson.x.mean()) > 1
    train, held = errors(lesson.slider.result)
    assert rises(train.values())
    assert held[0] > 2 * train[0]
    assert min(held[0], held[10_000], train[10_000]) > 2 * min(held.values())
    lesson.slider.lam = 10_000
    assert np.ptp(lesson.exp.fit().predict(lesson.cars.frame)) < 3  # mpg
    lesson.at("Degree 2 gains little from a penalty")
    by_degree = dict(zip(lesson.both.grid["degree"], lesson.both.validation, strict=True))
    best = lesson.both.validation.min()
    assert by_degree[2][0] < 1.02 * by_degree[2].min()
    assert by_degree[10][0] > 10 * best
    assert by_degree[10].min() < 1.15 * best
    assert by_degree[1].min() > 1.15 * by_degree[2].min()
    assert np.sum(lesson.both.validation < 1.15 * best) >= 10


def test_04_learning_curves(lesson):
    lesson.at("That is the shape of high bias")
    train, held = medians(lesson.line.result)
    assert lesson.line.experiment.diagnose().verdict == "high bias"
    assert train[4] < train[235] / 2
    assert held[4] > 1.2 * held[235]
    assert held[60] == pytest.approx(held[235], rel=0.05)
    assert 9 < train[235] < held[235] < 1.1 * train[235]
    assert lesson.line.result.forecast(470).low > 9
    lesson.at("A gap that is still closing")
    train, held = medians(lesson.flexible.result)
    assert lesson.flexible.experiment.diagnose().verdict == "high variance"
    assert max(train.values()) < 4 < held[78] / 2
    assert held[78] < 0.75 * held[40]
    lesson.at("by more than half")
    line, flexible = (medians(m.learning_curve([40, 235])) for m in lesson.models.values())
    (_, line), (_, flexible) = line, flexible
    assert line[235] > 0.9 * line[40]
    assert flexible[235] < flexible[40] / 2
    lesson.at("more than twice as bad")
    assert lesson.draws.max() > 2 * lesson.draws.min()
    _, one = medians(lesson.noisy.result)
    lesson.noisy.repeats = 50
    _, fifty = medians(lesson.noisy.result)
    assert np.diff(list(one.values())).max() > max(1, 2 * np.diff(list(fifty.values())).max())
    assert lesson.line.result.validation.shape[1] == 50
    draws = lesson.flexible.result.validation
    assert (draws.mean(axis=1) / np.median(draws, axis=1)).max() > 1.5


def test_05_what_to_try_next(lesson):
    for_bias = {"more features", "polynomial terms", "lower λ"}
    for_variance = {"more examples", "fewer features", "higher λ"}
    lesson.at("all cut the error")
    found = lesson.stiff.diagnose()
    change = {remedy.name: remedy.change.value for remedy in lesson.for_stiff}
    assert found.verdict == "high bias"
    assert 2.5 < found.train < found.validation < 1.1 * found.train
    assert all(change[name] < 0 for name in for_bias)
    assert min(change["fewer features"], change["higher λ"]) > 0
    assert found.validation + change["more examples"] > 3
    lesson.at("The order has turned over")
    found = lesson.loose.diagnose()
    change = {remedy.name: remedy.change.value for remedy in lesson.for_loose}
    assert found.verdict == "high variance"
    assert found.train < 2.5 < found.validation / 1.5
    assert len(lesson.loose.fit().coefficients) == 1 + 55
    assert all(change[name] < 0 for name in for_variance)
    assert min(change["lower λ"], change["polynomial terms"]) > 0
    assert {r.name for r in lesson.for_loose if r.fixes == "high bias"} >= for_bias
    lesson.at("cuts the error again")
    assert next(r.name for r in lesson.for_stiff if r.name in for_bias) == "more features"
    _, held = errors(lesson.better.sweep(lam=[1, 100]))
    assert held[1] < held[100] < lesson.stiff.diagnose().validation
    lesson.at("**5c.**")
    lesson.houses.update(target_error=20_000)
    assert lesson.houses.diagnose().verdict == "high bias"


def test_06_network_size(lesson):
    lesson.at("far worse than with one unit")
    train, held = errors(lesson.sizes.result)
    assert held[1] < 1.2 * train[1]
    assert train[64] < 0.05
    assert held[64] > 3 * held[1]
    lesson.at("whatever λ you give them")
    train, held = errors(lesson.large.result)
    small = lesson.large.experiment.sweep(width=[1, 2], lam=list(held))
    assert held[0.3] < 0.9 * small.validation.min()
    assert train[100] > 2 * held[0.3]
    lesson.at("No λ rescues the smallest network")
    two, four, _, large = lesson.grid.validation
    assert large.min() < min(two.min() / 4, four.min() / 2, large[0] / 1.5)
    lesson.at("one layer is within noise")
    depths = lesson.depths
    assert depths.validation[0].min() < depths.validation.min() + depths.standard_error
    lesson.at("slower, and needs more memory")
    assert lesson.parameters == dw.NeuralNetwork((64, 64, 64)).size(64, 10)


def test_07_spam_classifier(lesson):
    lesson.at("the spammer has disguised it")
    assert "r3pl1c4s" in lesson.words
    assert "replicas" not in lesson.words
    lesson.at("get the error under 10%")
    found = lesson.exp.diagnose()
    assert lesson.mail.frame["spam"].mean() == pytest.approx(0.4, abs=0.02)
    assert 0.03 < found.train < found.validation < 0.1
    lesson.at("Unmasking and headers pass")
    wrong = lesson.wrong
    assert wrong["headers"].mean() < wrong["unmasking"].mean() < lesson.before.mean()
    assert wrong["stemming"].mean() == pytest.approx(lesson.before.mean(), abs=0.003)
    for name, real in {"stemming": False, "unmasking": True, "headers": True}.items():
        lead, changed = lesson.before.sum() - wrong[name].sum(), sum(lesson.before != wrong[name])
        assert (lead > 2 * changed**0.5) == real
    lesson.at("roughly halve")
    now = lesson.improved.predictions().wrong
    assert now.mean() / lesson.before.mean() == pytest.approx(0.5, abs=0.1)
    assert len(lesson.table.result) == sum(lesson.before & ~now)
    lesson.at("**7c.**")
    _, held = errors(lesson.exp.sweep(vocabulary=[50, 100, 200, 400, 800]))
    assert [size for size, error in held.items() if error < 0.1] == [400, 800]


def test_08_error_analysis(lesson):
    lesson.at("over half of the mistakes")
    tally = lesson.table.tally
    assert len(lesson.table.result) == 100
    assert tally.share["password stealing"] > 0.5
    assert tally.share["replica"] < 0.1
    assert tally.ceiling.to_numpy() == pytest.approx((tally.error * (1 - tally.share)).to_numpy())
    lesson.at("several times that elsewhere")
    p = lesson.exp.predictions()
    inside = np.isin(np.arange(len(p)), lesson.worst.positions)
    assert p.wrong[inside].mean() > 3 * p.wrong[~inside].mean()
    assert "body has the word" in lesson.worst.rule
    assert "hdr_sender_digits" in lesson.worst.rule
    assert p.rows["kind"][inside].isin(["ham", "password stealing"]).all()
    lesson.at("though not to the ceiling")
    assert lesson.thefts < sum(p.wrong & (p.rows["kind"] == "password stealing")) / 2
    assert tally.ceiling["password stealing"] < lesson.p.wrong.mean() < 0.7 * p.wrong.mean()
    lesson.exp.update(unmask=True)
    wrong = lesson.exp.predictions().wrong
    assert wrong.mean() < tally.ceiling["disguised"]
    assert sum(p.wrong & ~wrong & (p.rows["kind"] == "ham")) >= 5


def test_09_skewed_classes(lesson):
    lesson.at("less than half a percentage point ahead")
    point = lesson.dial.point
    assert (lesson.ill == 0).mean() == 0.995
    assert 0 < point.accuracy - 0.995 < 0.005
    assert 0.4 <= point.recall < 0.5 < point.precision
    assert lesson.dial.result.at(1).recall == 0
    lesson.at("far ahead of the two cheats")
    ours, cheats = lesson.scores.loc["our model"], lesson.scores.drop("our model")
    assert (cheats.R["always yes"], cheats.P["yes to one"]) == (1, 1)
    assert cheats.average.to_numpy() == pytest.approx(0.5, abs=0.03)
    assert ours.average < 0.7
    assert pytest.approx(point.f1) == ours.F1
    assert 5 * cheats.F1.max() < ours.F1
    lesson.at("They are wide")
    assert (point.tp + point.fn, point.fp + point.tn) == (20, 3980)
    assert point.interval("recall").high - point.interval("recall").low > 0.3


def test_10_thresholds(lesson):
    lesson.at("Look at the last two rows")
    points = lesson.points
    assert rises(points.fn) and rises(-points.fp) and rises(-points.recall)
    assert points.precision[0.1] < points.precision[0.5] < points.precision[0.7]
    assert points.precision[0.9] < points.precision[0.7]
    assert points.fp[0.9] == points.fp[0.7] == 1
    lesson.at("It is well below")
    cheapest, usual = lesson.costly.point, lesson.curve.at(0.5)
    assert 1 / 22 < cheapest.threshold < 0.25
    assert cheapest.fn < usual.fn / 2
    assert 0 < cheapest.fp - usual.fp < 10
    assert lesson.curve.best(fp_cost=10, fn_cost=1).threshold > 0.5
    lesson.at("These are the numbers to report")
    assert lesson.floor.recall >= 0.9
    assert (lesson.result.looks, lesson.result.point.threshold) == (1, cheapest.threshold)


def test_11_more_data(lesson):
    lesson.at("more than twice as much as the cheapest")
    assert lesson.prices.max() > 2 * lesson.prices.min()
    lesson.at("nearly twice our target")
    _, alone = medians(lesson.alone.result)
    assert 36_000 < alone[1758] < 40_000
    assert alone[100] < 1.05 * alone[1758]
    assert lesson.by_size.diagnose().verdict == "high bias"
    lesson.at("Bending does not help either")
    assert lesson.by_size.sweep(degree=lesson.degrees).validation.min() > 0.97 * alone[1758]
    lesson.at("A hundred well-described houses beat")
    train, held = medians(lesson.everything.learning_curve([30, 100, 400, 1758]))
    assert len(lesson.everything.columns) == 73
    assert len(lesson.everything.fit().coefficients) > 200
    assert held[30] > 2 * train[30]
    assert rises(reversed(held.values()))
    assert held[1758] < min(20_000, 1.15 * train[1758])
    assert held[100] < alone[1758]


def test_12_your_own_data(lesson):
    lesson.at("Training error is nearly zero")
    first = lesson.exp.diagnose()
    assert first.verdict == "high variance"
    assert first.train < 0.02
    assert first.validation > 0.2
    lesson.at("less than half of what we began with")
    train, held = errors(lesson.slider.result)
    best = held[lesson.slider.lam]
    assert best < first.validation / 2
    assert train[0.001] > 2 * best
    lesson.at("Male penguins tend to be larger")
    mass = dw.datasets.penguins().frame.groupby(["sex", "species"])["body_mass_g"].mean()
    assert (mass["male"] > mass["female"]).all()
    assert lesson.exp.threshold == 0
    lesson.at("more than ten percentage points wide")
    result = lesson.result
    assert result.value == pytest.approx(best, abs=0.03)
    assert result.high - result.low > 0.1
    assert (result.rows < 70, result.looks) == (True, 1)
