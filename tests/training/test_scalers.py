import numpy as np
import pytest

from dvfi.training.scalers import MaxScaler


@pytest.mark.parametrize(
    ("values", "scaled"),
    [
        ([1, 2, 4], [0.25, 0.5, 1]),
        ([-8, 2, 4], [-2, 0.5, 1]),
        ([1, np.nan, 4], [0.25, np.nan, 1]),
        ([-4, -2, 0], [-1, -0.5, 0]),
        ([-4, -2, -1], [-1, -0.5, -0.25]),
        ([0, 0, 0], [0, 0, 0]),
    ],
)
def test_a_feature_is_divided_by_its_maximum_and_keeps_its_order(values, scaled):
    column = np.array(values, dtype=float)[:, None]
    np.testing.assert_allclose(MaxScaler().fit_transform(column).ravel(), scaled)
