import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.detect.threads import sketch as sketching
from veracity.detect.threads.sketch import MOST_NODES, sketch
from veracity.detect.threads.stance import Judged, Stance
from veracity.records.posts import Post, Reply

DENIAL, QUESTION, COMMENT = "deny", "query", "comment"


@pytest.fixture(autouse=True, scope="module")
def stated_stances():
    """A reply's first word is its stance, wherever it stands."""

    def stances(post):
        return [Judged(Stance(reply.text.partition(" ")[0] or "share"), 1) for reply in post.replies]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sketching, "stances", stances)
        yield


def thread(*replies):
    return Post("p", "The bridge is shut", replies=tuple(Reply(str(at), *reply) for at, reply in enumerate(replies)))


def test_a_small_thread_is_drawn_whole():
    assert sketch(thread((-1, QUESTION, 30), (0, DENIAL), (-1, ""))) == {
        "stances": {"query": 1, "deny": 1, "share": 1},
        "folded": 0,
        "nodes": [
            {"parent": -1, "id": "0", "stance": "query", "text": QUESTION, "delay": 30},
            {"parent": 0, "id": "1", "stance": "deny", "text": DENIAL, "delay": None},
            {"parent": -1, "id": "2", "stance": "share", "text": "", "delay": None},
        ],
    }
    assert sketch(thread())["nodes"] == []


def test_a_denial_at_the_end_of_a_long_chain_is_drawn_with_the_reply_it_answers():
    *_, chain, answered, denial = sketch(thread(*((at - 1, COMMENT) for at in range(9999)), (9998, DENIAL)))["nodes"]
    assert (chain["fold"], chain["stances"]) == ("chain", {"comment": 9992})
    assert (answered["id"], denial["id"]) == ("9998", "9999")


def test_doubts_come_before_a_crowd_and_the_row_stays_small():
    found = sketch(thread(*[(-1, COMMENT + " on and on" * 90)] * 300, *[(-1, "")] * 5000, *[(-1, QUESTION)] * 100))
    assert Counter(node.get("stance") for node in found["nodes"]) == {"query": 100, "comment": 49, None: 1}
    assert (len(found["nodes"]), found["folded"]) == (MOST_NODES, 5251)
    assert len(json.dumps(found)) < 30_000


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from([DENIAL, COMMENT, COMMENT, ""])), max_size=60))
def test_every_reply_is_counted_once_and_drawn_under_its_ancestors(drawn):
    post = thread(*((max(-1, at - 1 - back), text) for at, (back, text) in enumerate(drawn)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sketching, "MOST_NODES", 12)
        found = sketch(post)
    nodes = found["nodes"]
    assert len(nodes) <= 12
    assert sum((Counter(node.get("stances") or [node["stance"]]) for node in nodes), Counter()) == found["stances"]
    for at, node in enumerate(nodes):
        assert node["parent"] < at
        above = nodes[node["parent"]].get("id") if node["parent"] >= 0 else "-1"
        if "id" in node and above:
            assert post.replies[int(node["id"])].parent == int(above)
