import random
from pathlib import Path

import pytest

import veracity
from tests.llm_server import llm_server  # noqa: F401
from veracity.records.errors import InputError
from veracity.records.rows import Failure
from veracity.verify.summaries import advice
from veracity.verify.summaries.details import Details
from veracity.verify.summaries.statements import statements

SOURCE = (
    "Merrowby council approved a new ferry terminal on Tuesday. The terminal will cost £14.2 million and is due to "
    "open in 2029. Mayor Ilse Brandt said that it would halve waiting times. She added that fares would not rise. "
    "Harbour master Tomas Reyl warned that winter storms could delay the work. He has run the port since 2011. "
    "Some 1,980 residents signed a petition against the plan. The old pier will be kept as a museum."
)
FILLER = "{} inspectors visited the {} in district {} and filed a routine report on its {}."


@pytest.mark.parametrize(
    "summary",
    [
        "The council in Merrowby has given the go-ahead to a ferry terminal, which should open in 2029.",
        "The terminal will cost about £14 million. Nearly 2,000 residents signed a petition against it.",
        "The new ferry terminal was approved on Tuesday, and the old pier will become a museum.",
        "Here is a summary in 20 words:\n\n- Tomas Reyl is the harbour master. He has run the port since 2011.",
    ],
)
def test_paraphrase_rounding_joined_facts_and_framing_are_faithful(summary):
    found = veracity.compare(SOURCE, summary)
    assert (found.label, found.error, found.findings) == ("faithful", "none", ())


@pytest.mark.parametrize(
    ("sentence", "error", "marked", "quoted"),
    [
        ("The terminal will cost £41 million.", "incorrect_quantities", "£41 million", "£14.2 million"),
        ("Ilse Brandt warned that winter storms could delay the work.", "false_attribution", "Brandt", "Tomas Reyl"),
        ("The old pier will not be kept as a museum.", "misrepresentation", "not", "old pier"),
        ("The builder was fined for bribing safety officials.", "fabrication", "bribing", None),
    ],
)
def test_one_wrong_detail_is_marked_beside_the_sources_words(sentence, error, marked, quoted):
    summary = f"Merrowby council approved a ferry terminal. {sentence}"
    found = veracity.compare(SOURCE, summary)
    [flaw] = found.findings
    assert (found.label, found.error, flaw.kind) == ("unfaithful", error, error)
    assert marked in flaw.text == summary[flaw.start : flaw.end]
    assert flaw.start >= summary.index(sentence)
    assert sum(found.probabilities.values()) == pytest.approx(1, abs=1e-4)
    if quoted:
        assert quoted in flaw.quote == SOURCE[flaw.source_start : flaw.source_end]


def test_only_the_added_clause_is_marked():
    summary = "Merrowby council approved a new ferry terminal on Tuesday, despite a strike by angry dock workers."
    assert [flaw.text for flaw in veracity.compare(SOURCE, summary).findings] == [
        "despite a strike by angry dock workers."
    ]


def test_a_pronoun_is_judged_as_the_person_it_means():
    found = veracity.compare(
        SOURCE, "Mayor Ilse Brandt said that fares would not rise. She has run the port since 2011."
    )
    assert found.label == "unfaithful"


def test_a_fact_on_the_last_of_many_pages_is_found():
    draw = random.Random(0)
    things = (
        ["Two", "Three", "Nine"],
        ["bakery", "depot", "school", "clinic"],
        range(99),
        ["drains", "roof", "wiring"],
    )
    pages = [" ".join(FILLER.format(*map(draw.choice, things)) for _ in range(6)) for _ in range(60)]
    source = "\f".join([*pages, SOURCE])
    assert veracity.compare(source, "The ferry terminal will cost £14.2 million.").label == "faithful"
    [flaw] = veracity.compare(source, "The ferry terminal will cost £19 million.").findings
    assert (flaw.page, flaw.instead) == (61, "£14.2 million")


def test_an_error_at_the_end_of_a_long_summary_is_found():
    found = veracity.compare(SOURCE, f"{SOURCE} {SOURCE} The terminal is due to open in 2035.")
    assert [flaw.text for flaw in found.findings] == ["2035"]


@pytest.mark.parametrize(
    ("source", "faithful", "unfaithful"),
    [
        (
            "नगर परिषद ने नया पुल मंज़ूर किया। पुल पर 40 करोड़ रुपये खर्च होंगे।",
            "पुल पर 40 करोड़ रुपये खर्च होंगे।",
            "पुल पर 90 करोड़ रुपये खर्च होंगे।",
        ),
        (SOURCE, "Der alte Pier bleibt als Museum erhalten.", "Der alte Pier wird abgerissen."),
    ],
)
def test_other_scripts_and_languages(source, faithful, unfaithful):
    assert [veracity.compare(source, summary).label for summary in (faithful, unfaithful)] == ["faithful", "unfaithful"]


def test_a_pair_with_nothing_to_compare_fails_alone():
    pairs = [
        ("…", "A bridge opened."),
        (SOURCE, "Summary:"),
        (SOURCE, "The old pier will be kept."),
        ("x" * 5_000_001, "A."),
    ]
    assert [isinstance(found, Failure) for found in veracity.compare_many(pairs)] == [True, True, False, True]


def test_a_sentence_that_mentions_a_summary_is_still_judged():
    text = "The judge granted summary judgment: the firm lost. This is a blow to its owners."
    assert [text[each.start : each.end] for each in statements(text)] == [
        "The judge granted summary judgment: the firm lost.",
        "This is a blow to its owners.",
    ]


