"""Models that add up a term for each input, and then apply a head to the sums: MLP, logistic regression, naive Bayes.

Sums and probabilities have a column for each row. A head may overwrite what it is given.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier

from dvfi.importance.rows import Floats

LOWEST_EXPONENT = -80.0  # Anything lower is as good as zero, and takes NumPy's slow path.
LARGEST_EXPANSION = 1e9  # Terms that cancel may be this large, and leave an error of 1e-7.

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda z: z,
    "logistic": lambda z: expit(z, out=z),
    "relu": lambda z: np.maximum(z, 0, out=z),
    "tanh": lambda z: np.tanh(z, out=z),
}


@dataclass(frozen=True)
class Additive:
    """The head takes linear sums, `bias + x @ slopes`, and square sums, `sum_i scales[i] * (x[i] - centres[i])**2`."""

    bias: Floats
    slopes: Floats  # (inputs, linear sums)
    centres: Floats  # (inputs, square sums)
    scales: Floats
    head: Callable[[Floats, Floats], Floats]


def additive(estimator: Any, *, normalised: bool) -> Additive | None:
    """The estimator's sums and head, if it has them. With `normalised`, each row is first divided by its length."""
    kind = type(estimator)
    if kind is GaussianNB:
        return _naive_bayes(estimator, normalised)
    if kind in (LogisticRegression, LogisticRegressionCV) and isinstance(estimator.coef_, np.ndarray):
        layers, activation = [(estimator.coef_.T, np.zeros(len(estimator.coef_)) + estimator.intercept_)], "identity"
    elif kind is MLPClassifier and (estimator.out_activation_ == "softmax" or estimator.n_outputs_ == 1):
        layers, activation = list(zip(estimator.coefs_, estimator.intercepts_, strict=True)), estimator.activation
    else:
        return None
    return _network(layers, ACTIVATIONS[activation], normalised)


def from_logits(logits: Floats) -> Floats:
    """Softmax. A single logit is that of the second of two classes."""
    if len(logits) == 1:
        odds = np.exp(np.clip(logits[0], LOWEST_EXPONENT, -LOWEST_EXPONENT))
        first = 1 / (1 + odds)
        return np.stack([first, odds * first])
    logits = np.ascontiguousarray(logits)
    logits -= logits.max(axis=0)
    np.exp(np.maximum(logits, LOWEST_EXPONENT, out=logits), out=logits)
    logits *= 1 / logits.sum(axis=0)
    return logits


def _network(layers: list[tuple[Floats, Floats]], activate: Callable[[Floats], Floats], normalised: bool) -> Additive:
    (slopes, bias), *later = layers

    def head(sums: Floats, squares: Floats) -> Floats:
        if normalised:
            sums *= _inverse_length(squares[0])
            sums += bias[:, None]
        for weights, intercepts in later:
            sums = weights.T @ activate(sums)
            sums += intercepts[:, None]
        return from_logits(sums)

    length = np.ones((len(slopes), int(normalised)))
    return Additive(np.zeros_like(bias) if normalised else bias, slopes, 0 * length, length, head)


def _naive_bayes(model: GaussianNB, normalised: bool) -> Additive | None:
    if len(model.classes_) == 1 or not (model.var_ > 0).all():
        return None
    means, scales = model.theta_.T, -0.5 / model.var_.T
    with np.errstate(divide="ignore"):
        constant = (np.log(model.class_prior_) - 0.5 * np.log(model.var_).sum(axis=1))[:, None]
    plain = Additive(np.empty(0), means[:, :0], means, scales, lambda _, squares: from_logits(squares + constant))
    if not normalised:
        return plain

    # With length r, (x / r - mean)**2 = x**2 / r**2 - 2 * mean * x / r + mean**2.
    offset = (scales * means**2).sum(axis=0)[:, None]
    if -offset.min() > LARGEST_EXPANSION:
        return None

    def head(sums: Floats, squares: Floats) -> Floats:
        inverse = _inverse_length(squares[-1])
        return from_logits((squares[:-1] * inverse + sums) * inverse + (offset + constant))

    with_length = np.column_stack([scales, np.ones(len(scales))])
    return Additive(np.zeros(len(offset)), -2 * scales * means, 0 * with_length, with_length, head)


def _inverse_length(squared: Floats) -> Floats:
    """Like scikit-learn's Normalizer, this leaves a row of zeros as it is."""
    return 1 / np.sqrt(np.where(squared < (10 * np.finfo(np.float64).eps) ** 2, 1, squared))
