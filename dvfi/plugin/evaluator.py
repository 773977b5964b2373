"""The `dvfi` evaluator. MLflow imports this module for everyone who evaluates anything, so it must cost nothing."""

import sys
from typing import Any

from mlflow.models.evaluation import EvaluationResult, ModelEvaluator

lazy from dvfi.plugin.evaluation import evaluate


class Evaluator(ModelEvaluator):
    @classmethod
    def can_evaluate(cls, *, model_type: str | None, evaluator_config: dict[str, Any], **kwargs: Any) -> bool:
        """Only when asked for by name.

        Without `evaluators=`, MLflow polls every installed evaluator as it resolves the list, and passes nothing that
        tells that poll from a request. Only one that is on the list is asked again, by `_evaluate`.
        """
        return sys._getframe(1).f_code.co_name == "_evaluate"

    def evaluate(
        self, *, model_type: Any, dataset: Any, run_id: str, evaluator_config: Any, model: Any = None, **kwargs: Any
    ) -> EvaluationResult:
        return EvaluationResult(evaluate(model, model_type, dataset, run_id, evaluator_config), {})