def test_a_language_model_is_asked_only_about_doubtful_statements(llm_server, monkeypatch):  # noqa: F811
    options, summary = {"llm": "m", "llm_url": llm_server.url}, "The old pier will be kept as a museum."
    llm_server.script = ["no"]
    alone = veracity.compare(SOURCE, summary, **options)
    assert not llm_server.requests
    monkeypatch.setattr(advice, "DOUBTFUL", (0, 1))
    advised = veracity.compare(SOURCE, summary, **options)
    assert advised.probabilities["none"] < alone.probabilities["none"]
    assert "llm" in advised.versions


def labelled(seed, sources):
    draw = random.Random(seed)
    for number in range(sources):
        town, cost = draw.choice(["Orvane", "Merrowby", "Kelder", "Tamsin"]), draw.randrange(11, 50)
        source = (
            f"The {town} library reopened after repairs. The work cost £{cost} million. It has {number + 2} floors."
        )
        yield {"source": source, "summary": f"The repairs cost £{cost} million.", "error": "none"}
        yield {"source": source, "summary": f"The repairs cost £{cost + 37} million.", "error": "numbers"}
        yield {"source": source, "summary": f"A fire destroyed the {town} cathedral.", "error": "invented"}


def test_training_fits_a_teams_own_labels(tmp_path):
    model = veracity.train(labelled(0, 10), tmp_path, method="fast")
    assert model.card.held_out["posts"].macro_f1.value > 0.8
    new = list(labelled(1, 2))
    found = list(veracity.compare_many(new, model=tmp_path))
    assert [each.error for each in found] == [row["error"] for row in new]
    assert [bool(each.findings) for each in found] == [row["error"] != "none" for row in new]
    with pytest.raises(InputError, match="compare --model"):
        veracity.scan(["a post"], tmp_path)


def test_a_model_saved_in_format_1_still_opens():
    new = list(labelled(1, 2))
    found = veracity.compare_many(new, model=Path(__file__).with_name("saved"))
    assert [each.error for each in found] == [row["error"] for row in new]


def test_the_papers_classifiers_learn_from_the_two_texts(tmp_path):
    veracity.train(labelled(0, 10), tmp_path, method="rnn", epochs=2)
    found = veracity.compare(SOURCE, "The terminal will cost £41 million.", model=tmp_path)
    assert set(found.probabilities) == {"none", "invented", "numbers"}
    assert found.versions["model"].startswith("rnn-")


def test_a_detector_of_posts_is_no_model_for_compare(tmp_path):
    veracity.train([{"text": f"post {n}", "label": "ab"[n % 2]} for n in range(12)], tmp_path, method="majority")
    with pytest.raises(InputError, match="learned from posts"):
        veracity.compare(SOURCE, "A summary.", model=tmp_path)


@pytest.mark.parametrize(
    ("summary", "judged"),
    [
        (
            "Sure! Here's a 40-word summary of the article:\n\n**Key points:**\n1. It shut.\n\n(Word count: 2)",
            ["It shut."],
        ),
        ("Here is a summary of the article.\n\nIt shut. I hope this helps!", ["It shut."]),
        ("Summary: The report is short.", ["The report is short."]),
        ("Here is a summary of how the mayor lied: it shut.", ["how the mayor lied: it shut."]),
        ("Here is a summary of the news about Ada Voss in 80 words:\n\nRain fell.", ["Ada Voss", "Rain fell."]),
        ("This is where Brandt lost 40 points: Merrowby.", None),
        ("Summary of Brandt's fraud conviction: it stands.", None),
        ("Let me know if you want more on how Brandt stole it.", None),
        (
            "The pier shut\nFares rose by 4%\n12 ferries were sold",
            ["The pier shut", "Fares rose by 4%", "12 ferries were sold"],
        ),
        ("The pier was shut by Mayor\nBrandt on Monday.", None),
        ("The pier was shut by\nBrandt and then\nsold", None),
    ],
)
def test_only_framing_escapes_judging_and_a_line_of_notes_is_a_statement(summary, judged):
    assert [summary[each.start : each.end] for each in statements(summary)] == (judged or [summary])


def test_the_rules_read_all_that_is_judged():
    summary = "In summary the terminal will cost £41 million: fares will not rise."
    assert "£41 million" in [summary[each.start : each.end] for each in Details(SOURCE).mismatches(summary)]


@pytest.mark.parametrize(
    "source",
    [
        "The council met. A viral post claims that the tap water causes kidney stones. This is false.",
        "Five myths about Merrowby\n\n- The tap water causes kidney stones.\n- The bridge is haunted.",
    ],
)
def test_what_a_source_debunks_is_not_borne_out(source):
    said = ["The tap water causes kidney stones.", "The tap water does not cause kidney stones."]
    assert [veracity.compare(source, summary).label for summary in said] == ["unfaithful", "faithful"]


def test_the_english_part_of_a_source_in_two_languages_is_read_as_english():
    source = SOURCE + " Die Fähre fährt nicht im Winter und der Hafen ist der älteste in der Region." * 6
    assert veracity.compare(source, "Tomas Reyl said that fares would not rise.").label == "unfaithful"


def test_a_run_on_sentence_with_a_token_for_each_character_is_judged():
    assert veracity.compare("市议会批准了一座新桥。", "市议会批准了一座新桥并且" * 58).probabilities
