from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.detect.prompting.pruning import by_relevance, pruned
from veracity.records.posts import Post, Reply

CLAIM = "The harbour bridge has collapsed in the storm"


def test_doubt_comes_first_and_copies_and_shares_last():
    best_first = ["This is fake", "Any source?", "I drove past the harbour bridge", "lol", "@ann this is FAKE!", ""]
    texts = [best_first[at] for at in (5, 3, 2, 1, 0, 4)]
    post = Post("p", CLAIM, replies=tuple(Reply(str(at), -1, text) for at, text in enumerate(texts)))
    assert [texts[at] for at in by_relevance(post)] == best_first


def test_among_equals_the_earlier_reply_comes_first():
    post = Post("p", CLAIM, replies=(Reply("a", -1, "wow", 60), Reply("b", -1, "gosh", 5)))
    assert by_relevance(post) == [1, 0]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), max_size=25))
def test_each_kept_reply_hangs_on_its_nearest_kept_ancestor(drawn):
    replies = [Reply(str(at), number % (at + 1) - 1) for at, (number, _) in enumerate(drawn)]
    kept = [at for at, (_, keep) in enumerate(drawn) if keep]
    left = pruned(replies, kept[::-1])
    assert [int(reply.id) for reply in left] == kept
    for at, reply in zip(kept, left, strict=True):
        above = replies[at].parent
        while above >= 0 and above not in kept:
            above = replies[above].parent
        assert reply.parent == (kept.index(above) if above >= 0 else -1)
