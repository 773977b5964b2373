from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.metrics import f1_score
from xgboost import DMatrix, XGBClassifier

from dvfi.data import hospital
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.prepare import prepare
from dvfi.data.sources import load
from dvfi.data.split import split
from dvfi.errors import InputError

SPEC = DatasetSpec(**yaml.safe_load((Path(__file__).parents[2] / "conf/dataset/hospital.yaml").read_text()))


@pytest.fixture(scope="module")
def dataset():
    return prepare(load(SPEC), SPEC, Protocol())


def test_the_raw_records_have_the_papers_shape():
    frame = hospital.records(5001).to_pandas()
    assert frame.shape == (5001, 152)
    assert frame.isna().all().sum() == 21
    assert (frame.dropna(axis="columns").nunique() == 1).sum() == 1
    assert frame.duplicated().sum() == 1
    assert frame.groupby("episode_id")["bed"].nunique().max() > 1
    assert frame.groupby("patient_id")["episode_id"].nunique().max() > 1
    assert (frame["discharged"] >= frame["admitted"]).all()


def test_the_seed_decides_the_records():
    assert hospital.records(1000, seed=1).equals(hospital.records(1000, seed=1))
    assert not hospital.records(1000, seed=1).equals(hospital.records(1000, seed=2))


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="1,000 rows"):
        hospital.records(10)


def test_the_default_prepares_to_the_papers_sample(dataset):
    assert dataset.synthetic
    assert dataset.table.n_rows == 4592
    table_1 = [18, 26, 101, 107, 133, 174, 280, 3753]
    np.testing.assert_allclose(np.sort(dataset.target.counts()), table_1, atol=1)
    kinds = Counter(column.kind.value for column in dataset.table)
    assert (kinds["number"], kinds["date"], kinds["identifier"], kinds["category"] + kinds["flag"]) == (10, 5, 2, 114)
    result = split(dataset, seed=0)
    assert result.encoder.matrix(result.test.without(result.hidden)).shape == (1148, 174)


@pytest.mark.slow
def test_the_signal_columns_rank_first_by_shap_and_permutation(dataset):
    result = split(dataset, seed=0)
    train, test = (result.encoder.matrix(rows.without(result.hidden)) for rows in (result.train, result.test))
    model = XGBClassifier(n_estimators=40, max_depth=4, n_jobs=1).fit(train.to_numpy(), result.y_train)
    rng = np.random.default_rng(0)

    def score(shuffled=None):
        X = test.to_numpy(copy=True)
        if shuffled is not None:
            rng.shuffle(X[:, shuffled])
        return f1_score(result.y_test, model.predict(X), average="weighted")

    guess = np.full(len(test), np.bincount(result.y_train).argmax())
    assert f1_score(result.y_test, guess, average="weighted") + 0.05 < score() < 0.95
    shap = np.abs(model.get_booster().predict(DMatrix(test.to_numpy()[:200]), pred_contribs=True)).mean(axis=(0, 1))
    for importance in (shap[:-1], -np.array([score(j) for j in range(test.shape[1])])):
        assert set(test.columns[np.argsort(-importance)[: len(hospital.SIGNAL)]]) == hospital.SIGNAL
