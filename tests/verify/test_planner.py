import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.verify.parser import parse_program
from veracity.verify.planner import plan, whole


@pytest.mark.parametrize(
    ("claim", "steps", "predict"),
    [
        ("Both Oslo and Bergen are in Norway.", ["Oslo is in Norway.", "Bergen is in Norway."], "fact_1 and fact_2"),
        ("Oslo and Bergen are both ports.", ["Oslo is a port.", "Bergen is a port."], "fact_1 and fact_2"),
        ("Oslo and Bern are not both ports.", ["Oslo is a port.", "Bern is a port."], "not (fact_1 and fact_2)"),
        ("Either Oslo or Bern is a port.", ["Oslo is a port.", "Bern is a port."], "fact_1 or fact_2"),
        ("Neither Oslo nor Bern is a port.", ["Oslo is a port.", "Bern is a port."], "not fact_1 and not fact_2"),
        (
            "Jane Austen, who wrote Emma, died in Winchester.",
            ["Jane Austen died in Winchester.", "Jane Austen wrote Emma."],
            "fact_1 and fact_2",
        ),
        (
            "Marie Curie was born in Warsaw and won two prizes.",
            ["Marie Curie was born in Warsaw.", "Marie Curie won two prizes."],
            "fact_1 and fact_2",
        ),
        (
            "Oslo is a port. It has a ski jump.",
            ["Oslo is a port.", "Oslo has a ski jump."],
            "fact_1 and fact_2",
        ),
        (
            "Jane Austen was born before the author of Dracula.",
            [
                "When was Jane Austen born?",
                "Who is the author of Dracula?",
                "When was {answer_2} born?",
                "{answer_1} is before {answer_3}.",
            ],
            "fact_1",
        ),
        (
            "Both James Cameron and the director of the film Interstellar were born in Canada.",
            [
                "James Cameron was born in Canada.",
                "Who is the director of the film Interstellar?",
                "{answer_1} was born in Canada.",
            ],
            "fact_1 and fact_2",
        ),
    ],
)
def test_plans(claim, steps, predict):
    program = plan(claim)
    assert ([step.text for step in program.steps], str(program.predict)) == (steps, predict)


@pytest.mark.parametrize(
    "claim",
    [
        "Oslo is a port.",
        "Bonnie and Clyde robbed banks.",
        "Both Oslo and Bergen are in the same country.",
        "It is false that Oslo is a port and Bern is a port.",
        "Reuters said Oslo is a port and Bern is a city.",
        "Oslo is not a large port and Bern is a city.",
        "Oslo is a port. So is Bergen.",
        "A novelist wrote Emma. That novelist died young.",
        "Jane Austen wrote Pride and Prejudice.",
        "奥斯陆和卑尔根都是港口。",
    ],
)
def test_a_claim_stays_whole_where_cutting_would_change_its_meaning(claim):
    assert plan(claim) == whole(claim)


WORDS = 'Both Oslo Bern and or , who was is born before the author of {x} } " not both . It wrote a port'


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14).map(" ".join))
def test_every_plan_can_be_edited_and_run_again(claim):
    assert parse_program(str(plan(claim))) == plan(claim)
