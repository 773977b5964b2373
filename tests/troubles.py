"""Classifiers that fail in each way that a job can."""

import os
import signal
import time

import yaml
from sklearn.naive_bayes import GaussianNB


class Quoting(GaussianNB):
    def fit(self, X, y):
        print(X.tolist())
        raise ValueError(f"Cannot fit {X.tolist()}")


class Killed(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)


class Hungry(GaussianNB):
    def fit(self, X, y):
        raise MemoryError


class Hanging(GaussianNB):
    def fit(self, X, y):
        time.sleep(3600)


def config_dir(folder):
    """A folder for `--config-dir`, in which each of them is a model."""
    (folder / "conf/model").mkdir(parents=True)
    for kind in (Quoting, Killed, Hungry, Hanging):
        name = kind.__name__.lower()
        model = {"name": name, "estimator": f"tests.troubles.{kind.__name__}"}
        (folder / f"conf/model/{name}.yaml").write_text(yaml.safe_dump(model))
    return folder / "conf"
