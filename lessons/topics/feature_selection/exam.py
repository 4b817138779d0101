"""Questions on this lesson for ``mlcourse exam``."""

from numpy.random import Generator

from mlcourse.classroom.exam import Choice, Code, Number, pick


def find_the_leak(rng: Generator) -> Choice:
    steps = {
        "Coding the categories": "MeanTargetEncoder()",
        "Copying rare rows": "RandomOverSampler()",
        "Choosing the features": f"SelectKBest(k={rng.integers(5, 30)})",
    }
    right = pick(rng, [*steps, "None of them"])
    before = (
        f"X, y = apply({steps[right]}, X, y)  # fits it, and uses it\n" if right in steps else ""
    )
    inside = "".join(f"    {code},\n" for step, code in steps.items() if step != right)
    options = dict.fromkeys(steps, "It is in the pipeline, so it learns from training rows alone.")
    options["None of them"] = "One step sees every row's target before the rows are split."
    options[right] = (
        "It uses the targets of rows that are later used to test."
        if before
        else "Every step is fitted anew inside each fold."
    )
    code = f"{before}model = make_pipeline(\n{inside}    LogisticRegression(),\n)\ncross_val_score(model, X, y, cv=5).mean()"
    return Choice(
        "Each step below uses the target when it is fitted. A pipeline fits its steps to training rows only. Which step makes the score too hopeful?",
        options,
        right,
        Code(code),
    )


def features_found_in_noise(rng: Generator) -> Number:
    features, level = 100 * rng.integers(5, 60), pick(rng, [0.01, 0.02, 0.05])
    return Number(
        f"A table has {rng.integers(40, 90)} rows and {features} features, all of them noise. You keep each feature whose correlation with the target has a p-value under {level}. How many do you keep, on average?",
        round(features * level),
        f"Each passes by luck with chance {level}, however many rows there are: {features} × {level}.",
        digits=0,
        mistakes={0: "Noise passes a test as often as the test's level allows."},
    )
