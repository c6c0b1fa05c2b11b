import datetime
import json

import pytest

import veracity
from tests.fact_checks import CLAIMS, write_fact_checks
from veracity.evidence.matching import matcher
from veracity.evidence.matching.text import cleaned
from veracity.records.errors import InputError

BIKES = "They just BANNED bicycles from the #HarbourBridge https://t.co/x1 — Ann Oak (@annoak) May 3, 2021"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching")
    veracity.index(write_fact_checks(folder / "checks.json"), folder / "index")
    return folder / "index"


@pytest.mark.parametrize(
    ("post", "read"),
    [
        (BIKES, "They just BANNED bicycles from the Harbour Bridge — Ann Oak"),
        ("RT @BBCNews: #Vote2020 fish &amp; chipshttps://t.co/apic.twitter.com/b", "BBC News: Vote 2020 fish & chips"),
        ("#JaneMcOak", "Jane McOak"),
        ("看 https://example.org/a桥关闭了", "看 桥关闭了"),
    ],
)
def test_cleaning(post, read):
    assert cleaned(post) == read


def test_a_tweet_finds_its_fact_check(index):
    best = veracity.match(BIKES, index).matches[0]
    assert (best.claim, best.rating, best.publisher) == (CLAIMS[0], "False", "Example Checks")
    assert (best.date, best.url, best.opposite) == (datetime.date(2021, 5, 4), "https://checks.example/0", False)
    assert best.score > 0.5


def test_an_unrelated_text_has_only_a_nearest_miss(index):
    found = veracity.match("My sourdough came out flat again this weekend", index)
    assert (found.matches, found.best_match) == ((), "No good match.")
    assert found.nearest_miss.claim in CLAIMS


def test_a_denial_is_marked_as_the_opposite(index):
    found = veracity.match("The council has not banned bicycles from the Harbour Bridge.", index)
    assert (found.matches[0].claim, found.matches[0].opposite) == (CLAIMS[0], True)
    assert "opposite" in found.best_match


def test_another_language(index):
    best = veracity.match("Beber agua de mar cura la gripe en un solo día.", index).matches[0]
    assert best.claim == CLAIMS[1]


def test_each_claim_of_a_long_post_is_found(index):
    post = f"{CLAIMS[0]} {'We had a quiet walk and then some tea. ' * 40}{CLAIMS[2]}"
    assert {CLAIMS[0], CLAIMS[2]} <= {match.claim for match in veracity.match(post, index).matches}


@pytest.mark.parametrize("words_only", [False, True])
def test_plain_documents_are_quoted_once_each_with_their_copies(tmp_path, words_only):
    long = f"{'The market opens at nine and sells fruit. ' * 30}\n\n{CLAIMS[0]}\n\n" * 3
    texts = {"long": long, "one": CLAIMS[1], "copy": CLAIMS[1].replace(".", "!")}
    texts |= {f"other {n}": f"Sea water at beach {n} was {n * 7} degrees on day {n * 3}." for n in range(20)}
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"id": k, "text": v}) for k, v in texts.items()))
    veracity.index(tmp_path / "a.jsonl", tmp_path / "index", words_only=words_only)
    bikes, water = veracity.match_many([BIKES, "Drinking sea water cures flu"], tmp_path / "index")
    [match] = bikes.matches
    assert CLAIMS[0] in match.claim and match.claim in long and len(match.claim) <= 500
    assert {match.id for match in water.matches[:2]} == {"one", "copy"}
    assert water.matches[0].score == water.matches[1].score


def test_a_glued_name_is_found_among_more_rivals_than_are_read(tmp_path):
    names = [f"{first} {last}" for first in ("Ilsa", "Tomas", "Wren", "Odile") for last in ("Varga", "Quill", "Marsh")]
    rows = [{"id": name, "text": f"The singer {name} died in a boating accident."} for name in names]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = veracity.match("So sad that she died in that boat #odilequill", tmp_path / "a.jsonl")
    assert found.matches[0].id == "Odile Quill"


def test_a_runner_up_is_listed_only_beside_a_good_enough_match(index, monkeypatch):
    monkeypatch.setattr(matcher, "MIN_SCORE", 0)
    assert len(veracity.match(BIKES, index).matches) == len(CLAIMS)
    assert veracity.match("My sourdough came out flat again this weekend", index).matches == ()


def test_eval_scores_the_results(index):
    results = list(veracity.match_many([BIKES, CLAIMS[1], "https://t.co/x1"], index))
    gold = [{"relevant": results[0].matches[0].id}] * 3
    assert veracity.evaluate(results, gold).precision_at_1.value == pytest.approx(1 / 3)


def test_rows_without_words_fail_alone(index):
    link, long, good = veracity.match_many(["https://t.co/x1", "word " * 10_001, BIKES], index)
    assert "no words" in link.failure and "50,000" in long.failure and good.matches


def test_min_score(index):
    assert len(veracity.match(BIKES, index, min_score=0).matches) == len(CLAIMS)
    with pytest.raises(InputError, match="from 0 to 1"):
        veracity.match(BIKES, index, min_score=50)
