"""The exercises and quiz of the lesson on neural networks."""

from collections.abc import Callable

import numpy as np

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

Array = np.ndarray


@exercise(
    cases=lambda: [(2, 3), (6, 20), (784, 100)],
    hints=[
        "Each hidden unit has a slope for every feature, and an intercept.",
        "The output is one more unit. Its features are the hidden units.",
    ],
    reasoning="Our ring network has 13 weights. With 784 pixels and 100 units there are 78,601, often more than there are rows.",
)
def count_weights(p: int, width: int) -> int:
    return (p + 1) * width + width + 1


@count_weights.mistake("You have left out either the intercepts or the output. Count both.")
def _slopes_or_hidden_layer(p: int, width: int) -> int:
    return (p + 1) * width


@count_weights.mistake("That is W alone. Add the weights in b, v and c.")
def _first_slopes(p: int, width: int) -> int:
    return p * width


@count_weights.mistake("One short: the output has an intercept of its own.")
def _one_short(p: int, width: int) -> int:
    return (p + 1) * width + width


def _bowl(w: Array) -> Array:
    return 2 * (w - 1)


@exercise(
    cases=lambda: [
        (_bowl, np.array([3.0, -2.0]), 0.1, 0.5, 4),
        (np.sinh, np.array([1.0, 0.5, -1.0]), 0.2, 2.0, 3),
    ],
    hints=[
        "The penalty's gradient is `decay * w`. Add it to `gradient(w)`.",
        "In a loop: `w = w - rate * (gradient(w) + decay * w)`.",
    ],
    reasoning="Each step multiplies the weights by 1 − rate × decay as well as following the loss, hence the name. A weight stays large only while the data keep pushing it up.",
)
def descend_with_decay(
    gradient: Callable[[Array], Array], w: Array, rate: float, decay: float, steps: int
) -> Array:
    for _ in range(steps):
        w = w - rate * (gradient(w) + decay * w)
    return w


@descend_with_decay.mistake("The penalty is missing. Its gradient is `decay * w`.")
def _no_decay(gradient: Callable, w: Array, rate: float, decay: float, steps: int) -> Array:
    return descend_with_decay.solution(gradient, w, rate, 0, steps)


@descend_with_decay.mistake("The rate must multiply the penalty's gradient too.")
def _unscaled(gradient: Callable, w: Array, rate: float, decay: float, steps: int) -> Array:
    return descend_with_decay.solution(gradient, w, rate, decay / rate, steps)


@descend_with_decay.mistake("The ½ cancels the 2 from the square, so the gradient is `decay * w`.")
def _doubled(gradient: Callable, w: Array, rate: float, decay: float, steps: int) -> Array:
    return descend_with_decay.solution(gradient, w, rate, 2 * decay, steps)


@descend_with_decay.mistake("You are climbing. The gradient points uphill, so subtract it.")
def _uphill(gradient: Callable, w: Array, rate: float, decay: float, steps: int) -> Array:
    return descend_with_decay.solution(gradient, w, -rate, decay, steps)


@exercise(
    cases=lambda: [
        ([0.7, 0.5, 0.6, 0.4, 0.45, 0.5, 0.3], 2),
        ([0.7, 0.5, 0.6, 0.4, 0.45, 0.5, 0.3], 1),
        ([0.7, 0.5, 0.6, 0.4, 0.45, 0.5, 0.3], 3),
        ([0.6, 0.4, 0.4, 0.7, 0.6, 0.5, 0.2], 3),
        ([0.3, 0.5, 0.4, 0.2], 2),
        ([0.3, 0.3, 0.2], 1),
        ([4200.0, 3100.0, 3150.0, 2800.0, 2799.5], 2),
    ],
    hints=[
        "Walk along the list, and remember the position of the lowest loss so far.",
        "Leave the loop once the current position is `patience` past that one.",
    ],
    reasoning="Too little patience mistakes a plateau or a bump for the end. More patience costs only time, since the best weights are kept.",
)
def epoch_to_keep(losses: list[float], patience: int) -> int:
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best


@epoch_to_keep.mistake("That is the lowest of the whole list, but training may stop before it.")
def _never_stops(losses: list[float], patience: int) -> int:
    return int(np.argmin(losses))


@epoch_to_keep.mistake("That is where training stops. Return the best position up to then.")
def _last(losses: list[float], patience: int) -> int:
    return min(epoch_to_keep.solution(losses, patience) + patience, len(losses) - 1)


@epoch_to_keep.mistake("That is the lowest loss. Return its position in the list.")
def _the_loss(losses: list[float], patience: int) -> float:
    return losses[epoch_to_keep.solution(losses, patience)]


@epoch_to_keep.mistake("The failures must come in a row. Start counting again at each new low.")
def _never_resets(losses: list[float], patience: int) -> int:
    failed = np.r_[False, losses[1:] >= np.minimum.accumulate(losses)[:-1]]
    return int(np.argmin(np.array(losses)[failed.cumsum() < patience]))


@epoch_to_keep.mistake("A loss that only equals the lowest does not beat it. Compare with `<`.")
def _ties_win(losses: list[float], patience: int) -> int:
    tilted = [loss - 1e-9 * epoch for epoch, loss in enumerate(losses)]
    return epoch_to_keep.solution(tilted, patience)


@epoch_to_keep.mistake("You wait one epoch too long. Stop as soon as `patience` have passed.")
def _too_patient(losses: list[float], patience: int) -> int:
    return epoch_to_keep.solution(losses, patience + 1)


add_quiz(
    "neural_networks",
    question(
        "You remove the tanh from a network with 100 hidden units. What boundaries can it draw?",
        wrong(
            "Polygons with up to 100 sides",
            "The corners come from the bend in each unit. Without it there are none.",
        ),
        wrong(
            "The same ones, after more epochs",
            "No amount of training finds a shape that the model cannot express.",
        ),
        right(
            "Only a single straight line",
            "A weighted sum of weighted sums is one weighted sum. It is logistic regression again.",
        ),
    ),
    question(
        "Why does training start from random weights, instead of giving them all one value?",
        wrong(
            "It ensures that the lowest loss is found.",
            "Nothing ensures that. Different starts can end in different valleys.",
        ),
        right(
            "Units that start alike would stay alike.",
            "They would get the same gradient at every step, so the layer would act as one unit.",
        ),
        wrong(
            "It stops the network from fitting the noise.",
            "A wide network overfits happily from a random start.",
        ),
    ),
    question(
        "Your gradients pass the numerical check, but the training loss leaps up and down. What do you try?",
        wrong(
            "More hidden units",
            "Too few units make the loss settle at a high value. They do not make it leap.",
        ),
        right(
            "A lower learning rate",
            "The direction is right, but the steps are so long that they overshoot the valley.",
        ),
        wrong(
            "A larger test set",
            "The test set plays no part in training, so the training loss would be just the same.",
        ),
    ),
    question(
        "You keep the epoch with the lowest loss on your test set, and report that loss. What is wrong?",
        right(
            "The reported loss will tend to be too low.",
            "It is the winner's curse. Stop on validation rows, and keep the test set for the end.",
        ),
        wrong(
            "Nothing, as no gradient came from those rows.",
            "Choosing is a way of learning too. Those rows picked one model out of hundreds.",
        ),
        wrong(
            "The reported loss will tend to be too high.",
            "The lowest of many noisy scores tends to be lucky, so the bias runs the other way.",
        ),
    ),
)
