import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from benchmarks.planted import Planted
from dvfi.analysis import fit_thresholds
from dvfi.report.thresholds import thresholds_files
from dvfi.report.thresholds_text import answer, guarantee, rules_table
from tests.analysis.evidence import evidence, run, table

HOSTILE = "=1+1 <script>alert(1)</script> $\\nope{$"


def fitted(n, safe_rungs=2, **changes):
    features = table([1.0, 0.5, 0], variability=[0.1, 0.3, 0.9], cov=[1, -2, np.inf])
    datasets = [Planted(number, safe_rungs=safe_rungs) for number in range(n)]
    return fit_thresholds(evidence([run(dataset, features=features, **changes) for dataset in datasets]))


def test_the_page_opens_with_the_answer_and_a_name_stays_text():
    fit = fitted(1, dataset=HOSTILE)
    files = thresholds_files(fit)
    page = BeautifulSoup(files["report.html"], "html.parser")
    assert page.main.p.text == answer(fit)[0]
    assert HOSTILE in page.main.text
    assert not page.main.find("script")
    assert pd.read_csv(io.BytesIO(files["tables/datasets.csv"]))["dataset"].tolist() == [f"'{HOSTILE}"]
    images = [Image.open(io.BytesIO(content)) for name, content in files.items() if name.startswith("figures/")]
    assert [image.format for image in images] == ["PNG"] * len(page.find_all("img")) == ["PNG"] * 3


def test_too_few_datasets_are_marked_and_told_how_many_are_needed():
    fit = fitted(3)
    assert guarantee(fit).startswith("Uncertified: a risk of 10% needs 9 datasets with retraining, and this has 3.")
    assert rules_table(fit).rows[0][1].endswith("*")


@pytest.mark.parametrize(("safe_rungs", "first", "last"), [(2, "drop features", "Certified"), (0, "no safe", "No cut")])
def test_nine_datasets_certify_a_cut_or_say_that_there_is_none(safe_rungs, first, last):
    fit = fitted(9, safe_rungs)
    assert first in answer(fit)[0]
    assert guarantee(fit).startswith(last)


def test_a_page_is_made_with_no_retraining_and_no_importance():
    found = evidence([run(Planted(0), features=table([0.0, 0.0]))])
    files = thresholds_files(fit_thresholds(replace(found, ladders=pd.DataFrame())))
    assert b"no run was retrained" in files["report.html"]
    assert "figures/loss.png" not in files
