"""`dvfi thresholds`."""

import gc
import shlex
from argparse import Namespace
from pathlib import Path

from dvfi.cli.terminal import console, say, table
from dvfi.errors import InputError
from dvfi.report import thresholds_text as text
from dvfi.report.thresholds import rule_json
from dvfi.study.thresholds import Analysis, run_thresholds
from dvfi.tracking.store import runs_link


def main(arguments: Namespace) -> int:
    output = Path(arguments.output) if arguments.output else None
    if output and (output.suffix.lower() != ".json" or not output.parent.is_dir()):
        raise InputError(f"Cannot write the rule to {output}. Name a .json file in a folder that exists.")
    # MLflow makes millions of objects to list runs. At Python's usual pace, collecting them takes as long again.
    gc.set_threshold(200_000)
    with console(stderr=True).status("Reading the runs, and fitting"):
        analysis = run_thresholds(arguments.experiment, risk=arguments.risk, tolerance=arguments.tolerance)
    rule = rule_json(analysis.thresholds)
    if output:
        try:
            output.write_bytes(rule)
        except OSError as error:
            raise InputError(
                f"Cannot write {output}: {error.strerror}. The run {analysis.run_id} has the rule."
            ) from None
    if arguments.json:
        print(rule.decode(), end="")
    else:
        _show(analysis)
    _point_onwards(analysis, output, stderr=arguments.json)
    return 0


def _show(analysis: Analysis) -> None:
    """The answer comes last, where it stays on the screen."""
    out, fit = console(), analysis.thresholds
    say(out, text.basis(fit))
    out.print()
    for part in (text.cuts_table(fit), text.claims_table(fit), text.rules_table(fit)):
        if part.rows:
            say(out, part.caption, "dim")
            table(out, part.header, part.rows, numbers=range(part.labels, len(part.header)))
    for line in text.answer(fit):
        say(out, line, "bold")
    say(out, text.guarantee(fit), None if fit.rule.evidence["certified"] else "yellow")
    out.print()


def _point_onwards(analysis: Analysis, output: Path | None, *, stderr: bool) -> None:
    out, store = console(stderr=stderr), analysis.store
    where = runs_link(store.uri, analysis.experiment_id) if store.is_server else "`dvfi ui`"
    say(out, f"The run {analysis.run_id} holds report.html, the figures and the tables: see {where}.")
    if output:
        say(out, f"Wrote the rule. Use it with `dvfi select TABLE --rule {shlex.quote(str(output))}`.")
    elif not stderr:
        say(out, "Add --output rule.json to keep the rule for `dvfi select --rule`.")
