"""Lessons 7 to 12."""

from diagwidgets.course.checks import Choice, Choices, Exercise, Formula, Number, Target
from diagwidgets.course.exercises import attempts

EXERCISES: dict[str, Exercise] = {
    "7a": Choice(
        "1001",
        {"2001": "A word counts once, however often it appears."},
        listed=False,
        hint="Write four digits: 1 for each vocabulary word that appears, and 0 for the others.",
        why="Case and repeats do not count, and “cheap” is not in the vocabulary.",
    ),
    "7b": Choice(
        "within noise",
        {"a real gain": ""},
        hint="Compare 20 − 16 with twice the square root of 20 + 16.",
        why="It is 4 ahead, and luck could explain 12.",
    ),
    "7c": Number(
        400,
        slips={800: "That is under 10%, but so is a smaller one."},
        hint="Sweep all five sizes, and look for the first validation error under 0.1.",
        why="The commonest words, such as “your”, say little. The telltale ones are rarer.",
    ),
    "8a": Formula(
        lambda error, read, tagged: error * (1 - tagged / read),
        [(0.1, 100, 20), (0.08, 50, 35)],
        hint="The tag's share is tagged / read. The ceiling is the error that would be left.",
        why="A rare tag leaves the error almost where it was, however well you fix it.",
    ),
    "8b": Choice(
        "blurred",
        {"dogs": "A perfect fix for a rare kind is a small gain.", "dark": ""},
        hint="Work out how many of the 100 mistakes each would remove.",
        why="That removes 15 mistakes, against 10 for the dark photos and 8 for the dogs.",
    ),
    "8c": Target(
        attempts.false_alarms,
        hint="Type kind = ham in Filter, leave Sample 100 off, and read the count of rows.",
        why="Losing honest mail is worse than seeing spam. Lesson 10 shows how to trade the two.",
    ),
    "9a": Number(
        0.2,
        slips={
            0.8: "That is the recall. Precision divides by the number flagged.",
            0.983: "That is the accuracy.",
            20: "Give a share from 0 to 1, not a percentage.",
        },
        hint="Of the people who were flagged, what share are ill?",
        why="Four alarms in five are false, although the test is over 98% accurate.",
    ),
    "9b": Formula(
        lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn),
        [(40, 160, 10), (9, 1, 21)],
        hint="Work out precision and recall first, and then 2PR / (P + R).",
        why="It simplifies to 2 TP / (2 TP + FP + FN). True negatives play no part.",
    ),
    "9c": Choice(
        "B",
        {"A": "A has the best plain average, but misses most positives.", "C": ""},
        hint="F1 stays near the smaller of the two. Work out 2PR / (P + R) for each.",
        why="B scores 0.47, A 0.26 and C 0.10. The plain average would have put B last.",
    ),
    "10a": Choices(
        ("recall", "false alarms"),
        {
            "precision": "Precision usually does go up.",
            "misses": "Flagging fewer people can miss more of the ill.",
        },
        hint="A higher threshold only ever takes flags away. Which two can that not raise?",
        why="Taking flags away can lose true positives and false alarms, but add neither.",
    ),
    "10b": Number(
        0.95,
        within=0.002,
        slips={0.05: "Spam is positive, so a lost honest message is a false positive."},
        hint="Decide which mistake is the false positive, and use the formula for t*.",
        why="19 / (19 + 1). Costly false alarms call for a high threshold.",
    ),
    "10c": Target(
        attempts.clinic_threshold,
        hint="Raise the threshold for more precision, and lower it for more recall.",
        why="Only a narrow range gives both, so do not count on both for new patients.",
    ),
    "11a": Choices(
        ("digits", "grammar"),
        {
            "salary": "Could anyone tell your salary from your height?",
            "dice": "Past rolls of a fair die say nothing about the next.",
        },
        hint="For which could a person give the answer from the features alone?",
        why="A person can do both, so the features hold the answer.",
    ),
    "11b": Choice(
        "more columns",
        {
            "more houses": "Its learning curve is already flat.",
            "a larger model": "Higher degrees did not help. What would the estate agent ask for?",
        },
        hint="What does the model lack?",
        why="What it lacks is information about each house.",
    ),
    "11c": Target(
        attempts.houses,
        hint="Drag Training size until the validation curve crosses the line for your target.",
        why="With size alone, no number of houses would have been enough.",
    ),
    "12a": Choice(
        "groups",
        {"folds": "Each fold would still mix one patient's X-rays.", "ignore": "", "order_by": ""},
        hint="What if one patient's X-rays land in both the training and the test rows?",
        why="Otherwise the model could score well just by recognising patients.",
    ),
    "12b": Number(
        320,
        within=0,
        slips={400: "One part is held out each time.", 80: "That is the part that validates."},
        hint="Take away the test rows, cut the rest in five, and fit on four of the parts.",
        why="Four parts of 80. Each of the 400 rows validates exactly once.",
    ),
    "12c": Choice(
        "too low",
        {"too high": "", "fair": "The test rows have now had a part in the choice."},
        hint="Remember the contest in lesson 1: the winner was partly lucky.",
        why="The test rows have become validation rows. A fair estimate now needs fresh ones.",
    ),
}
