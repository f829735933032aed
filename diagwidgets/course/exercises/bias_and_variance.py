"""Lessons 1 to 6."""

import numpy as np

from diagwidgets.course.checks import Choice, Choices, Exercise, Formula, Number, Target
from diagwidgets.course.exercises import attempts

_FOR_VARIANCE = "more examples", "fewer features", "higher λ"
_FOR_BIAS = "more features", "polynomial terms", "lower λ"

EXERCISES: dict[str, Exercise] = {
    "1a": Formula(
        lambda predicted, actual: np.mean((predicted - actual) ** 2) / 2,
        [([3.0, 5.0], [1.0, 9.0]), ([1.0, 2.0, 6.0], [2.0, 2.0, 3.0])],
        hint="Square each difference, take the mean with np.mean, and halve it.",
        why="On training rows this is J_train, and on test rows J_test.",
    ),
    "1b": Number(
        0.4,
        slips={
            0.6: "Count the rows that disagree, not those that agree. And 0.5 predicts 1.",
            2: "That is the number of mistakes. Divide by the number of rows.",
            40: "Give a share from 0 to 1, not a percentage.",
        },
        hint="Turn each h(x) into 0 or 1 first, then compare with the labels.",
        why="The predictions are 1, 0, 1, 0, 1, so the second and third rows disagree.",
    ),
    "1c": Choice(
        "test",
        {
            "training": "The coefficients were fitted to those very rows.",
            "validation": "It won because that error was low, partly by luck.",
        },
        hint="Which rows had no part in making or choosing the model?",
        why="Only the test rows had no part in fitting or in choosing.",
    ),
    "2a": Choice(
        "high bias",
        {"high variance": ""},
        hint="Compare the gap between the errors with the distance from J_train to your goal.",
        why="It misses the goal even on its own training rows, and the gap is small.",
    ),
    "2b": Number(
        3,
        slips={
            5: "That has the lowest training error, as the highest degree always does.",
            4: "That has the lowest test error, but test rows must have no part in the choice.",
        },
        hint="Only one of the three errors is for choosing.",
        why="It has the lowest validation error. You would report its test error, 4.2.",
    ),
    "2c": Target(
        attempts.wave_degree,
        hint="If both errors are high, go up. If only the validation error is, look lower.",
        why="With only 12 validation rows the curve is bumpy, so a winner owes something to luck.",
    ),
    "3a": Formula(
        lambda value, training: (value - training.mean()) / training.std(),
        [(16.0, [8.0, 12.0]), (0.0, [1.0, 2.0, 9.0])],
        hint="Subtract training.mean(), and then divide by training.std(). Mind the brackets.",
        why="The new value has no say in μ or σ.",
    ),
    "3b": Choice(
        "lower λ",
        {"raise λ": ""},
        hint="A high training error means underfitting. Which way frees the coefficients?",
        why="The model underfits, so it needs more freedom.",
    ),
    "3c": Target(
        attempts.wave_lam,
        hint="If both errors are high, λ is too large. If only one is, λ is too small.",
        why="The degree is still 12; the penalty has tamed it.",
    ),
    "4a": Choice(
        "high variance",
        {"high bias": ""},
        hint="Is the training error above the target, or below? Is the gap still closing?",
        why="Training error beats the target and the gap is closing, so more rows should help.",
    ),
    "4b": Number(
        12,
        within=0.02,
        slips={1.2: "Error does not fall in proportion to the number of rows."},
        hint="Training error does not fall with more rows, and validation error stays above it.",
        why="The curves have met. Ten times the data buys almost nothing.",
    ),
    "4c": Number(
        9,
        slips={8: "Count the intercept too."},
        hint="A line, of degree 1, can pass through any 2 points. How many has degree 8?",
        why="Nine coefficients can fit nine points, so zero training error there means nothing.",
    ),
    "5a": Choices(
        _FOR_VARIANCE,
        dict.fromkeys(_FOR_BIAS, "One of those adds flexibility, but J_train is already low."),
        hint="The gap is wide. Which three remedies narrow it?",
        why="This is high variance: the training error beats the target, and the gap is wide.",
    ),
    "5b": Choices(
        _FOR_BIAS,
        dict.fromkeys(_FOR_VARIANCE, "One of those narrows the gap, but is there a gap to narrow?"),
        hint="Compare the training error with 20,000. Which three remedies lower it?",
        why="This is high bias. Run houses.try_remedies() to see which helps most.",
    ),
    "5c": Number(
        10,
        slips={3: "More examples do not lower the training error.", 2: "That is the gap."},
        hint="With no gap, the two errors are equal.",
        why="That is still far from 3. Most of this problem is bias, which data does not fix.",
    ),
    "6a": Number(
        221,
        within=0,
        slips={210: "Count both layers, with an intercept for every unit."},
        hint="Use (a + 1) × b for the hidden layer, and again for the output.",
        why="21 × 10 for the hidden layer, and 11 × 1 for the output.",
    ),
    "6b": Choice(
        "higher λ",
        dict.fromkeys(("more units", "more layers", "lower λ"), ""),
        hint="That adds flexibility. With a training error near zero, is flexibility lacking?",
        why="It overfits, and a penalty restrains it without giving up its size.",
    ),
    "6c": Target(
        attempts.spiral_width,
        hint="While the training error is high too, the network needs more units.",
        why="A spiral takes many bends, and each unit supplies one.",
    ),
}
