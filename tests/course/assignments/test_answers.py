"""What a student may type, and what they are told."""

import pytest

from diagwidgets.course.assignments import Costs, Mistake, Problem, answer_key, choice, reading
from diagwidgets.course.assignments.answers import setting


class Quiz(Problem):
    def draw(self, rng):
        return {
            "share": reading(0.25, "Look left.", most=1),
            "count": reading(400, "Count.", whole=True),
            "lam": setting(0.3, [0.3, 1], [0, 0.3, 1, 3], "Slide."),
            "remedy": choice("lower lambda", ["lower lambda", "nothing"], "Think."),
            "double": reading(lambda given: 2 * given["lam"], "Double it."),
        }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"share": ...}, "share has no answer yet. Look left."),
        ({"share": 25}, "write 12.5% as 0.125"),
        ({"share": "0.25"}, "no quotes"),
        ({"share": float("nan")}, "one number"),
        ({"count": (19, 300)}, "commas"),
        ({"count": True}, "one number"),
        ({"count": 2.5}, "whole number"),
        ({"lam": 0.5}, "stops: 0, 0.3, 1, 3"),
        ({"remedy": "pray"}, "one of 'lower lambda'"),
    ],
)
def test_a_malformed_answer_is_explained(given, message):
    with pytest.raises(Mistake, match=message):
        Quiz("ada").check(**given)


def test_a_student_cannot_tell_right_from_wrong_before_submitting(capsys):
    said = []
    for share in (0.25, 0.9):
        Quiz("ada").check(share=share)
        Quiz("ada").grade(share=share)
        said.append(capsys.readouterr())
    assert said[0] == said[1]


@pytest.mark.usefixtures("marking")
def test_marking():
    quiz = Quiz("ada")
    quiz.grade(**answer_key(quiz))
    quiz.grade(share=0.252, count=400.0, lam=1, remedy=" Lower  λ", double=2)
    quiz.grade(remedy="lower lam")  # as the lessons allow
    quiz.grade("double", lam=3, double=6)  # an earlier slip does not cost twice
    for wrong in ({"share": 0.253}, {"count": 401}, {"lam": 3}, {"remedy": "nothing"}):
        with pytest.raises(Mistake, match="is not right"):
            quiz.grade(**wrong)


@pytest.mark.usefixtures("marking")
@pytest.mark.parametrize("name", ["shrae", "count"])
def test_a_hidden_test_that_would_mark_nothing_is_refused(name):
    with pytest.raises(TypeError, match=name):
        Quiz("ada").grade(name, share=0.9)


def test_the_id_alone_decides_the_problem():
    key = answer_key(Costs("ab123"))
    for same in (" AB 123", "ａｂ１２３", "ab123\u200b"):
        assert answer_key(Costs(same)) == key
    assert answer_key(Costs("ab124")) != key


@pytest.mark.parametrize("missing", ["...", "", " ", None, ...])
def test_a_missing_id_is_asked_for(missing):
    with pytest.raises(Mistake, match="Type your student ID"):
        Quiz(missing)
