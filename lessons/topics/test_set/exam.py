"""Questions on this lesson for ``mlcourse exam``."""

from numpy.random import Generator

from mlcourse.classroom.exam import Choice, Number, by_situation, number_from, pick

from . import exercises


def is_the_score_fair(rng: Generator) -> Choice:
    many = 10 * rng.integers(3, 20)
    return by_situation(
        rng,
        "As an estimate for the model that is then used, what is that score on average?",
        {
            "Too hopeful": (
                "Rows that helped to choose a model flatter it.",
                [
                    f"You cross-validate {many} similar candidates on a large table, and report the best one's score.",
                    f"You try {many} seeds, keep the model with the best test score, and report that score.",
                ],
            ),
            "About right": (
                "Rows that played no part in any choice give a fair score of the model that they test.",
                [
                    f"You choose among {many} candidates on training rows, score the winner once on rows locked away from the start, and use that very model.",
                    f"A vendor tuned its model in {many} ways. You score it once, as it is, on a random sample of your own cases.",
                ],
            ),
            "Too gloomy": (
                "A model fitted to fewer rows than the final one tends to do worse.",
                [
                    f"You fit one fixed learner to half of {many} rows, score it on the rest, and then refit it to them all.",
                    f"You report the mean out-of-bag score of one fixed learner over {many} bootstrap samples, and then fit it to all the rows.",
                ],
            ),
        },
    )


def count_the_mistakes(rng: Generator) -> Number:
    found, missed, alarms = rng.integers([20, 3, 14], [50, 12, 30])
    rates = (found + missed) / 200, found / 200, (found + alarms) / 200
    place, asked = pick(rng, enumerate(["misses", "false alarms"]))
    return number_from(
        exercises.mistakes_from_report,
        200,
        *rates,
        text=f"A report on 200 test rows gives a prevalence of {rates[0]}, a detection rate of {rates[1]} and a detection prevalence of {rates[2]}. How many {asked} were there?",
        why=f"{found + missed} rows are positive and {found + alarms} were flagged. {found} are both.",
        digits=0,
        read=lambda counts: counts[place],
        reworded={
            "`int` rounds down, so 3.93 rows become 3. Use `round`.": "You rounded a count down. Take the nearest whole number."
        },
    )


def chance_of_a_lucky_winner(rng: Generator) -> Number:
    models, chance = rng.integers(10, 60), rng.integers(1, 5)
    return Number(
        f"You score {models} useless models, whose guesses are independent. Each has a {chance}% chance of reaching the mark that you have set. What is the chance that the best of them reaches it, from 0 to 1?",
        1 - (1 - chance / 100) ** models,
        f"All fail with chance {1 - chance / 100}^{models}. Take that from 1.",
        mistakes={
            chance / 100: "That is the chance for one model named in advance.",
            models * chance / 100: "Adding the chances gives only an upper bound.",
        },
    )
