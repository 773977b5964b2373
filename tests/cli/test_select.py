import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import dvfi
from dvfi.cli.main import main


def visits(n=400, seed=0):
    """The outcome follows from the score and from the month of admission."""
    rng = np.random.default_rng(seed)
    score, admitted = rng.normal(size=n).round(2), pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.choice(730, n), "D")
    return pd.DataFrame(
        {
            "patient_id": [f"P{i}" for i in range(n)],
            "score": score,
            "site": "Cork",
            "ward": rng.choice(["north", "south", "east", None], n),
            "weight": np.where(rng.random(n) < 0.1, np.nan, rng.normal(70, 9, n).round(1)),
            "smoker": rng.random(n) < 0.3,
            "admitted": admitted,
            "outcome": np.where(score + 3 * (admitted.month > 6) > 1.5, "died", "home"),
        }
    )


@pytest.fixture
def file(tmp_path):
    visits().to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path / "visits.csv"


@pytest.fixture
def select(capsys):
    def run(*words):
        assert main(["select", *map(str, words), "--json"]) == 0
        answer = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        return answer | {"columns": {column["name"]: column for column in answer["columns"]}}

    return run


def kept(answer):
    return [name for name, column in answer["columns"].items() if column["keep"]]


def test_the_json_has_a_verdict_and_the_metrics_of_each_column(select, file):
    answer, frame = select(file, "--target", "Outcome"), visits()
    assert answer["rows"] == 400
    assert list(answer["columns"]) == list(frame)[:-1]
    assert {"score", "admitted"} <= set(kept(answer)) <= set(frame) - {"patient_id", "site"}
    score = answer["columns"]["score"]
    assert score["kind"] == "number"
    assert score["variability"] == frame["score"].nunique() / 400
    assert score["cov"] == pytest.approx(frame["score"].std() / frame["score"].mean())


def test_an_infinite_cov_is_valid_json(select, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n-1,x\n1,z\n")
    assert select(tmp_path / "t.csv")["columns"]["a"]["cov"] == "inf"


def test_people_are_told_a_dates_useful_parts_and_that_kept_is_not_anonymous(file, capsys):
    assert main(["select", str(file), "--target", "outcome"]) == 0
    text = capsys.readouterr().out
    date = next(line for line in text.splitlines() if line.split()[:2] == ["keep", "admitted"])
    assert {"quarter", "month", "week"} & set(date.partition("useful parts:")[2].replace(",", " ").split())
    assert "useful, not anonymous" in text


def test_the_output_holds_the_kept_columns_and_the_target_in_every_row(select, file, tmp_path):
    file.write_text(f"{file.read_text()}P400,1.50,Cork,north,,False,2024-01-01,\n")
    answer = select(
        file, "--target", "outcome", "--keep", "patient_id", "--drop", "ward", "--output", tmp_path / "o.csv"
    )
    source, output = (pd.read_csv(path, dtype=str, na_filter=False) for path in (file, tmp_path / "o.csv"))
    assert "patient_id" in output
    assert "ward" not in output
    pd.testing.assert_frame_equal(output, source[[*kept(answer), "outcome"]])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--output", "o.txt"], "End it in .csv"),
        (["--output", "absent/o.csv"], "No folder absent"),
        (["--output", "broken.csv"], "never overwritten"),
        ([], "Line 3 of broken.csv"),
    ],
)
def test_a_wrong_output_is_refused_before_the_table_is_read(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.csv").write_text("a,b\n1,2\n3\n")
    assert main(["select", "broken.csv", *words]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error


def test_a_dataset_file_is_valued_as_collapsed_and_keeps_what_rebuilds_it(select, tmp_path):
    rng = np.random.default_rng(0)
    start, days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.choice(700, 300), "D"), rng.integers(1, 9, 300)
    stays = pd.DataFrame({"stay": range(300), "start": start, "end": start + pd.to_timedelta(days, "D")})
    stays.assign(clerk="x", y=days > 4).loc[np.repeat(range(300), days)].to_csv(tmp_path / "days.csv", index=False)
    options = {
        "collapse_by": ["stay"],
        "durations": {"days": ["start", "end"]},
        "drop_later": ["start", "end", "clerk"],
    }
    (tmp_path / "d.yaml").write_text(yaml.safe_dump({"path": "days.csv", "target": "y", **options}))

    answer = select(tmp_path / "d.yaml", "--output", tmp_path / "o.csv")
    assert (answer["rows"], kept(answer)) == (300, ["stay", "start", "end", "days"])
    assert answer["columns"]["end"]["reason"] == 'needed to derive "days"'
    output = pd.read_csv(tmp_path / "o.csv")
    assert (list(output), len(output)) == (["stay", "start", "end", "y"], days.sum())


def test_verifying_reports_the_change_with_its_interval(select, file):
    change = select(file, "--target", "outcome", "--verify")["verification"]["scores"]["f1_weighted"]
    assert change["kept_columns"] > 0.9
    assert change["change"] == pytest.approx(change["kept_columns"] - change["all_columns"])
    assert change["low"] <= change["change"] <= change["high"]


def test_verifying_needs_a_target(file, capsys):
    assert main(["select", str(file), "--verify"]) == 2
    assert "needs a target" in capsys.readouterr().err


def test_two_thousand_columns_and_few_rows_work(select, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2000)).round(2)).assign(y=["a", "b"] * 15)
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert list(select(tmp_path / "t.csv", "--target", "y")["columns"]) == list(map(str, range(2000)))


@pytest.mark.parametrize("target", [[], ["--target", "outcome"]])
@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_neither_order_nor_format_changes_a_verdict(select, tmp_path, target, seed):
    frame = visits(60, seed)
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    frame.to_csv(tmp_path / "t.csv", index=False)
    shuffled.to_csv(tmp_path / "t.tsv", index=False, sep="\t", decimal=",")
    shuffled.to_excel(tmp_path / "t.xlsx", index=False)
    shuffled.to_parquet(tmp_path / "t.parquet")
    expected = select(tmp_path / "t.csv", *target)["columns"]
    for name in ("t.tsv", "t.xlsx", "t.parquet"):
        columns = select(tmp_path / name, *target)["columns"]
        assert columns == {name: pytest.approx(column) for name, column in expected.items()}


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_python_api_values_a_shuffled_frame_as_the_command_values_its_file(select, tmp_path, seed):
    frame = visits(60, seed).drop(columns="admitted")
    frame.to_csv(tmp_path / "t.csv", index=False)
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    valuation = dvfi.valuate(shuffled.drop(columns="outcome"), shuffled["outcome"])
    metrics = ["variability", "cov", "entropy", "top_share", "information"]
    for name, column in select(tmp_path / "t.csv", "--target", "outcome")["columns"].items():
        expected = np.array([column[metric] for metric in metrics], dtype=float)
        np.testing.assert_allclose(valuation.loc[name, metrics].to_numpy(float), expected)


def test_no_heavy_library_is_loaded(file, tmp_path):
    code = "import sys; from dvfi.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    words = ["select", file, "--target", "outcome", "--output", tmp_path / "o.xlsx"]
    loaded = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True).stdout
    heavy = {"mlflow", "sklearn", "xgboost", "shap", "numba", "matplotlib", "optuna", "hydra"}
    assert heavy & set(loaded.splitlines()[-1].split()) == set()
