import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

from dvfi.data.partition import folds
from dvfi.errors import InputError
from dvfi.training.models import ModelSpec, Range
from dvfi.training.search import Tuning, search

X, y = load_wine(return_X_y=True)
NEIGHBOURS = ModelSpec("knn", "sklearn.neighbors.KNeighborsClassifier", space={"n_neighbors": Range(1, 60, log=True)})


def tuned(model=NEIGHBOURS, scalers=("none", "normalizer", "standard"), rows=1000, **options):
    return search(model, scalers, X, y, None, tuning=Tuning(12, 5, rows), **{"seed": 0} | options)


def test_the_winners_score_is_scikit_learns_cross_validation():
    winner = tuned()
    pipeline = NEIGHBOURS.pipeline(winner.scaler, winner.hyperparameters, 0)
    expected = cross_val_score(pipeline, X, y, cv=folds(y, None, 5, 0), scoring="f1_weighted").mean()
    assert winner.trials.query("state == 'COMPLETE'")["value"].max() == pytest.approx(expected)


def test_the_scaler_is_searched_and_poor_trials_stop_early():
    winner = tuned()
    assert winner.scaler == "standard"
    assert winner.trials.query("scaler != 'standard'")["folds"].max() < 5


def test_the_search_depends_on_the_seed_and_not_on_the_threads():
    assert_frame_equal(tuned().trials, tuned(threads=3).trials)
    assert not tuned().trials.equals(tuned(seed=1).trials)


def test_a_large_table_is_sampled():
    assert tuned(rows=100).rows == 100


def test_a_trial_that_fails_does_not_stop_the_search():
    model = ModelSpec("knn", NEIGHBOURS.estimator, space={"n_neighbors": Range(choices=[3, 5000])})
    winner = tuned(model)
    assert "FAIL" in set(winner.trials["state"])
    assert winner.hyperparameters == {"n_neighbors": 3}


def test_a_search_in_which_every_trial_fails_fails():
    with pytest.raises(ValueError, match="n_neighbors"):
        tuned(ModelSpec("knn", NEIGHBOURS.estimator, params={"n_neighbors": 5000}))


def test_a_misspelt_hyperparameter_is_named():
    with pytest.raises(InputError, match='Did you mean "n_neighbors"'):
        ModelSpec("knn", NEIGHBOURS.estimator, space={"n_neighbours": Range(1, 5)})


@pytest.mark.parametrize(
    ("trees", "scaler", "imputed"), [(True, "minmax", False), (True, "normalizer", True), (False, "none", True)]
)
def test_only_trees_behind_a_per_feature_scaler_see_missing_numbers(trees, scaler, imputed):
    pipeline = ModelSpec("m", NEIGHBOURS.estimator, trees=trees).pipeline(scaler, {}, 0)
    assert np.isfinite(pipeline[:-1].fit_transform([[1.0, 2.0], [np.nan, 3.0]])).all() == imputed
