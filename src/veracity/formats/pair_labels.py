"""How people write that a summary is faithful, or what is wrong with it."""

from typing import Any

from veracity.formats.columns import plain_name
from veracity.formats.labels import MISSING, plain_label
from veracity.records.errors import InputError
from veracity.records.summaries import Error

FAITHFUL, UNFAITHFUL = "faithful", "unfaithful"

ERROR_COLUMNS = ("error", "error type", "error kind", "incorrectness type", "type of error", "error category")
_ASKS_FAITHFUL = ("is correct", "is faithful", "is consistent", "faithful", "consistent", "correct")
_ASKS_UNFAITHFUL = ("is unfaithful", "is incorrect", "is hallucinated", "unfaithful", "hallucinated", "has error")
LABEL_COLUMNS = ("label", "gold label", "gold", "verdict", "faithfulness", *_ASKS_FAITHFUL, *_ASKS_UNFAITHFUL, "class")

_SPELLINGS: dict[str, tuple[str, ...]] = {
    Error.NONE: (FAITHFUL, "correct", "correct summary", "no error", "no errors", "consistent", "accurate", "ok"),
    Error.FABRICATION: ("fabrications", "fabricated"),
    Error.FALSE_ATTRIBUTION: ("false attributions", "misattribution", "wrong attribution", "incorrect attribution"),
    Error.INCORRECT_QUANTITIES: (
        *("incorrect quantity", "inaccurate quantities", "inaccurate quantity", "wrong quantities", "wrong quantity"),
    ),
    Error.MISREPRESENTATION: ("misrepresentations", "misrepresented"),
    UNFAITHFUL: ("not faithful", "incorrect", "incorrect summary", "inconsistent", "inaccurate", "hallucinated"),
}
_KNOWN = {plain_name(other): str(name) for name, others in _SPELLINGS.items() for other in (name, *others)}
_ANSWERS = {"1": True, "true": True, "yes": True, "y": True, "0": False, "false": False, "no": False, "n": False}
_YES_IS_FAITHFUL = {plain_name(name): name in _ASKS_FAITHFUL for name in (*_ASKS_FAITHFUL, *_ASKS_UNFAITHFUL)}


def error_name(value: Any, column: str = "") -> str:
    """An `Error`, "unfaithful", a team's own label, or "" for an empty cell. `column` may tell what "yes" means."""
    if (label := plain_label(value)) in MISSING or label == "-":
        return ""
    if label in _ANSWERS and (means := _YES_IS_FAITHFUL.get(plain_name(column))) is not None:
        return Error.NONE.value if _ANSWERS[label] == means else UNFAITHFUL
    return _KNOWN.get(plain_name(label), label)


def is_known(name: str) -> bool:
    return name in _SPELLINGS


def row_error(error: str, label: str) -> str:
    """What a row's two cells say together. Both have been through `error_name`."""
    if error and is_known(label) and (error == Error.NONE) != (label == Error.NONE):
        raise InputError(f"The row's label is {FAITHFUL if label == Error.NONE else label}, but its error is {error}.")
    return error or label
