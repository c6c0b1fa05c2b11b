"""Check claims against evidence. The functions here mirror the commands, and load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from veracity.records.errors import VeracityError

if TYPE_CHECKING:
    from veracity.evidence.indexing import build_index as index
    from veracity.records.claims import Check, Verdict
    from veracity.records.rows import Failure, to_row
    from veracity.studies.evaluation import evaluate
    from veracity.verify.api import check, check_many

__all__ = ["Check", "Failure", "VeracityError", "Verdict", "check", "check_many", "evaluate", "index", "to_row"]

_HOMES = {
    "Check": "records.claims.Check",
    "Failure": "records.rows.Failure",
    "Verdict": "records.claims.Verdict",
    "check": "verify.api.check",
    "check_many": "verify.api.check_many",
    "evaluate": "studies.evaluation.evaluate",
    "index": "evidence.indexing.build_index",
    "to_row": "records.rows.to_row",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'veracity' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"veracity.{module}"), attribute)
