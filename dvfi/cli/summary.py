"""What `dvfi run` prints when it has finished."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from rich.console import Console

from dvfi.analysis import answer
from dvfi.analysis.findings import MEASURES, Findings
from dvfi.analysis.relation import disagreements
from dvfi.cli.terminal import names, say, table
from dvfi.study.sweep import Study
from dvfi.text import one_line
from dvfi.tracking.store import runs_link

TOP_FEATURES = 10

_MEANS = ("micro", "macro", "weighted")
_SCORES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_RULES = {"paper": "The published rule", "default": "The default rule", "custom": "Your rule"}

type Numbers = Mapping[str, float]


class Summary:
    """Keeps a few numbers of every run, and all of one run for each model of the first dataset."""

    def __init__(self) -> None:
        self.numbers: dict[str, dict[str, list[Numbers]]] = defaultdict(lambda: defaultdict(list))
        self.examples: dict[str, Findings] = {}

    def add(self, findings: Findings) -> None:
        numbers = {
            **findings.scores,
            **findings.seconds,
            **{f"majority_{name}": value for name, value in findings.majority.items()},
            **findings.rules[findings.rule],
        }
        self.numbers[findings.dataset][findings.model].append(numbers)
        if len(self.numbers) == 1:
            self.examples.setdefault(findings.model, findings)

    def show(self, out: Console, study: Study) -> None:
        out.print()
        if len(self.numbers) > 1:
            _datasets(out, self.numbers)
        elif self.numbers:
            (models,) = self.numbers.values()
            best = self.examples[_best(models)]
            _method(out, best)
            _scores(out, models)
            _features(out, best)
            _rules(out, best)
            for warning in answer.warnings(best):
                say(out, f"Warning: {warning}", "yellow")
        _next(out, study)


def _best(models: Mapping[str, Sequence[Numbers]]) -> str:
    return max(models, key=lambda model: answer.merit(models[model]))


def _mean(runs: Sequence[Numbers]) -> Numbers:
    return {name: fmean(run[name] for run in runs) for name in runs[0]}


def _method(out: Console, best: Findings) -> None:
    say(out, f"What was done for {best.model}", "bold")
    for step in best.steps:
        say(out, f"  {step}")
    for name, method in best.methods.items():
        say(out, f"  {name.upper() if name == 'shap' else name.capitalize()}: {method}")
    out.print()


def _scores(out: Console, models: Mapping[str, Sequence[Numbers]]) -> None:
    def cells(numbers: Numbers, prefix: str = "") -> list[str]:
        return [" ".join(f"{100 * numbers[f'{prefix}{name}_{mean}']:5.1f}" for mean in _MEANS) for name in _SCORES]

    best, repeats = _best(models), max(map(len, models.values()))
    say(out, f"Test scores in %: micro, macro, weighted{f' (means over {repeats} runs)' * (repeats > 1)}", "bold")
    means = {model: _mean(runs) for model, runs in models.items()}
    rows = [
        [model + " *" * (model == best), *cells(numbers), f"{numbers['train']:.1f}", f"{numbers['shap']:.1f}"]
        for model, numbers in means.items()
    ]
    guess = ["majority", *cells(means[best], "majority_"), "", ""]
    table(out, ["Model", *_SCORES.values(), "Train s", "SHAP s"], [*rows, guess], numbers=range(1, 6))


def _features(out: Console, best: Findings) -> None:
    say(
        out,
        f"Top features of the best model (*), {best.model} with seed {best.seed}, in % of each measure's total",
        "bold",
    )
    top = answer.top_features(best, TOP_FEATURES)[list(MEASURES)]
    rows = [
        [one_line(str(name), 40), *(f"{100 * share:.1f}".replace("nan", "") for share in shares)]
        for name, shares in top.iterrows()
    ]
    table(out, ["Feature", *MEASURES], rows, numbers=range(1, 7))
    if len(apart := disagreements(best.features, 3)):
        say(out, "Gain and frequency disagree most on", "bold")
        for name, row in apart.iterrows():
            places = f"{row['gain_rank']} by gain, {row['frequency_rank']} by frequency"
            say(out, f"  {one_line(str(name), 40)} (rank {places}). {row['reason']}")
        out.print()


def _rules(out: Console, best: Findings) -> None:
    for rule, outcome in best.rules.items():
        kept = best.features.groupby("column", sort=False)[f"keep_{rule}"].any()
        say(out, f"{_RULES[rule]} drops {(~kept).sum():,} of {len(kept):,} columns", "bold")
        if not kept.all():
            say(out, f"  {names(list(kept.index[~kept]))}")
        say(
            out,
            f"  Retraining {best.model} without what it drops changes weighted F1 by "
            f"{100 * outcome['f1_weighted_change']:+z.1f} points, macro F1 by {100 * outcome['f1_macro_change']:+z.1f} "
            f"and log loss by {outcome['log_loss_change']:+z.3f}.",
        )
    out.print()


def _datasets(out: Console, numbers: Mapping[str, Mapping[str, Sequence[Numbers]]]) -> None:
    say(out, "Each dataset's best model: F1 in %, and what the rule drops and costs it", "bold")
    rows = []
    for dataset, models in numbers.items():
        best = _mean(models[model := _best(models)])
        scores = (f"{100 * best[name]:.1f}" for name in ("f1_weighted", "majority_f1_weighted", "f1_macro"))
        rule = f"{best['share_dropped']:.0%}", f"{100 * best['f1_weighted_change']:+z.1f}"
        rows.append([one_line(dataset, 40), model, *scores, *rule])
    header = ["Dataset", "Model", "Weighted", "Guessing", "Macro", "Dropped", "Change"]
    table(out, header, rows, numbers=range(2, 7))


def _next(out: Console, study: Study) -> None:
    failed = sum(run.status != "FINISHED" for run in study.runs)
    if failed:
        say(out, f"{failed} of {len(study.runs)} runs failed. The same command tries them again.", "red")
    say(out, f"The study is run {study.run_id} in {study.store.address}.")
    if study.report:
        say(out, f"Report: {study.report}")
    link = runs_link(study.store.uri, study.experiment_id) if study.store.is_server else "dvfi ui"
    say(out, f"Compare the runs: {link}")
