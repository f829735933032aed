"""The default split does not flatter, says what it did, and can be undone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import diagwidgets as dw
from diagwidgets.cli import main


def patients(name="patient_id"):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(200), 12)
    x = rng.normal(size=(200, 4))[who] + rng.normal(0, 0.05, (2400, 4))
    return pd.DataFrame(x).add_prefix("x").assign(**{name: who}, y=rng.normal(size=200)[who])


def walk(rows=600):
    rng = np.random.default_rng(0)
    dates = pd.date_range("2020-01-01", periods=rows)
    return pd.DataFrame(
        {"date": dates, "x": rng.normal(size=rows), "y": rng.normal(size=rows).cumsum()}
    )


def apart(exp, values):
    pairs = [*exp.split.folds, (exp.split.fitted, exp.split.test)]
    return not any(np.isin(values[held], values[train]).any() for train, held in pairs)


def r2(frame, **keywords):
    forest = RandomForestRegressor(10)
    return dw.Experiment(frame, "y", model=forest, metric="r2", **keywords).evaluate().value


def test_patients_stay_on_one_side():
    assert r2(patients()) < 0.1 < 0.8 < r2(patients(), groups=False, ignore="patient_id")
    assert r2(patients(), ignore="patient_id") < 0.1


@pytest.mark.parametrize(
    "name", ["patient_id", "PatientID", "id", "subject", "Customer No", "userid"]
)
@pytest.mark.parametrize("folds", [None, 3])
def test_names_of_ids(name, folds):
    exp = dw.Experiment(frame := patients(name), "y", folds=folds)
    assert exp.title.endswith(f"split by {name}") and name not in exp.columns
    assert apart(exp, frame[name].to_numpy())


def test_an_id_in_the_index():
    assert "split by patient_id" in dw.Experiment(patients().set_index("patient_id"), "y").title


@pytest.mark.parametrize("name", ["payment_type_id", "paid", "humid", "visits"])
def test_other_names_make_no_groups(name):
    assert "split by" not in dw.Experiment(patients(name), "y").title


def test_the_subject_of_a_message_is_no_id():
    frame = patients("subject")
    assert (
        "split by"
        not in dw.Experiment(frame.assign(subject=frame.subject.map("Re: {}".format)), "y").title
    )


def test_a_blank_column_is_no_group():
    frame = patients().sample(frac=1, random_state=0)
    frame["patient_id"] = frame.patient_id.where(frame.patient_id < 2)
    frame.loc[frame.index[:24], "referrer_id"] = np.arange(24) // 2 + np.arange(24) // 23 * 50
    for sparse in (frame, frame.assign(referrer_id=pd.Series(np.arange(24) % 22))):
        exp = dw.Experiment(sparse, "y")
        assert "split by" not in exp.title and "groups=" not in " ".join(exp.notes)


def test_the_user_has_the_last_word():
    frame = patients("store_id")
    assert dw.Experiment(frame, "y", groups=False).kinds["store_id"] == "category"
    parts = np.resize(["train", "validation", "test"], len(frame))
    for keywords in {"split": parts}, {"kinds": {"store_id": "category"}}, {"columns": "store_id"}:
        assert "split by" not in dw.Experiment(frame, "y", **keywords).title


def test_a_pipeline_still_gets_the_id_that_it_names():
    coder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["patient_id"]))
    exp = dw.Experiment(patients(), "y", model=make_pipeline(coder, Ridge()), metric="r2")
    assert exp.evaluate().value < 0.1


@pytest.mark.parametrize("numbered", [False, True])
def test_copies_stay_on_one_side(numbered):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 5))).assign(y=rng.integers(2, size=400))
    frame = pd.concat([frame] * 3).assign(**{"id": np.arange(1200)} if numbered else {})
    keywords = {"model": RandomForestClassifier(20), "metric": "misclassification"}
    exp = dw.Experiment(frame, "y", **keywords)
    assert "copies" in exp.title and apart(exp, np.arange(1200) % 400)
    shuffled = dw.Experiment(frame, "y", groups=False, **keywords)
    assert shuffled.evaluate().value < 0.2 < 0.35 < exp.evaluate().value


def test_a_few_equal_rows_with_different_ids_are_not_copies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 3))).assign(y=rng.integers(2, size=500))
    frame = pd.concat([frame, frame[:8]]).assign(id=np.arange(508))
    exp = dw.Experiment(frame, "y")
    assert "copies" not in exp.title + " ".join(exp.notes)
    assert "copies" in dw.Experiment(frame.drop(columns="id"), "y").title


@pytest.mark.parametrize("folds", [None, 3])
def test_a_random_walk_is_split_in_time(folds):
    exp = dw.Experiment(frame := walk().sample(frac=1, random_state=0), "y", folds=folds)
    dates = frame.date.to_numpy()
    assert exp.title.endswith("ordered by date")
    for train, held in (*exp.split.folds, (exp.split.fitted, exp.split.test)):
        assert dates[train].max() < dates[held].min()


def test_a_forest_cannot_predict_a_random_walk():
    assert r2(walk()) < 0 < 0.9 < r2(walk(), order_by=False)


def test_dates_in_the_index_or_with_gaps():
    assert "ordered by date" in dw.Experiment(walk().set_index("date"), "y").title
    frame = walk()
    frame.loc[[5, 590], "date"] = pd.NaT
    assert {5, 590} <= {*dw.Experiment(frame, "y").split.train}


@pytest.mark.parametrize("seed", range(5))
def test_a_date_that_the_target_does_not_follow_orders_nothing(seed):
    frame = walk(100 * (seed + 1))
    frame["y"] = np.random.default_rng(seed).permutation(frame.y)
    assert "ordered" not in dw.Experiment(frame, "y").title
    assert "ordered" not in dw.Experiment(frame, frame.y.to_numpy() > 0, ignore="y").title


def test_a_date_of_birth_orders_nothing():
    assert "ordered" not in dw.Experiment(walk().rename(columns={"date": "BirthDate"}), "y").title


def test_the_latest_targets_do_not_decide_the_order():
    frame = walk()
    frame.loc[:479, "y"] = np.random.default_rng(0).normal(0, 0.01, 480)
    assert "ordered" not in dw.Experiment(frame, "y").title


@pytest.mark.parametrize(
    ("table", "flag", "said"),
    [(patients, "--no-groups", "split by patient_id"), (walk, "--no-order-by", "ordered by date")],
)
def test_the_command_can_undo_it(table, flag, said, tmp_path):
    table()[:360].to_csv(file := tmp_path / "rows.csv", index=False)
    for flags in [], [flag]:
        assert main(["report", str(file), "--target=y", f"-o{tmp_path}/r.html", *flags]) == 0
        assert (said in (tmp_path / "r.html").read_text()) == (not flags)
