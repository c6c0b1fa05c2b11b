"""The syntax tree of a reasoning program, and how it is printed.

A step's text is a template: `{answer_1}` stands for an earlier answer, and a literal brace is doubled.
Variables are lower-case in the tree; inside braces their case does not matter.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"
_BRACES = re.compile(rf"\{{\{{|\}}\}}|\{{ *({VARIABLE}) *\}}")


def escape(text: str) -> str:
    """The template that stands for exactly this text."""
    return text.replace("{", "{{").replace("}", "}}")


def variables(text: str) -> tuple[str, ...]:
    """The variables that a template uses, each once, in order."""
    return tuple(dict.fromkeys(name.lower() for name in _BRACES.findall(text) if name))


def fill(text: str, values: Mapping[str, str]) -> str:
    """A template as plain text. Braces inside a value stay as they are."""
    return _BRACES.sub(lambda found: values[found[1].lower()] if found[1] else found[0][0], text)


@dataclass(frozen=True, slots=True)
class Name:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"

    def __str__(self) -> str:
        return f"not {_grouped(self.operand)}"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]

    def __str__(self) -> str:
        return " and ".join(map(_grouped, self.operands))


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]

    def __str__(self) -> str:
        return " or ".join(map(_grouped, self.operands))


Expression = Name | Not | And | Or


def names(expression: Expression) -> list[str]:
    """Each mention of a variable, in order."""
    if isinstance(expression, Name):
        return [expression.name]
    if isinstance(expression, Not):
        return names(expression.operand)
    return [name for operand in expression.operands for name in names(operand)]


def _grouped(expression: Expression) -> str:
    return f"({expression})" if isinstance(expression, And | Or) else str(expression)


@dataclass(frozen=True, slots=True)
class _Step:
    variable: str
    text: str

    def __str__(self) -> str:
        return f"{self.variable} = {type(self).__name__}({json.dumps(self.text, ensure_ascii=False)})"


@dataclass(frozen=True, slots=True)
class Question(_Step):
    """Finds a short answer, which later steps may use in their text."""


@dataclass(frozen=True, slots=True)
class Verify(_Step):
    """Judges a statement, whose verdict Predict may use."""


@dataclass(frozen=True, slots=True)
class Program:
    steps: tuple[Question | Verify, ...]
    predict: Expression

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps), f"label = Predict({self.predict})"])
