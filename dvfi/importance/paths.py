"""How to predict a model's mixed rows. A kernel is chosen by exact type, and all else is predicted in full."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import Normalizer

from dvfi.importance import boosters
from dvfi.importance.additive import AdditiveMixer
from dvfi.importance.classifier import Classifier
from dvfi.importance.heads import additive, from_logits
from dvfi.importance.mixing import GeneralMixer, Mixer, Walker
from dvfi.importance.nodes import forest_inputs, forest_nodes, is_forest, xgboost_nodes
from dvfi.importance.pipeline import Stages, stages_of, steps, take_apart
from dvfi.importance.rewalking import TreeMixer
from dvfi.importance.rows import Floats, Rows, column_names, dense

MOST_CELLS = 2**25


def walker(classifier: Classifier, rows: Rows) -> Walker:
    """For sampled SHAP."""
    general = GeneralMixer(classifier, rows)  # Its first prediction also lets the model refuse the rows.
    return _additive(classifier, rows) or general


def shuffler(classifier: Classifier, rows: Rows, threads: int) -> Mixer:
    """For permutation importance."""
    general = GeneralMixer(classifier, rows)
    return _additive(classifier, rows) or _trees(classifier, rows, general.unmixed, threads) or general


def _additive(classifier: Classifier, rows: Rows) -> AdditiveMixer | None:
    *front, estimator = steps(classifier.model)
    normalised = bool(front) and type(front[-1]) is Normalizer and front[-1].norm == "l2"
    model = additive(estimator, normalised=normalised)
    stages = model and stages_of(front[:-1] if normalised else front, estimator, column_names(rows))
    if not model or not stages or _too_wide(stages, rows):
        return None
    return AdditiveMixer(model, dense(stages.transform(rows), np.float64), stages.owner, stages.n_columns)


def _trees(classifier: Classifier, rows: Rows, probabilities: Floats, threads: int) -> TreeMixer | None:
    stages = take_apart(classifier.model, column_names(rows))
    if stages is None or _too_wide(stages, rows):
        return None
    if is_forest(model := stages.estimator):
        inputs = forest_inputs(model, stages.transform(rows))
        return TreeMixer(forest_nodes(model), inputs, stages.owner, probabilities.T, _from_votes)
    if boosters.is_xgboost(model) and _is_numeric(inputs := stages.transform(rows)):
        booster = boosters.predicting_trees(model, threads)
        if nodes := xgboost_nodes(booster):
            margins = boosters.xgboost_margins(model, booster, inputs)
            return TreeMixer(nodes, boosters.xgboost_inputs(model, inputs), stages.owner, margins, from_logits)
    return None


def _too_wide(stages: Stages, rows: Rows) -> bool:
    """The kernels need dense inputs, and the one-hot codes of very many values may fit in memory only if sparse."""
    return len(rows) * len(stages.owner) > max(MOST_CELLS, 4 * rows.size)


def _from_votes(votes: Floats) -> Floats:
    """Taking away a class's last vote leaves a rounding error, which log loss would read as a probability."""
    return votes * (votes > 1e-13)


def _is_numeric(inputs: Any) -> bool:
    return not isinstance(inputs, pd.DataFrame) or all(dtype.kind in "biuf" for dtype in inputs.dtypes)
