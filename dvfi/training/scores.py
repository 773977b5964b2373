"""The nine scores of the paper's Table 2, and log loss. Labels are positions among the classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Codes

type Scores = dict[str, float]

SMALLEST_PROBABILITY = 1e-15


def confusion(y: Codes, predicted: Codes, n_classes: int) -> NDArray[np.intp]:
    """Row counts, by true class and then by predicted class."""
    cells = y.astype(np.intp) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def label_scores(counts: NDArray[np.intp]) -> Scores:
    """Precision, recall and F1 of a confusion count. As in scikit-learn, a class that never occurs is not averaged."""
    right, true, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    occurs = true + predicted > 0
    scores = {}
    for name, chances in (("precision", predicted), ("recall", true), ("f1", (true + predicted) / 2)):
        by_class = right / np.maximum(chances, 0.5)
        scores[f"{name}_micro"] = float(right.sum() / true.sum())
        scores[f"{name}_macro"] = float(by_class[occurs].mean())
        scores[f"{name}_weighted"] = float(by_class @ true / true.sum())
    return scores


def score(y: Codes, probabilities: NDArray[Any]) -> Scores:
    """Every score of predicted probabilities, shaped (rows, classes)."""
    counts = confusion(y, probabilities.argmax(axis=1), probabilities.shape[1])
    of_truth = probabilities[np.arange(len(y)), y].astype(np.float64)
    return label_scores(counts) | {"log_loss": float(-np.log(np.fmax(of_truth, SMALLEST_PROBABILITY)).mean())}


def skill(y: Codes, probabilities: NDArray[Any], blocks: Codes | None = None) -> float:
    """By how many standard deviations the probability given to the truth exceeds that under shuffled labels.

    The mean and variance over all shuffles have a closed form (Hoeffding, 1951). Any guess has an expected skill of 0,
    whereas in F1 a coin beats the majority class. Rows of one block that rise and fall together count for less.
    """
    counts = np.bincount(y, minlength=probabilities.shape[1])
    centred = probabilities - probabilities.mean(axis=0, dtype=np.float64)
    centred -= (centred @ counts / len(y))[:, None]
    variance = (centred**2 @ counts).sum() / max(1, len(y) - 1)
    lead = centred[np.arange(len(y)), y]
    if blocks is not None:
        variance = max(variance, (np.bincount(blocks, lead - lead.mean()) ** 2).sum())
    return float(lead.sum() / np.sqrt(variance)) if variance > 1e-18 else 0.0


def majority_guess(y_train: Codes, n_rows: int, n_classes: int) -> NDArray[np.float64]:
    """The probabilities of a model that knows only how common each class is."""
    return np.broadcast_to(np.bincount(y_train, minlength=n_classes) / len(y_train), (n_rows, n_classes))
