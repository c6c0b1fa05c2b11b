"""Reads a reasoning program, as people and language models write them.

program     = { variable "=" ("Question" | "Verify") "(" text ")" } [ variable "=" ] "Predict" "(" disjunction ")"
disjunction = conjunction { "or" conjunction }
conjunction = operand { "and" operand }
operand     = "not" operand | "(" disjunction ")" | variable
"""

import json
import re
from typing import NoReturn

from veracity.records.errors import InputError
from veracity.verify.program import VARIABLE, And, Expression, Name, Not, Or, Program, Question, Verify, variables

MAX_STEPS = 32
MAX_NESTING = 16
MAX_MENTIONS = 64  # of facts in Predict


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_FILLER = _pattern(r"(?:[\s;\ufeff]+|(?:#|//).*|```(?:\w*(?=[^\S\n]*\n))?|def +\w+ *\( *\) *:|program *:)*+")
_RETURN = _pattern(rf"return +{VARIABLE}")
_CALL = _pattern(rf"(?:({VARIABLE})[ \t]*=[ \t]*|return +)?({VARIABLE})[ \t]*([(\[])")
_CLOSERS = {"(": ")", "[": "]"}
_OPEN_QUOTE = _pattern(r"""\s*f?(["“”'‘’])""")
_STEP_END = rf"(?=[^\S\n]*(?:$|[\n;#]|//|```|{VARIABLE}[ \t]*=))"
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\["\\bfnrt']""")
_SECOND_STRING = _pattern(r"""(?:\\.|[^"\\])*+"\s*(?:[+,]|(?:and|or)\s)""")

_AND = _pattern(r"\s*(?:and\b|&&?|[∧⋀])")
_OR = _pattern(r"\s*(?:or\b|\|\|?|[∨⋁])")
_NOT = _pattern(r"\s*(?:not\b|[!~¬])")
_GROUP = _pattern(r"\s*\(")
_NAME = _pattern(rf"\s*(?:({VARIABLE})|\{{ *({VARIABLE}) *\}})")


class ProgramError(InputError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"Line {self.line} of the program: {self.cause}."


def parse_program(text: str) -> Program:
    return _Parser(text).program()


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.steps: dict[str, Question | Verify] = {}
        self.mentions = 0

    def program(self) -> Program:  # noqa: RET503
        while self._more():
            call = self._take(_CALL) or self._expected('a step such as fact_1 = Verify("...")')
            variable, function, closer = (call[1] or "").lower(), call[2].lower(), _CLOSERS[call[3]]
            if function == "predict":
                return self._predict(closer)
            if function not in ("question", "verify"):
                self._fail(f"{call[2]} is not Question, Verify or Predict")
            if variable in ("", "and", "or", "not"):
                self._fail(f"the step needs a variable, as in name = {call[2]}(...)")
            if variable in self.steps:
                self._fail(f"{variable} is defined twice")
            if len(self.steps) == MAX_STEPS:
                self._fail(f"a program has at most {MAX_STEPS} steps")
            self.steps[variable] = (Question if function == "question" else Verify)(variable, self._text(closer))
        self.at = len(self.source.rstrip())
        self._fail("the last step must be Predict, as in label = Predict(fact_1)")

    def _predict(self, closer: str) -> Program:
        expression = self._disjunction(0)
        self._close(closer)
        if self._more():
            self._take(_RETURN)
        if self._more():
            self._expected("nothing after Predict")
        return Program(tuple(self.steps.values()), expression)

    def _text(self, closer: str) -> str:
        if opening := self._take(_OPEN_QUOTE, peek=True):
            # Only a quote before the bracket ends the text, since few writers escape the quotes inside it.
            quote = {'"': '"', "'": "'", "“": '["“”]', "”": '["“”]'}.get(opening[1], "['‘’]")
            quoted = self._take(_pattern(rf"\s*f?.((?:\\.|[^\\\n])*?){quote}\s*\{closer}"))
            if quoted is None and closer == ")":
                self._fail(f"the text must end with a closing quote and {closer} on the line where it starts")
        if opening and quoted:
            if opening[1] == '"' and _SECOND_STRING.match(quoted[1]):
                self._fail("a step takes one text; write an earlier answer inside it as {answer_1}")
            text = _ESCAPE.sub(lambda found: "'" if found[0] == r"\'" else json.loads(f'"{found[0]}"'), quoted[1])
        else:
            bare = self._take(_pattern(rf"(.*?)\{closer}{_STEP_END}")) or self._fail(f"the step lacks its {closer}")
            text = bare[1].strip()
            if text.lower() in self.steps:
                self._fail(f"the step needs a text, not only the variable {text}")
        if not text.strip():
            self._fail("the step has no text")
        for name in variables(text):
            if isinstance(self._step(name), Verify):
                self._fail(f"{name} is a truth value, which only Predict can use")
        return text

    def _disjunction(self, depth: int) -> Expression:
        operands = [self._conjunction(depth)]
        while self._take(_OR):
            operands.append(self._conjunction(depth))
        return Or(tuple(operands)) if len(operands) > 1 else operands[0]

    def _conjunction(self, depth: int) -> Expression:
        operands = [self._operand(depth)]
        while self._take(_AND):
            operands.append(self._operand(depth))
        return And(tuple(operands)) if len(operands) > 1 else operands[0]

    def _operand(self, depth: int) -> Expression:
        if depth > MAX_NESTING:
            self._fail(f"Predict nests at most {MAX_NESTING} deep")
        if self._take(_NOT):
            return Not(self._operand(depth + 1))
        if self._take(_GROUP):
            inner = self._disjunction(depth + 1)
            self._close(")")
            return inner
        found = self._take(_NAME) or self._expected("the variable of a Verify step")
        name = (found[1] or found[2]).lower()
        if isinstance(self._step(name), Question):
            self._fail(f"{name} is an answer, not a truth value; use it in a Verify step")
        self.mentions += 1
        if self.mentions > MAX_MENTIONS:
            self._fail(f"Predict mentions at most {MAX_MENTIONS} facts")
        return Name(name)

    def _step(self, name: str) -> Question | Verify:
        return self.steps.get(name) or self._fail(f"{name} is not defined by an earlier step")

    def _close(self, closer: str) -> None:
        if not self._take(_pattern(rf"\s*\{closer}")):
            self._expected(f"and, or, or {closer}")

    def _more(self) -> bool:
        self._take(_FILLER)
        return self.at < len(self.source)

    def _take(self, pattern: re.Pattern[str], *, peek: bool = False) -> re.Match[str] | None:
        found = pattern.match(self.source, self.at)
        if found and not peek:
            self.at = found.end()
        return found

    def _expected(self, what: str) -> NoReturn:
        found = self.source[self.at : self.at + 40].strip().partition("\n")[0]
        self._fail(f"expected {what}, but found {repr(found) if found else 'the end'}")

    def _fail(self, cause: str) -> NoReturn:
        raise ProgramError(self.source.count("\n", 0, self.at) + 1, cause)
