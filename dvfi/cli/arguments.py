"""The command line."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any, NoReturn

import dvfi
from dvfi.errors import InputError
lazy from dvfi.data.options import TableOptions

_OVERRIDES = """\
overrides:
  dataset=breast_cancer|wine|digits|hospital|openml    model=xgb|rf|lr|mlp|nb (all five by default)
  scaler=search|simple|normalizer|robust|minmax|standard|none    importance=default|fast|thorough
  experiment=quick|paper    seed=0    tuning.trials=20    n_jobs=-1    scheduler=tcp://HOST:PORT
  A comma list, range() or glob() sweeps.

examples:
  dvfi run visits.csv --target outcome --group patient_id experiment=quick
  dvfi run dataset=wine,digits model=xgb,lr 'seed=range(3)'
"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if group := re.match(r"unrecognized arguments: --(dataset|model|scaler|importance|experiment|seed)\b", message):
            message = f"{group[1]} is an override of `dvfi run`, not an option: write {group[1]}=VALUE"
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> Namespace:
    parser = _Parser(prog="dvfi", description="Find the columns that you need not collect, train on or share.")
    parser.add_argument("--version", action="version", version=f"dvfi {dvfi.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **options: Any) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", **options)

    summary = "tune, value and explain models on a table, and record it all in MLflow"
    _run(command("run", summary, epilog=_OVERRIDES, formatter_class=RawDescriptionHelpFormatter))
    _select(command("select", "say which columns to keep, without training"))
    _thresholds(command("thresholds", "fit a rule's cuts on the runs in the tracking store"))
    _ui(command("ui", "open MLflow's UI on the runs"))

    if argv and argv[0] in commands.choices:  # so that options may come between overrides
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:], Namespace(command=argv[0]))
    return parser.parse_args(argv or ["--help"])


def table_options(arguments: Namespace) -> TableOptions:
    given = {
        name: getattr(arguments, name) for name in ("target", "group", "drop", "keep", "missing", "sheet", "dayfirst")
    }
    return TableOptions(**given, kinds=dict(arguments.kind))


def _run(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="TABLE|OVERRIDE", help="a data file or dataset YAML; KEY=VALUE")
    parser.add_argument("--catalog", metavar="FILE", help="a CSV file that lists datasets; all of them run")
    parser.add_argument("--config-dir", metavar="DIR", help="a folder with options of your own, such as model/svm.yaml")
    parser.add_argument("--force", action="store_true", help="repeat runs that have already finished")
    parser.add_argument("-m", "--multirun", action="store_true", help="as in Hydra; sweeps work without it")
    _rule(parser)
    _json(parser)
    _table(parser)


def _select(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a CSV, TSV, Excel or Parquet file, or a dataset YAML")
    parser.add_argument("--output", metavar="FILE", help="write the kept columns and the target to this file")
    parser.add_argument("--verify", action="store_true", help="retrain with and without the dropped columns")
    _rule(parser)
    _json(parser)
    _table(parser)


def _thresholds(parser: ArgumentParser) -> None:
    parser.add_argument("--experiment", action="append", default=[], metavar="NAME", help="read only this; repeatable")
    parser.add_argument("--risk", type=float, default=0.1, help="the share of new datasets that may be harmed (0.1)")
    parser.add_argument("--tolerance", type=float, default=1.0, help="the points of weighted F1 that count as harm (1)")
    parser.add_argument("--output", metavar="FILE", help="write the rule to this JSON file")
    _json(parser)


def _ui(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="by default 5000, or any free port if that is taken")


def _rule(parser: ArgumentParser) -> None:
    parser.add_argument("--rule", default="default", help="default, paper, or a file from `dvfi thresholds`")


def _json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _table(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("table options")
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument("--target", metavar="COL", help="the column to predict")
    group.add_argument("--group", metavar="COL", help="rows that share its value, such as a patient's, stay together")
    group.add_argument("--drop", metavar="COL", help="leave a column out; repeatable", **repeatable)
    group.add_argument("--keep", metavar="COL", help="keep and use a column, even an identifier", **repeatable)
    kinds = "set a column's kind: number, category, flag, date or identifier"
    group.add_argument("--kind", metavar="COL=KIND", type=_kind, help=kinds, **repeatable)
    group.add_argument("--missing", metavar="TEXT", help="a marker that means missing in every column", **repeatable)
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    order = group.add_mutually_exclusive_group()
    order.add_argument("--dayfirst", action="store_const", const=True, help="01/02/2024 is 1 February")
    order.add_argument("--monthfirst", action="store_const", const=False, dest="dayfirst", help="it is January 2")


def _kind(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f'"{text}" is not of the form COL=KIND')
    return column, kind
