import pytest
import yaml

from dvfi.data.options import TableOptions
from dvfi.errors import InputError
from dvfi.study.compose import CONF, GROUPS, compose_sweep

OPTIONS = [f"{group}={file.stem}" for group in GROUPS for file in (CONF / group).glob("*.yaml")]


@pytest.mark.parametrize("option", OPTIONS)
def test_every_packaged_option_composes(option):
    overrides = ["model=nb", option, *["dataset.id=31"] * (option == "dataset=openml")]
    (run,) = compose_sweep(overrides).runs
    assert run.model.pipeline(run.scaler.choices[0], run.model.start, run.seed).steps[-1][0] == "model"


def test_with_no_overrides_five_models_run_on_breast_cancer():
    runs = compose_sweep().runs
    assert {run.model.name for run in runs} == {"xgb", "rf", "lr", "mlp", "nb"}
    assert {run.dataset.name for run in runs} == {"breast_cancer"}


def test_lists_ranges_and_globs_sweep():
    runs = compose_sweep(["dataset=wine,digits", "model=glob(*b)", "seed=range(3)"]).runs
    points = {(run.dataset.name, run.model.name, run.seed) for run in runs}
    assert points == {(d, m, s) for d in ("wine", "digits") for m in ("xgb", "nb") for s in range(3)}


def test_an_override_wins_over_an_experiment():
    (run,) = compose_sweep(["model=nb", "tuning.trials=7", "experiment=quick"]).runs
    assert (run.tuning.trials, run.protocol.max_rows) == (7, 6000)


def test_paths_and_names_stay_out_of_hydras_grammar():
    (run,) = compose_sweep(["model=nb"], table="données, (2)=x.csv", options=TableOptions(target="${oops}")).runs
    assert (run.dataset.path, run.dataset.target) == ("données, (2)=x.csv", "${oops}")


def test_a_dataset_file_names_its_table_from_its_own_folder(tmp_path):
    (tmp_path / "visits.yaml").write_text("path: raw.csv\ntarget: outcome\ndrop: [a]\n")
    (run,) = compose_sweep(["model=nb"], table=str(tmp_path / "visits.yaml"), options=TableOptions(drop=["b"])).runs
    assert (run.dataset.name, run.dataset.path, run.dataset.drop) == ("visits", str(tmp_path / "raw.csv"), ["a", "b"])


def test_users_add_options_in_a_folder(tmp_path):
    (tmp_path / "model").mkdir()
    model = {"name": "knn", "estimator": "sklearn.neighbors.KNeighborsClassifier"}
    (tmp_path / "model/knn.yaml").write_text(yaml.safe_dump(model))
    assert compose_sweep(["model=knn"], config_dir=str(tmp_path)).runs[0].model.name == "knn"

    (tmp_path / "model/nb.yaml").write_text(yaml.safe_dump(model))
    with pytest.raises(InputError, match="Rename"):
        compose_sweep(["model=nb"], config_dir=str(tmp_path))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model=xbg", 'Did you mean "xgb"'),
        ("tuning.trails=3", 'Did you mean "trials"'),
        ("sede=1", 'Did you mean "seed"'),
        ("tuning.trials=0", "tuning.trials"),
        ("target=churn", "Write --target churn"),
        ("seed=abc", "seed"),
        ("seed=-1", "seed"),
        ("seed=(", "Cannot read the override"),
        ("seed=${oops}", "Cannot compose"),
        ("model=glob(z*)", "matches nothing"),
        ("dataset=openml", "dataset.id"),
        ("seed=range(1000000)", "limit"),
    ],
)
def test_a_wrong_override_gets_one_line(override, message):
    with pytest.raises(InputError, match=message) as refusal:
        compose_sweep([override])
    assert "\n" not in str(refusal.value)
