"""Checking from end to end, through the library, with the real models."""

from pathlib import Path

import pytest

import veracity

pytest_plugins = ["tests.llm_server", "tests.wikipedia_server"]

LIBRARY = Path(__file__).parents[2] / "examples" / "library"
PORTS = ["Oslo is a port.", "Bern is not a port."]


def test_a_second_hop_finds_what_the_first_one_named():
    result = veracity.check("The builder of the Orvane Bridge was founded in Kelderby.", LIBRARY)
    assert (result.verdict, result.setting) == ("supported", "open_book")
    assert [step.result for step in result.steps] == ["Tessaly Works", "supported", "supported"]
    assert {quote.document for quote in result.evidence} == {"harbour-bridge.md", "tessaly-works.txt"}


@pytest.mark.parametrize(("word", "verdict"), [("before", "supported"), ("after", "refuted")])
def test_a_comparison_is_worked_out_from_earlier_answers(word, verdict):
    result = veracity.check(f"Skarn Lighthouse was opened {word} the Orvane Bridge.", LIBRARY)
    assert result.verdict == verdict
    assert (result.steps[0].result, result.steps[2].evidence) == ("1904", ())
    assert len(result.evidence) == 2


@pytest.mark.parametrize(
    ("predict", "verdict"),
    [
        ("true_ or false_", "supported"),
        ("false_ or false_", "refuted"),
        ("true_ and not false_", "supported"),
        ("true_ and unknown_", "not_enough_evidence"),
        ("not unknown_", "not_enough_evidence"),
        ("false_ and unknown_", "refuted"),
    ],
)
def test_a_users_program_runs_in_three_valued_logic(predict, verdict):
    program = f"""
        true_ = Verify("Oslo is a port.")
        false_ = Verify("Bern is a port.")
        unknown_ = Verify("Lima has a zoo.")
        label = Predict({predict})"""
    assert veracity.check("Some claim.", passages=PORTS, program=program).verdict == verdict


def test_quotes_take_their_stance_toward_the_claim():
    result = veracity.check("Neither Oslo nor Bern is a port.", passages=PORTS)
    assert result.verdict == "refuted"
    assert [(quote.quote, quote.stance) for quote in result.evidence] == [("Oslo is a port.", "refutes")]


def test_a_question_with_no_answer_leaves_the_claim_unknown():
    program = 'a = Question("When was Ada Lovelace born?")\nf = Verify("{a} is before 1900.")\nlabel = Predict(f)'
    result = veracity.check("Some claim.", passages=["Alan Turing was born in 1912."], program=program)
    assert (result.steps[0].result, result.verdict) == (None, "not_enough_evidence")


def test_an_answer_that_the_judge_does_not_bear_out_is_not_used():
    passages = ["Winter Harbour was translated by Ida Moen.", "Ida Moen was born in Oslo."]
    assert veracity.check("The author of Winter Harbour was born in Oslo.", passages=passages).verdict != "supported"


def test_answers_that_differ_make_a_comparison_conflicting():
    passages = ["Ida Moen was born in 1921.", "Ida Moen was born in 1941.", "Karl Berg was born in 1935."]
    assert veracity.check("Ida Moen was born before Karl Berg.", passages=passages).verdict == "conflicting"


def test_newer_documents_do_not_crowd_out_those_known_as_of_a_date(tmp_path):
    topics = ["dogs", "trams", "music", "taxes", "boats", "snow", "books", "parks", "bread", "chess"]
    rows = [f"2024-01-01,Brevik has a harbour and a debate on {topic} with {topic} fans." for topic in topics]
    (tmp_path / "news.csv").write_text("\n".join(["date,text", *rows, "2010-01-01,Ships moor in the port of Brevik."]))
    result = veracity.check("Brevik has a harbour.", tmp_path / "news.csv", as_of="2016-01-01")
    assert [quote.quote for quote in result.evidence] == ["Ships moor in the port of Brevik."]


def test_a_plan_that_leads_nowhere_gives_way_to_the_whole_claim():
    claim = "Skarn Lighthouse is older than Orvane Bridge."
    result = veracity.check(claim, passages=["Skarn Lighthouse is much older than Orvane Bridge."])
    assert (result.verdict, result.steps[0].text) == ("supported", claim)


def test_the_end_of_a_long_claim_counts():
    facts = [
        f"Room {number} of the old castle by the lake is painted in a deep shade of green." for number in range(20)
    ]
    assert veracity.check(" ".join([*facts, "Bern is a port."]), passages=[*facts, *PORTS]).verdict == "refuted"


