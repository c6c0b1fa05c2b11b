"""Check claims and scan posts. The functions here mirror the commands, and load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from veracity.records.errors import VeracityError

if TYPE_CHECKING:
    from veracity.detect.api import scan
    from veracity.detect.folder import load_model
    from veracity.detect.model import Model
    from veracity.detect.prompting.choices import Prompting
    from veracity.evidence.indexing import build_index as index
    from veracity.evidence.matching.api import match, match_many
    from veracity.formats.claim_review import save_claim_reviews
    from veracity.records.claims import Check, Verdict
    from veracity.records.posts import Finding, Post
    from veracity.records.rows import Failure, to_row
    from veracity.records.summaries import Comparison, Pair
    from veracity.studies.audit import audit_leaks
    from veracity.studies.early import early_warning
    from veracity.studies.evaluation import evaluate
    from veracity.studies.grid.api import study
    from veracity.studies.learning import learning_curve
    from veracity.studies.order import audit_order
    from veracity.studies.reports import save_report
    from veracity.training import train
    from veracity.verify.api import check, check_many
    from veracity.verify.articles.api import check_article
    from veracity.verify.summaries.api import compare, compare_many

__all__ = [
    "Check",
    "Comparison",
    "Failure",
    "Finding",
    "Model",
    "Pair",
    "Post",
    "Prompting",
    "VeracityError",
    "Verdict",
    "audit_leaks",
    "audit_order",
    "check",
    "check_article",
    "check_many",
    "compare",
    "compare_many",
    "early_warning",
    "evaluate",
    "index",
    "learning_curve",
    "load_model",
    "match",
    "match_many",
    "save_claim_reviews",
    "save_report",
    "scan",
    "study",
    "to_row",
    "train",
]

_HOMES = {
    "Check": "records.claims.Check",
    "Comparison": "records.summaries.Comparison",
    "Failure": "records.rows.Failure",
    "Finding": "records.posts.Finding",
    "Model": "detect.model.Model",
    "Pair": "records.summaries.Pair",
    "Post": "records.posts.Post",
    "Prompting": "detect.prompting.choices.Prompting",
    "Verdict": "records.claims.Verdict",
    "audit_leaks": "studies.audit.audit_leaks",
    "audit_order": "studies.order.audit_order",
    "check": "verify.api.check",
    "check_article": "verify.articles.api.check_article",
    "check_many": "verify.api.check_many",
    "compare": "verify.summaries.api.compare",
    "compare_many": "verify.summaries.api.compare_many",
    "early_warning": "studies.early.early_warning",
    "evaluate": "studies.evaluation.evaluate",
    "index": "evidence.indexing.build_index",
    "learning_curve": "studies.learning.learning_curve",
    "load_model": "detect.folder.load_model",
    "match": "evidence.matching.api.match",
    "match_many": "evidence.matching.api.match_many",
    "save_claim_reviews": "formats.claim_review.save_claim_reviews",
    "save_report": "studies.reports.save_report",
    "scan": "detect.api.scan",
    "study": "studies.grid.api.study",
    "train": "training.train",
    "to_row": "records.rows.to_row",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'veracity' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"veracity.{module}"), attribute)
