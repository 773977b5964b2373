"""How a run describes itself in the store: its tags, parameters and a few lines of text."""

import hashlib
import platform
import re
from collections.abc import Mapping
from dataclasses import asdict
from importlib import import_module
from typing import Any

import dvfi
from dvfi.analysis.findings import Findings
from dvfi.data.split import Split
from dvfi.job.settings import Settings
from dvfi.selection.rule import Rule
from dvfi.text import one_line, to_json

_LIBRARIES = ("dvfi", "numpy", "pandas", "sklearn", "xgboost", "optuna", "numba")


def run_key(fingerprint: str, settings: Settings, rules: Mapping[str, Rule]) -> str:
    """Equal for two runs only if they must give the same result. Where the file lies is no part of it."""
    plain = asdict(settings)
    del plain["dataset"]["path"]
    verdicts = {name: rule.to_dict() | {"evidence": None} for name, rule in rules.items()}
    return hashlib.sha256(to_json([dvfi.__version__, fingerprint, plain, verdicts]).encode()).hexdigest()[:32]


def flatten(values: Mapping[str, Any]) -> dict[str, str]:
    """Parameters two levels deep. What lies deeper, such as column names, stays in the value: MLflow limits keys."""
    flat: dict[str, str] = {}
    for name, value in values.items():
        entries = {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
        flat |= {key: item if isinstance(item, str) else to_json(item) for key, item in entries.items()}
    return flat


def facts(findings: Findings, split: Split) -> dict[str, str]:
    """The parameters that every run has, whoever trained its model."""
    versions = {name: import_module(name).__version__ for name in _LIBRARIES}
    return flatten(
        {
            "rows": {"train": len(split.y_train), "test": len(split.y_test)},
            "features": len(findings.features),
            "classes": len(split.classes),
            "rule": findings.rule,
            "method": findings.methods,
            "version": versions | {"python": platform.python_version()},
        }
    )


def description(findings: Findings) -> str:
    """The run's note, which MLflow shows as Markdown."""
    top = findings.features.nlargest(3, "shap")["feature"]
    share = findings.rules[findings.rule]["share_dropped"]
    return (
        f"{markdown_text(findings.model)} on {markdown_text(findings.dataset)}"
        f"{' (synthetic)' if findings.synthetic else ''}: weighted F1 {findings.scores['f1_weighted']:.1%}, "
        f"against {findings.majority['f1_weighted']:.1%} for guessing. "
        f"Top features by SHAP: {', '.join(map(markdown_text, top))}. "
        f"The {findings.rule} rule drops {share:.0%} of the columns. Start with the artifact `report.html`."
    )


def markdown_text(text: str) -> str:
    """A name that Markdown shows as it is: anything but plain words goes in a code span."""
    line = one_line(text, 60)
    return line if re.fullmatch(r"[^\W_]+([ _-][^\W_]+)*", line) else "`" + line.replace("`", "'") + "`"
