"""`dvfi run`."""

from argparse import Namespace
from pathlib import Path

from dvfi.cli.arguments import table_options
from dvfi.cli.progress import watching
from dvfi.cli.summary import Summary
from dvfi.cli.terminal import console
from dvfi.errors import InputError
from dvfi.study.compose import compose_sweep
from dvfi.study.sweep import run_study
from dvfi.text import to_json


def main(arguments: Namespace) -> int:
    table, overrides = _table_and_overrides(arguments.words)
    sweep = compose_sweep(
        overrides,
        table=table,
        options=table_options(arguments),
        catalog=arguments.catalog,
        config_dir=arguments.config_dir,
    )
    summary = Summary()
    with watching(summary, show_kinds=len({run.dataset.name for run in sweep.runs}) == 1) as watcher:
        study = run_study(sweep, watcher, rule=arguments.rule, force=arguments.force)
    if arguments.json:
        keys = ("run_id", "dataset", "model", "seed", "status")
        print(
            to_json({"study": study.run_id, "runs": [{key: getattr(run, key) for key in keys} for run in study.runs]})
        )
    else:
        summary.show(console(), study)
    return int(any(run.status != "FINISHED" for run in study.runs))


def _table_and_overrides(words: list[str]) -> tuple[str | None, list[str]]:
    """A word with an equals sign is an override, unless a file has that name."""
    tables = [word for word in words if ("=" not in word and not word.startswith("~")) or Path(word).is_file()]
    if len(tables) > 1:
        raise InputError(f'Both "{tables[0]}" and "{tables[1]}" look like tables. Give one; overrides are KEY=VALUE.')
    return next(iter(tables), None), [word for word in words if word not in tables]
