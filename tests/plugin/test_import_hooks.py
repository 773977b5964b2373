import sys

from tests.commands import all_runs, command

SCRIPT = """
import sys
import mlflow
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB
import dvfi

mlflow.autolog(log_models=False, silent=True)
X, y = load_wine(return_X_y=True, as_frame=True)
with mlflow.start_run():
    model = GaussianNB().fit(X[::2], y[::2])
    assert "xgboost" not in sys.modules
    dvfi.log_analysis(model, X[::2], y[::2], X[1::2], y[1::2], importance="fast")

import xgboost
xgboost.XGBClassifier(n_estimators=2, max_depth=3).fit(X, y)
"""


def test_dvfi_imports_xgboost_while_autologging_waits_for_it(tracking_uri, tmp_path):
    command(tmp_path, sys.executable, "-c", SCRIPT)
    analysed, boosted = sorted(all_runs(tracking_uri), key=lambda run: run.info.start_time)
    assert analysed.data.tags["dvfi.format"] == "1"
    assert "max_depth" not in analysed.data.params
    assert boosted.data.params["max_depth"] == "3"
