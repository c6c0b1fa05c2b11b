from hypothesis import given
from hypothesis import strategies as st

from veracity.evidence.splitting import LONGEST, split
from veracity.records.passages import Passage

PIECES = ["A short one. ", "no end in sight " * 60, "\n\n", "\f", " " * 900, "长江很长。" * 90, "x" * 2000, "é😀\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_passages_are_verbatim_bounded_and_lose_nothing(text):
    passages = split(Passage(text, page=1))
    assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())
    for passage in passages:
        assert 0 < len(passage.text) <= LONGEST
        assert text.startswith(passage.text, passage.start)
        assert passage.page == 1 + text.count("\f", 0, passage.start)


def test_cuts_fall_between_paragraphs_or_else_evenly_between_sentences():
    paragraphs = [("The tide came in. " * count).strip() for count in (35, 80, 60)]
    assert [passage.text for passage in split(Passage("\n\n".join(paragraphs)))] == paragraphs
    assert [passage.text.count(".") for passage in split(Passage("The tide came in. " * 110))] == [55, 55]
