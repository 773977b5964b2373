"""Let libraries be imported while MLflow is waiting for them.

`mlflow.autolog` and `mlflow.models.evaluate` watch for the import of XGBoost and others, with a loader that has only
`load_module`. Python 3.15 no longer calls that, so in MLflow 3.19 every such import fails, dvfi's included.
"""

from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from mlflow.utils import import_hooks


class _NotifyingLoader(Loader):
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self.loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__:  # a package finds its own files through its loader
            module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        import_hooks.notify_module_loaded(module)


def repair_import_hooks() -> None:
    loader = getattr(import_hooks, "_ImportHookChainedLoader", None)
    if loader and not hasattr(loader, "exec_module"):
        vars(import_hooks)["_ImportHookChainedLoader"] = _NotifyingLoader
