import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.verify.parser import MAX_STEPS, ProgramError, parse_program
from veracity.verify.program import And, Name, Not, Or, Program, Question, Verify, escape, fill, variables

CLEAN = """\
answer_1 = Question("Who directed Interstellar?")
fact_1 = Verify("{answer_1} was born in Canada.")
fact_2 = Verify("James Cameron was born in Canada.")
label = Predict(fact_1 and not fact_2)"""
FACTS = 'a = Verify("A")\nb = Verify("B")\nc = Verify("C")\n'
A, B, C = map(Name, "abc")

awkward = st.sampled_from([*"\"'“”‘’\\{}()[];#,+ \n\r\u2028", '")', "```", "{x}", "\\u0041", " and ", "f"])
texts = st.lists(awkward | st.text(max_size=4), max_size=10).map("".join)
expressions = st.recursive(
    st.sampled_from([A, B]),
    lambda inner: (
        st.builds(Not, inner)
        | st.builds(And, st.lists(inner, min_size=2, max_size=3).map(tuple))
        | st.builds(Or, st.lists(inner, min_size=2, max_size=3).map(tuple))
    ),
    max_leaves=8,
)


@given(texts.filter(str.strip), texts, expressions)
def test_a_printed_program_reads_back(first, second, expression):
    steps = (Question("q", escape(first)), Verify("a", escape(first)), Verify("b", escape(second) + "{q}"))
    program = Program(steps, expression)
    assert parse_program(str(program)) == program


@given(texts, texts)
def test_escaped_text_and_values_stay_as_they_are(text, value):
    template = escape(text) + "{Q}" + escape(text)
    assert variables(template) == ("q",)
    assert fill(template, {"q": value}) == text + value + text


@given(st.integers(0, len(CLEAN)), st.integers(0, 5), texts)
def test_a_damaged_program_raises_only_program_errors(at, removed, inserted):
    with contextlib.suppress(ProgramError):
        parse_program(CLEAN[:at] + inserted + CLEAN[at + removed :])


@pytest.mark.parametrize(
    "written",
    [
        CLEAN,
        CLEAN.replace('("', '(f"'),
        CLEAN.replace('"', "'"),
        CLEAN.replace('("', "(“").replace('")', "”)"),
        CLEAN.replace('("', "( ‘").replace('")', "’ )"),
        CLEAN.replace("\n", "; "),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "  # why (not)\n"),
        CLEAN.replace("Verify", "VERIFY").replace("fact_1 and not", "Fact_1 AND NOT"),
        CLEAN.replace("label = ", "").replace("and not", "&& !"),
        "```python\ndef program():\n    " + CLEAN.replace("\n", "\n    ") + "\n    return label\n```\n",
        "ANSWER_1 = Question [Who directed Interstellar?] FACT_1 = Verify [ {answer_1} was born in Canada.]\n"
        "FACT_2 = Verify [James Cameron was born in Canada.]\nLABEL = Predict [ {FACT_1} ⋀ ¬{FACT_2}]",
    ],
)
def test_other_spellings_give_the_same_program(written):
    assert str(parse_program(written)) == CLEAN


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ('("The films "Up" and "Cars" (2006) are Pixar\'s; #1")', 'The films "Up" and "Cars" (2006) are Pixar\'s; #1'),
        ("('It's Pixar\\'s')", "It's Pixar's"),
        ('["Up" is a film [2009] by Pixar]', '"Up" is a film [2009] by Pixar'),
        (r'("caf\u00e9 \ud83d\ude00 C:\data")', "café 😀 C:\\data"),
    ],
)
def test_punctuation_inside_a_text(call, text):
    assert parse_program(f"a = Verify{call}\nPredict(a)").steps == (Verify("a", text),)


def test_not_binds_before_and_before_or():
    assert parse_program(FACTS + "Predict(a or not b and c)").predict == Or((A, And((Not(B), C))))
    assert parse_program(FACTS + "Predict(not (a ⋁ b) and c)").predict == And((Not(Or((A, B))), C))


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("", 1, "must be Predict"),
        (FACTS, 3, "must be Predict"),
        (FACTS + "Predict(d)", 4, "d is not defined"),
        ('a = Verify("{a} is")', 1, "a is not defined"),
        (FACTS + 'A = Verify("again")', 4, "a is defined twice"),
        ('q = Question("Who?")\nPredict(q)', 2, "an answer, not a truth value"),
        (FACTS + 'd = Verify("{a} is so")', 4, "a is a truth value"),
        (FACTS + "Predict(a, b)", 4, "expected and, or"),
        (FACTS + "Predict(a and)", 4, "expected the variable"),
        (FACTS + 'Predict(a)\nd = Verify("D")', 5, "nothing after Predict"),
        ('a = Verify("A") and Verify("B")', 1, "expected a step"),
        ('a = Verify("A" and "B")', 1, "one text"),
        ('q = Question("Who?")\na = Verify(q)', 2, "needs a text"),
        ('a = Verify("A)\nb = Verify("B")', 1, "closing quote"),
        ('a = Verify(" ")', 1, "no text"),
        ('Verify("A")', 1, "needs a variable"),
        ('a = print("A")', 1, "print is not Question"),
        (FACTS + "Predict(" + "(" * 5000, 4, "nests at most"),
        (FACTS + "Predict(" + "a or " * 5000, 4, "mentions at most"),
        ("".join(f'f{n} = Verify("A")\n' for n in range(99)), MAX_STEPS + 1, "at most"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named_with_its_line(written, line, cause):
    with pytest.raises(ProgramError, match=f"Line {line} .*{cause}"):
        parse_program(written)