def test_a_bad_row_fails_alone():
    rows = [
        {"id": "a", "claim": "Oslo is a port.", "evidence": PORTS},
        {"id": "b", "claim": "Oslo is a port.", "evidence": PORTS, "program": "label = Predict(nothing)"},
        {"id": "c", "claim": "港口" * 1500, "evidence": ["港口"]},
        {"id": "d", "claim": "Oslo is a port."},
        {"id": "e", "claim": "Bern is a port.", "evidence": PORTS},
    ]
    results = list(veracity.check_many(rows))
    assert [result.id for result in results] == list("abcde")
    assert [getattr(result, "verdict", None) for result in results] == ["supported", None, None, None, "refuted"]


def test_programs_from_a_language_model_vote(llm_server):
    replies = [
        'a = Verify("Oslo is a port.")\nb = Verify("Bern is a port.")\nlabel = Predict(a or b)',
        "I would rather not.",
        'a = Verify("Oslo is a port.")\nb = Verify("Bern is a port.")\nlabel = Predict(a and b)',
        'b = Verify("Bern is a port.")\na = Verify("Oslo is a port.")\nlabel = Predict(b and a)',
    ]
    llm_server.script = replies
    result = veracity.check("Oslo and Bern are ports.", passages=PORTS, llm="any", llm_url=llm_server.url, programs=4)
    assert result.verdict == "refuted"
    assert [vote.verdict for vote in result.votes] == ["supported", None, "refuted", "refuted"]
    assert result.votes[1].problem


def test_with_no_usable_program_the_planner_steps_in(llm_server):
    llm_server.script = ["No idea."]
    result = veracity.check("Oslo is a port.", passages=PORTS, llm="any", llm_url=llm_server.url)
    assert (result.verdict, [vote.verdict for vote in result.votes]) == ("supported", [None])


def test_flan_t5_solves_steps():
    result = veracity.check("The builder of the Orvane Bridge was founded in Kelderby.", LIBRARY, solver="flan-t5")
    assert (result.steps[0].result, result.verdict) == ("Tessaly Works", "supported")
    assert "flan-t5" in result.versions["models"]


def test_closed_book_is_labelled_and_quotes_nothing():
    result = veracity.check("Paris is in France.", passages=["Paris is not in France."], closed_book=True)
    assert (result.setting, result.evidence) == ("closed_book", ())
    assert "own knowledge" in result.explanation


def test_wikipedia_quotes_have_a_link_and_a_time(wikipedia):
    wikipedia.pages["Skarn Lighthouse"] = "Skarn Lighthouse was built in 1904."
    [quote] = veracity.check("Skarn Lighthouse was built in 1904.", "wikipedia").evidence
    assert quote.stance == "supports"
    assert quote.url.endswith("Skarn_Lighthouse")
    assert quote.retrieved_at


def test_sources_still_disagree_on_a_long_general_claim_among_neighbouring_passages(tmp_path):
    rows = [
        "In a trial of older adults, daily vitamin supplements lowered the rate of winter chest infections.",
        "Daily vitamin supplements did not lower the rate of winter chest infections in older adults.",
        "Daily walks raised the rate of winter falls in older adults.",
        "Vitamin supplements are sold in every pharmacy.",
    ]
    (tmp_path / "studies.tsv").write_text("\n".join(["text", *rows]))
    claim = "Daily vitamin supplements lower the rate of winter chest infections in older adults."
    result = veracity.check(claim, tmp_path / "studies.tsv")
    assert (result.verdict, {quote.quote for quote in result.evidence}) == ("conflicting", set(rows[:2]))


def test_a_dissent_that_ranks_low_is_still_heard_on_a_long_general_claim(tmp_path):
    rows = [
        "Daily vitamin supplements lower the rate of winter chest infections in older adults, a trial has found.",
        "In older adults the rate of chest infections in winter is lower with daily vitamin supplements.",
        "After three years, and despite what pharmacies and their advertisers had promised the town, the daily "
        "supplements did not lower the rate of winter chest infections in older adults.",
    ]
    (tmp_path / "studies.tsv").write_text("\n".join(["text", *rows]))
    claim = "Daily vitamin supplements lower the rate of winter chest infections in older adults."
    result = veracity.check(claim, tmp_path / "studies.tsv")
    assert rows[2] in {quote.quote for quote in result.evidence if quote.stance == "refutes"}
