import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.records.passages import Passage
from veracity.text.language import is_english
from veracity.text.names import name_texts
from veracity.text.sentences import LONGEST, sentence_spans, sentences
from veracity.text.words import terms


@given(st.text(st.sampled_from(list('aB é.!?。\n\f\t"-1😀长')) | st.characters(codec="utf-8"), max_size=200))
def test_sentences_hold_all_of_a_text_in_order(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Dr. Lee left the U.S. Army in May. She is 1.7 m tall.", 2),
        ("北京是首都。上海很大！", 2),
        ("A line that is\nonly wrapped.", 1),
        ("Fares\n- adults pay 4 euros\n- children go free", 3),
    ],
)
def test_sentence_ends(text, count):
    assert len(sentences(text)) == count


def test_a_text_with_no_full_stop_is_cut_into_readable_pieces():
    assert max(end - start for start, end in sentence_spans("word " * 10_000)) <= LONGEST


def test_parts_know_their_position_and_page():
    document = Passage("One.\fTwo.\fThree.", start=10, page=1)
    parts = document.parts([(0, 4), (5, 9), (10, 16)])
    assert [(part.text, part.start, part.page) for part in parts] == [
        ("One.", 10, 1),
        ("Two.", 15, 2),
        ("Three.", 20, 3),
    ]


def test_terms_ignore_case_accents_and_endings():
    assert terms("The CAFÉS opened") == terms("a cafe opens") == ["cafe", "open"]
    assert terms("长江大桥2号") == ["长江", "江大", "大桥", "2", "号"]


def test_a_capital_at_the_start_of_a_sentence_makes_no_name():
    assert name_texts("Man-made lakes ring New Orvane. Boats sail to Skarn.") == ["New Orvane", "Skarn"]


@pytest.mark.parametrize("text", ["Vaccines cause autism", "Paris is big.", "José Martí visited São Paulo.", "1932"])
def test_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    ["Berlin ist die Hauptstadt.", "La Terre est plate.", "El museo abre hoy.", "NASA发射了卫星", "Москва большая."],
)
def test_not_english(text):
    assert not is_english(text)
