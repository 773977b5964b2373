"""`dvfi select`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dvfi.cli.arguments import table_options
from dvfi.data.labelled import Labelled, label
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.sources import read_source
from dvfi.errors import InputError
from dvfi.selection.rule import Rule, load_rule
from dvfi.selection.select import select_columns
from dvfi.study.sources import table_spec, with_options
from dvfi.text import to_json

if TYPE_CHECKING:
    from rich.console import Console

_SCORES = {"f1_weighted": ("Weighted F1", 100, 2), "f1_macro": ("Macro F1", 100, 2), "log_loss": ("Log loss", 1, 4)}


def main(arguments: Namespace) -> int:
    rule = load_rule(arguments.rule)
    raw, spec = read_source(with_options(table_spec(arguments.table), table_options(arguments)))
    if arguments.verify and not spec.target:
        raise InputError("--verify trains models, so it needs a target. Give --target COLUMN.")
    labelled = label(raw, spec)
    columns = select_columns(labelled, rule)
    answer = {
        "rows": labelled.table.n_rows,
        "rule": rule.name,
        "target": labelled.target and labelled.target.name,
        "notes": list(labelled.notes),
        "columns": columns.to_dict("records"),
    }
    if arguments.output:
        from dvfi.data.write import write_columns

        kept = {*columns.loc[columns["keep"], "name"], answer["target"]}
        write_columns(raw, [name for name in raw.names if name in kept], Path(arguments.output))
        answer["output"] = arguments.output
    if arguments.verify:
        answer["verification"] = _verify(labelled, spec, rule)
    if arguments.json:
        print(to_json(answer))
    else:
        _show(answer)
    return 0


def _verify(labelled: Labelled, spec: DatasetSpec, rule: Rule) -> dict[str, Any]:
    from dvfi.data.prepare import prepare
    from dvfi.job.verify import verify

    # The verdict is on the table as it stands, so its rows are not collapsed for the check either.
    return asdict(verify(prepare(labelled, DatasetSpec(holiday_country=spec.holiday_country), Protocol()), rule))


def _show(answer: dict[str, Any]) -> None:
    from dvfi.cli.terminal import console, say, table

    out, columns = console(), answer["columns"]
    rows = [("keep" if column["keep"] else "drop", column["name"], column["kind"], column["reason"]) for column in columns]
    table(out, ("", "Column", "Kind", "Why"), sorted(rows, key=lambda row: row[0] == "drop"))
    for note in answer["notes"]:
        say(out, note)
    kept = sum(column["keep"] for column in columns)
    purpose = f'to predict "{answer["target"]}"' if answer["target"] else "with no target given"
    basis = f"{answer['rule']} rule, {answer['rows']:,} rows"
    say(out, f"Keep {kept:,} of {len(columns):,} columns {purpose} ({basis}).", "bold")
    say(out, "Kept means useful, not anonymous: kept columns can still identify people.")
    if "output" in answer:
        say(out, f"Wrote the kept columns{' and the target' if answer['target'] else ''} to {answer['output']}.")
    if "verification" in answer:
        _show_verification(out, answer["verification"])
    elif answer["target"]:
        say(out, "Add --verify to measure what dropping the others costs on this table.")


def _show_verification(out: Console, verification: dict[str, Any]) -> None:
    from dvfi.cli.terminal import say, table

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
