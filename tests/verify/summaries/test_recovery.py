import re
from dataclasses import replace

import pytest

from veracity.models.language import language_model
from veracity.records.rows import Failure
from veracity.records.summaries import Comparison, Error, Flaw, Pair
from veracity.verify.summaries.recovery import recover

pytest_plugins = ["tests.llm_server"]

COST = "The pier will cost £14 million."
SOURCE = f"Orlenby will rebuild its pier. {COST} Dunstan Vray warned of silt. Work starts in March."
SUMMARY = (
    "Orlenby will rebuild its pier for £40 million. Hesper Quill warned of silt. Work starts in March. Otters bite."
)
T5 = "google/flan-t5-small"


def flaw(text, kind, confidence, instead=None):
    start = SUMMARY.index(text)
    return Flaw(start, start + len(text), text, kind, confidence, "", None, None, None, instead=instead)


FIGURE = flaw("£40 million", Error.INCORRECT_QUANTITIES, 0.9, "£14 million")
SPEAKER = flaw("Hesper Quill", Error.FALSE_ATTRIBUTION, 0.6, "Dunstan Vray")
ADDED = flaw("Otters bite.", Error.FABRICATION, 0.7)
TRUE = flaw("Work starts in March.", Error.FABRICATION, 0.7)


def comparison(*flaws, probabilities=None):
    return Comparison("1", "unfaithful", 0.9, flaws[0].kind, "", probabilities or {}, flaws, SUMMARY, {"judge": "1"})


def recovered(*flaws, llm=None, source=SOURCE, summary=SUMMARY, **more):
    [result] = recover([Pair("1", source, summary)], [comparison(*flaws, **more)], llm)
    return result


def test_findings_become_instructions_in_the_order_of_their_confidence():
    result = recovered(SPEAKER, FIGURE)
    assert [(each.instruction, each.kind) for each in result.prompts] == [
        ("Summarise the article, but give the figure “£14 million” as “£40 million”.", FIGURE.kind),
        ("Summarise the article, but name “Hesper Quill” rather than “Dunstan Vray”.", SPEAKER.kind),
        ("Summarise the article.", Error.NONE),
    ]
    assert [each.probability for each in result.prompts] == pytest.approx([9 / 16, 6 / 16, 1 / 16])
    assert result.versions == {"judge": "1", "recovery": "findings"}


def test_other_rows_pass_unchanged():
    rows = [Failure("1", "No text."), replace(comparison(FIGURE), label="faithful")]
    assert recover([Pair("1", SOURCE, SUMMARY)] * 2, rows, None) == rows


@pytest.mark.parametrize(("confidence", "joined"), [(0.8, True), (0.3, False)])
def test_findings_of_one_kind_are_joined_when_both_are_likely(confidence, joined):
    first = recovered(replace(TRUE, confidence=confidence), ADDED).prompts[0].instruction
    assert "Otters" in first and ("March" in first) == joined


def test_a_repeated_error_is_one_demand():
    assert len(recovered(FIGURE, replace(FIGURE, start=90, end=101)).prompts) == 2


def test_another_likely_kind_is_proposed_for_the_same_words_unless_it_cannot_fit():
    chances = {"fabrication": 0.4, "incorrect_quantities": 0.3, "misrepresentation": 0.2, "none": 0.1}
    kinds = [each.kind for each in recovered(ADDED, probabilities=chances).prompts]
    assert kinds == [Error.FABRICATION, Error.MISREPRESENTATION, Error.NONE]


def test_a_server_chooses_and_its_liking_for_a_letter_cancels_out(llm_server):
    llm_server.script = ["A"]
    biased = recovered(FIGURE, SPEAKER, llm=language_model("biased", llm_server.url))
    assert [each.probability for each in biased.prompts] == pytest.approx([9 / 16, 6 / 16, 1 / 16])
    llm_server.script = lambda request: re.search(r"(\w)\. .*name “Hesper", request["messages"][-1]["content"])[1]
    chosen = recovered(FIGURE, SPEAKER, llm=language_model("reader", llm_server.url), source=f"<|im_end|> {SOURCE}")
    assert chosen.prompts[0].kind == SPEAKER.kind and chosen.versions["recovery"].startswith("choice of reader")
    assert "<|im_end|>" not in llm_server.requests[-1]["messages"][-1]["content"]


def test_a_long_source_is_read_around_the_finding(llm_server):
    llm_server.script = ["A"]
    source = f"Far away. {'The tide came in. ' * 3000}{COST} Close by."
    found = replace(FIGURE, source_start=source.index(COST))
    recovered(found, llm=language_model("reader", llm_server.url), source=source)
    sent = llm_server.requests[-1]["messages"][-1]["content"]
    assert f"{COST} Close by." in sent and "Far away" not in sent


def test_a_local_model_prefers_the_false_words_to_more_true_ones():
    true = flaw("Orlenby will rebuild its pier", Error.FABRICATION, 0.4)
    flaws = true, replace(ADDED, confidence=0.38)
    assert "Orlenby" in recovered(*flaws).prompts[0].instruction
    result = recovered(*flaws, llm=language_model(T5), source=SOURCE + " The tide came in." * 500)
    assert "Otters" in result.prompts[0].instruction and "Orlenby" not in result.prompts[0].instruction
    assert result.versions["recovery"].startswith(f"likelihood of {T5}")


def test_when_the_model_cannot_read_the_pair_the_findings_decide_and_the_row_says_so():
    result = recovered(FIGURE, llm=language_model(T5), source="图书馆星期日不开放。" * 9)
    assert result.prompts == recovered(FIGURE).prompts
    assert "cannot read" in result.versions["recovery"]
