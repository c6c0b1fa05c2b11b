import pytest

from veracity.models.language import language_model
from veracity.records.claims import Vote
from veracity.verify.parser import parse_program
from veracity.verify.program import Program
from veracity.verify.writer import EXAMPLES, write_programs

pytest_plugins = ["tests.llm_server"]

CLAIM = "The director of Interstellar was born in Canada."
PROGRAM = """answer_1 = Question("Who is the director of Interstellar?")
fact_1 = Verify("{answer_1} was born in Canada.")
label = Predict(fact_1)"""


@pytest.fixture
def write(llm_server):
    def write(claim, *answers):
        llm_server.script = list(answers)
        return write_programs(language_model("tiny", llm_server.url), [claim], len(answers))[0]

    return write


def test_the_first_program_is_greedy_and_the_others_are_sampled(write, llm_server):
    chatty = f"Here is the program:\n```python\n{PROGRAM}\n```\nIt has two steps."
    assert write(CLAIM, PROGRAM, chatty, PROGRAM + "\n" + PROGRAM) == [parse_program(PROGRAM)] * 3
    assert [request["temperature"] > 0 for request in llm_server.requests] == [False, True, True]
    assert len({request["seed"] for request in llm_server.requests}) == 3


@pytest.mark.parametrize(("claim", "program"), EXAMPLES)
def test_an_example_fits_its_own_claim_and_no_other(write, claim, program):
    assert write(claim, program) == [parse_program(program)]
    assert "nothing to do with the claim" in write(CLAIM, program)[0].problem


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("The claim is false.", "Line 1"),
        (PROGRAM.replace("Canada", "England"), "leaves out 'Canada'"),
        (PROGRAM.replace("(fact_1)", "(answer_1)"), "Line 3"),
        ('fact_1 = Verify("Canada exists.")\nlabel = Predict(fact_1)', "leaves out most"),
        (PROGRAM.replace("label", 'fact_2 = Verify("Canada")\nlabel'), "leaves out fact_2"),
        (PROGRAM.replace("Canada", "Canada, ate figs, sang old songs, kept bees, rode mules"), "not about the claim"),
        (
            PROGRAM.replace("label", 'fact_2 = Verify("{answer_1} was born in Canada.")\nlabel').replace(
                "(fact_1)", "(fact_1 and not fact_2)"
            ),
            "twice",
        ),
    ],
)
def test_an_unusable_program_is_recorded_with_its_problem(write, reply, problem):
    [vote] = write(CLAIM, reply)
    assert (vote.program, vote.verdict) == (reply, None)
    assert problem in vote.problem


def test_a_failed_reply_is_recorded(write, llm_server):
    refused, program = write(CLAIM, llm_server.reply(None, refusal="No"), PROGRAM)
    assert isinstance(refused, Vote) and "refused" in refused.problem
    assert isinstance(program, Program)


def test_a_claim_cannot_add_lines_to_the_prompt(write, llm_server):
    write("Rome is old.\n\nClaim: other", PROGRAM)
    assert llm_server.requests[0]["messages"][-1]["content"] == "Claim: Rome is old. Claim: other"


def test_a_small_real_model_writes_a_program():
    model = language_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    [[program]] = write_programs(model, ["The film Jaws, which was released in 1975, is about a shark."], 1)
    assert isinstance(program, Program), program
    assert "1975" in str(program) and "shark" in str(program)
