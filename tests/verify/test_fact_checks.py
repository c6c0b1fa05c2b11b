"""Fact-checks as evidence, and verdicts as fact-checks, with the real models."""

import json
from pathlib import Path

import pytest
from rich.console import Console

import veracity
from tests.cli.command import assert_refused
from tests.cli.command import veracity as command
from veracity.cli.check_view import checks_html, show_check
from veracity.formats.documents import read_documents
from veracity.formats.ratings import read_rating

pytest_plugins = ["tests.llm_server"]

CHECKS = Path(__file__).parents[2] / "examples" / "fact-checks.json"
NONE = "not_enough_evidence"
WATER, BRIDGE, MAYOR = "Tap water causes cancer.", "The Orvane Bridge opened in 1958.", "The mayor resigned and fled."


def rated(claim, rating, publisher="Example Checks", date="2024-03-01", **fields):
    return {"claim": claim, "rating": rating, "publisher": publisher, "date": date, **fields}


@pytest.mark.parametrize(
    ("reviewed", "rating", "claim", "verdict"),
    [
        (WATER, "False", "Drinking tap water gives you cancer.", "refuted"),
        (WATER, "False", "Tap water does not cause cancer.", "supported"),
        (WATER, "False", "Tap water prevents cancer.", NONE),
        (WATER, "Misleading", WATER, NONE),
        (WATER, "Unproven", WATER, NONE),
        (BRIDGE, "False", "The Orvane Bridge opened in 1960.", NONE),
        (BRIDGE, "False", "The Kelderby Bridge opened in 1958.", NONE),
        (BRIDGE, "True", "The Orvane Bridge opened in 1960.", "refuted"),
        (BRIDGE, "Mostly true", "The Orvane Bridge opened in 1960.", NONE),
        (MAYOR, "False", "The mayor resigned.", NONE),
        (MAYOR, "True", "The mayor resigned.", "supported"),
        ("The vaccine is unsafe.", "False", "The vaccine is safe.", "supported"),
        ("She said the dam is safe.", "False", "She said the dam is not safe.", NONE),
    ],
)
def test_the_rating_decides(reviewed, rating, claim, verdict):
    result = veracity.check(claim, passages=[rated(reviewed, rating)])
    assert result.verdict == verdict
    assert [(quote.quote, quote.review.rating) for quote in result.evidence] == [(reviewed, rating)]
    assert all(part in result.explanation for part in ("Example Checks", rating, "2024-03-01"))


def test_a_file_of_fact_checks_is_searched():
    expected = {
        "The warehouse fire in Merrowby was started on purpose.": "conflicting",
        "Skarn Lighthouse was sold and will be demolished.": "refuted",
        "The moon is made of rock.": NONE,
    }
    assert [each.verdict for each in veracity.check_many(list(expected), CHECKS)] == list(expected.values())


def test_a_claim_that_is_split_is_tried_whole():
    claim = "Oslo and Bern are both ports."
    assert len(veracity.check(claim, passages=["Cats purr."]).steps) == 3
    assert veracity.check(claim, passages=[rated(claim, "False")]).verdict == "refuted"


@pytest.mark.parametrize(("rating", "answer"), [("False", None), ("True", "1958")])
def test_only_a_true_claim_answers_a_question(rating, answer):
    program = 'a = Question("When did the Orvane Bridge open?")\nb = Verify("{a} is before 1990.")\nlabel = Predict(b)'
    assert veracity.check(BRIDGE, passages=[rated(BRIDGE, rating)], program=program).steps[0].result == answer


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (BRIDGE, "conflicting"),
        ({"text": BRIDGE, "url": "https://checks.example/a"}, "refuted"),
        (rated(BRIDGE, "True", "Example Observer", "2025-01-01"), "conflicting"),
        (rated(BRIDGE, "True", date="2025-01-01"), "supported"),
        (rated(BRIDGE, "True", "Example Observer", "2999-01-01"), "refuted"),
        (rated(BRIDGE, "Half true", "Example Observer"), "refuted"),
    ],
)
def test_a_rating_meets_other_evidence(other, verdict):
    evidence = [rated(BRIDGE, "False", url="https://checks.example/a"), other]
    assert veracity.check(BRIDGE, passages=evidence).verdict == verdict


@pytest.mark.parametrize(("date", "verdict"), [("2025-01-01", "supported"), ("2020-01-01", "refuted")])
def test_on_how_things_stand_the_newer_counts(date, verdict):
    claim = "The Orvane Bridge is closed."
    assert veracity.check(claim, passages=[rated(claim, "False"), {"text": claim, "date": date}]).verdict == verdict


def test_a_language_model_that_agrees_with_everything_still_follows_the_rating(llm_server):
    llm_server.script = ["yes"]
    settings = {"llm": "any", "llm_url": llm_server.url, "solver": "llm", "direct": True}
    assert (
        veracity.check("Tap water gives you cancer.", passages=[rated(WATER, "False")], **settings).verdict == "refuted"
    )
    assert llm_server.requests


def test_the_views_show_the_rating_as_text():
    row = veracity.to_row(veracity.check(WATER, passages=[rated(WATER, "False", "<i>[red]Desk")]))
    console = Console(record=True, width=200)
    show_check(console, row)
    assert "Rated “False” by <i>[red]Desk." in console.export_text()
    assert "Rated “False” by &lt;i&gt;[red]Desk." in "".join(checks_html([row]))


def test_exported_verdicts_are_read_back(tmp_path, caplog):
    claim, out = "Water </script><!-- is wet & cold.", tmp_path / "verdicts.jsonld"
    evidence = [
        [rated(claim, "True")],
        [rated(claim, "False")],
        [rated(claim, "True"), rated(claim, "No es cierto")],
        [],
    ]
    rows = [{"id": f"a/{n}", "claim": claim, "evidence": each} for n, each in enumerate(evidence)]
    results = veracity.check_many([*rows, {"claim": ""}])
    veracity.save_claim_reviews(results, out, publisher="Example Desk", url="https://desk.example/{id}")
    assert "<" not in out.read_text()
    assert "left out of the ClaimReview file: 1" in caplog.text
    assert all("automatic" in each["reviewRating"]["ratingExplanation"] for each in json.loads(out.read_text()))
    found = list(read_documents(out, out.name))
    assert [read_rating(each.review.rating) for each in found] == ["true", "false", "mixed", "unknown"]
    assert (found[1].text, found[1].review.publisher) == (claim, "Example Desk")
    assert found[1].url == "https://desk.example/a%2F1"


@pytest.mark.parametrize(
    ("options", "words"), [((), "--publisher"), (("--publisher", "Desk", "--review-url", "desk"), "a whole link")]
)
def test_an_export_needs_a_publisher_and_a_link(tmp_path, options, words):
    assert_refused(command("check", WATER, "--evidence", CHECKS, "--out", tmp_path / "a.jsonld", *options), words)
