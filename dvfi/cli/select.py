"""`dvfi select`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

lazy from rich.console import Console

from dvfi.cli.arguments import table_options
from dvfi.data.labelled import Labelled, label
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.reshape import Reshaping
from dvfi.data.sources import is_synthetic, read_source
from dvfi.data.write import check_output, write_columns
from dvfi.errors import InputError
from dvfi.selection.rule import Rule, load_rule
from dvfi.selection.select import select_columns
from dvfi.study.sources import table_spec, with_options
from dvfi.text import to_json
lazy from dvfi.cli.terminal import console, say, table
lazy from dvfi.data.prepare import prepare
lazy from dvfi.job.verify import verify

type Verdict = dict[Any, Any]

_PRIVACY = "Kept means useful, not anonymous: kept columns can still identify people."
_SCORES = {"f1_weighted": ("Weighted F1", 100, 2), "f1_macro": ("Macro F1", 100, 2), "log_loss": ("Log loss", 1, 4)}


def main(arguments: Namespace) -> int:
    rule = load_rule(arguments.rule)
    spec = with_options(table_spec(arguments.table), table_options(arguments))
    if arguments.output:
        check_output(Path(spec.path or arguments.table), Path(arguments.output))
    raw, spec = read_source(spec)
    if arguments.verify and not spec.target:
        raise InputError("--verify trains models, so it needs a target. Give --target COLUMN.")

    labelled = replace(label(raw, spec), holiday_country=spec.holiday_country)
    reshaping = Reshaping.of(labelled, spec)
    reshaped = reshaping.apply(labelled)
    valued = replace(reshaped, table=reshaped.table.without(reshaping.drop_later))
    if not valued.table.columns:
        raise InputError("No column is left to value, since drop_later lists them all. Take one off the list.")
    verdicts = _with_inputs(select_columns(valued, rule).to_dict("records"), reshaped, reshaping)
    answer: dict[str, Any] = {
        "rows": valued.table.n_rows,
        "rule": rule.name,
        "target": valued.target and valued.target.name,
        "synthetic": is_synthetic(spec),
        "notes": [*valued.notes, *_caveats(spec, rule)],
        "privacy": _PRIVACY,
        "columns": verdicts,
    }
    if arguments.verify:
        answer["verification"] = _verify(valued, rule)
    if arguments.output:
        kept = [verdict["name"] for verdict in verdicts if verdict["keep"]]
        write_columns(raw, [*kept, answer["target"]], Path(arguments.output))
        answer["output"] = arguments.output
    if arguments.json:
        print(to_json(answer))
    else:
        _show(answer)
    return 0


def _caveats(spec: DatasetSpec, rule: Rule) -> Iterator[str]:
    if spec.sample:
        yield "Valued every row: sample limits only `dvfi run`."
    if rule.evidence.get("certified") is False:
        yield "This rule is uncertified: it was fitted on too few datasets to bound its risk."


def _with_inputs(verdicts: list[Verdict], reshaped: Labelled, reshaping: Reshaping) -> list[Verdict]:
    """A verdict on every column. The keys stay, as do a kept duration's dates, or the dataset could not be rebuilt."""
    found = {verdict["name"]: verdict for verdict in verdicts}
    needed = dict.fromkeys(reshaping.keys, "needed to collapse the rows")
    for duration in reshaping.durations:
        if found[duration.name]["keep"]:
            needed |= dict.fromkeys((duration.start, duration.end), f'needed to derive "{duration.name}"')
    unvalued = dict.fromkeys(verdicts[0]) | {"keep": False, "reason": "listed in drop_later"}
    every = [found.get(c.name) or unvalued | {"name": c.name, "kind": c.kind.value} for c in reshaped.table]
    for verdict in every:
        if verdict["name"] in needed and not verdict["keep"]:
            verdict.update(keep=True, reason=needed[verdict["name"]])
    return every


def _verify(labelled: Labelled, rule: Rule) -> dict[str, Any]:
    return asdict(verify(prepare(labelled, DatasetSpec(holiday_country=labelled.holiday_country), Protocol()), rule))


def _show(answer: dict[str, Any]) -> None:
    out, columns = console(), answer["columns"]
    rows = [
        ("keep" if column["keep"] else "drop", column["name"], column["kind"], column["reason"]) for column in columns
    ]
    table(out, ("", "Column", "Kind", "Why"), sorted(rows, key=lambda row: row[0] == "drop"))
    for note in answer["notes"]:
        say(out, note)
    kept = sum(column["keep"] for column in columns)
    purpose = f'to predict "{answer["target"]}"' if answer["target"] else "with no target given"
    basis = f"{answer['rule']} rule, {answer['rows']:,} {'synthetic ' * answer['synthetic']}rows"
    say(out, f"Keep {kept:,} of {len(columns):,} columns {purpose} ({basis}).", "bold")
    say(out, answer["privacy"])
    if "output" in answer:
        say(out, f"Wrote the kept columns{' and the target' if answer['target'] else ''} to {answer['output']}.")
    if "verification" in answer:
        _show_verification(out, answer["verification"])
    elif answer["target"]:
        say(out, "Add --verify to measure what dropping the others costs on this table.")


def _show_verification(out: Console, verification: dict[str, Any]) -> None:
    out.print()
    if not verification["judged"]:
        say(out, f"Cannot judge the cost: no model beats guessing on this table ({verification['method']}).", "yellow")
        return
    say(out, f"Retrained with and without, selecting inside each fold ({verification['method']}):")
    rows = []
    for name, (title, scale, digits) in _SCORES.items():
        before, after, change, low, high = (scale * value for value in verification["scores"][name].values())
        interval = f"{low:+.{digits}f} to {high:+.{digits}f}"
        rows.append((title, f"{before:.{digits}f}", f"{after:.{digits}f}", f"{change:+.{digits}f}", interval))
    table(out, ("", "All columns", "Kept columns", "Change", "95% interval"), rows, numbers=range(1, 5))
