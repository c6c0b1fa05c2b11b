import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.formats.threads.assembly import assemble
from veracity.formats.threads.messages import Message
from veracity.records.posts import Author

NAMES = st.sampled_from("abcdefghij")
MESSAGES = st.builds(
    Message,
    NAMES,
    st.none() | NAMES,
    st.sampled_from(["", "Short", "Much longer"]),
    st.none() | st.floats(0, 500),
    st.none(),
    st.none() | NAMES,
)


def shapes(*messages):
    return [(each.source.id, [(reply.id, reply.parent) for reply in each.replies]) for each in assemble(messages)]


@given(st.lists(MESSAGES, max_size=15))
def test_no_message_is_lost_or_doubled_and_parents_come_first(messages):
    threads = list(assemble(messages))
    placed = [each.id for thread in threads for each in (thread.source, *thread.replies)]
    assert sorted(placed) == sorted({message.id for message in messages})
    for thread in threads:
        for at, reply in enumerate(thread.replies):
            assert -1 <= reply.parent < at
            assert reply.delay is None or reply.delay >= 0


@given(st.lists(st.integers(0, 99), max_size=20), st.randoms(use_true_random=False))
def test_a_sound_tree_comes_back_from_any_order(draws, random):
    parents = {str(at): str(draw % at) for at, draw in enumerate(draws, 1)}
    messages = [Message("0"), *(Message(name, parent) for name, parent in parents.items())]
    random.shuffle(messages)
    (thread,) = assemble(messages)
    names = [*(reply.id for reply in thread.replies), "0"]
    assert {reply.id: names[reply.parent] for reply in thread.replies} == parents


def test_a_reply_with_a_missing_parent_hangs_on_the_known_root():
    found = shapes(Message("a"), Message("b", "gone"), Message("c", "gone", root="a"))
    assert found == [("a", [("b", -1), ("c", -1)])]


def test_the_earliest_orphan_with_text_stands_in_for_a_missing_post():
    (thread,) = assemble([Message("a", "x", "Late", 90), Message("b", "x", "", 0), Message("c", "x", "Soon", 70)])
    assert (thread.source.id, thread.lost) == ("c", "x")
    assert [reply.delay for reply in thread.replies] == [20, None]


def test_cycles_are_cut():
    found = shapes(Message("a", "b", "A", 9), Message("b", "a", "B", 1), Message("c", "c"))
    assert found == [("b", [("a", -1)]), ("c", [])]


def test_copies_become_the_fullest_message():
    (thread,) = assemble([Message("a", text="Cu", author=Author("u")), Message("a", text="Cut off", time=5)])
    assert thread.source == Message("a", None, "Cut off", 5, Author("u"))


@pytest.mark.parametrize(("time", "delay"), [(1030, 30), (990, 0), (10, None), (None, None)])
def test_delays(time, delay):
    (thread,) = assemble([Message("a", time=1000), Message("b", "a", time=time)])
    assert thread.replies[0].delay == delay


def test_a_deep_chain_given_backwards():
    (thread,) = assemble(Message(str(at), str(at - 1) if at else None) for at in range(100_000, -1, -1))
    assert [reply.parent for reply in thread.replies] == list(range(-1, 99_999))
