import datetime
import json

import pytest

from veracity.formats.claims import read_claims
from veracity.formats.documents import read_documents
from veracity.formats.passages import passages_from
from veracity.records.passages import Passage, Review
from veracity.records.rows import Failure

CLAIM, LINK = "The ferry is free.", "https://checks.example/ferry?a=1&copy=2"
REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": CLAIM,
    "reviewRating": {"alternateName": "False"},
    "author": {"@type": "Organization", "name": "Example Checks"},
    "itemReviewed": {"author": [{"name": "a post"}]},
    "datePublished": "2024-03-01T10:00:00Z",
    "url": LINK,
}
GOOGLE = {"publisher": {"name": "Example Checks"}, "textualRating": "False", "url": LINK, "reviewDate": "2024-03-01"}
REPLY = {"claims": [{"text": CLAIM, "claimant": "a post", "claimReview": [GOOGLE]}], "nextPageToken": "x"}
EXPECTED = (CLAIM, Review(CLAIM, "False", "Example Checks", "a post"), datetime.date(2024, 3, 1), LINK)
ROW = f"{CLAIM};False;Example Checks;a post;1 March 2024;{LINK}"


def read(tmp_path, name, content, **columns):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return list(read_documents(tmp_path / name, name, columns))


def page(script, body=""):
    return f'<html><head><script type="application/ld+json">{script}</script></head><body>{body}</body></html>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("one.jsonld", REVIEW),
        ("list.json", [REVIEW]),
        ("graph.json", {"@graph": [{"@type": "WebSite", "name": "x"}, REVIEW]}),
        ("feed.json", {"@type": "DataFeed", "dataFeedElement": [{"@type": "DataFeedItem", "item": [REVIEW]}]}),
        ("strings.json", REVIEW | {"author": "Example Checks", "reviewRating": "False"}),
        ("lists.json", REVIEW | {"@type": ["ClaimReview"], "author": [{"name": "A writer"}, REVIEW["author"]]}),
        ("reply.json", REPLY),
        ("replies.jsonl", "{}\n" + json.dumps(REPLY)),
        ("page.html", page(json.dumps([REVIEW]))),
        ("table.csv", f"Our checks\n\nClaim;VERDICT;Publisher;Claimant;Review date;URL\n{ROW}\n"),
    ],
)
def test_every_form_gives_the_same_fact_check(tmp_path, name, content):
    [found] = read(tmp_path, name, content)
    assert (found.text, found.review, found.date, found.url) == EXPECTED


def test_a_reply_that_found_nothing_is_no_failure(tmp_path):
    assert read(tmp_path, "none.json", {}) == []


def test_each_review_of_a_claim_is_kept(tmp_path):
    claim = {"text": CLAIM, "claimReview": [GOOGLE, GOOGLE | {"textualRating": "Mixture"}]}
    assert [each.review.rating for each in read(tmp_path, "a.json", {"claims": [claim]})] == ["False", "Mixture"]
    (tmp_path / "claims.jsonl").write_text(json.dumps({"claim": CLAIM, "evidence": {"claims": [claim]}}))
    [inline] = read_claims(tmp_path / "claims.jsonl")
    assert [each.review.rating for each in inline.evidence] == ["False", "Mixture"]


def test_bad_entries_are_reported_and_the_rest_read(tmp_path):
    bad = [REVIEW | {"claimReviewed": ""}, REVIEW | {"reviewRating": None}, REVIEW | {"datePublished": "soon"}]
    lines = [*bad, {"claims": [{"text": CLAIM}, *REPLY["claims"]]}, {"error": {"code": 403}}, 7, {"text": "Plain."}]
    found = read(tmp_path, "a.jsonl", "\n".join(map(json.dumps, lines)) + "\n{broken")
    assert [each.id for each in found if isinstance(each, Failure)] == [f"a.jsonl:{n}" for n in (1, 2, 3, 4, 6, 7, 9)]
    assert [(each.text, bool(each.review)) for each in found if isinstance(each, Passage)] == [
        (CLAIM, True),
        ("Plain.", False),
    ]


def test_a_page_keeps_its_body_without_the_bare_claim(tmp_path):
    body = (
        f"<article><p>We asked about fares.</p><p>{CLAIM}</p><p>A ticket costs four euros, it turns out.</p></article>"
    )
    *article, review = read(tmp_path, "a.html", page(json.dumps(REVIEW), body))
    assert [each.text.strip() for each in article] == [
        "We asked about fares.",
        "A ticket costs four euros, it turns out.",
    ]
    assert review.review
    whole, failure = read(tmp_path, "a.html", page(json.dumps(REVIEW)[:-5], body))
    assert "not valid JSON" in failure.failure
    assert all(whole.text[each.start :].startswith(each.text) for each in article)


def test_which_tables_are_fact_checks(tmp_path):
    table = f"text,rating\n{CLAIM},False\n"
    assert read(tmp_path, "a.csv", table)[0].review is None
    assert read(tmp_path, "a.csv", table, claim="text")[0].review == Review(CLAIM, "False")
    assert read(tmp_path, "a.csv", table.replace("text", "claim"), text="claim")[0].review == Review(CLAIM, "False")
    review, article = read(tmp_path, "a.csv", f"id,claim,rating,body\n7,{CLAIM},False,It costs money.\n")
    assert (review.document, article.text, article.review) == ("7", "It costs money.", None)


@pytest.mark.parametrize(
    "value",
    [
        REVIEW,
        REPLY["claims"][0],
        {"claim": CLAIM, "verdict": "False"},
        {"quote": CLAIM, "review": {"claim": CLAIM, "rating": "False"}},
    ],
)
def test_inline_evidence_may_be_a_fact_check(value):
    assert [each.review.rating for each in passages_from(value)] == ["False"]
