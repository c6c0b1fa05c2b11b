import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.text.references import stand_alone
from veracity.text.sentences import sentence_spans, sentences


def alone(text, title=""):
    return stand_alone(text, sentence_spans(text), title)


@pytest.mark.parametrize(
    ("before", "written", "expected"),
    [
        ("Ada Voss won the vote.", "She resigned in May.", "Ada Voss resigned in May."),
        ("Ada Voss won the vote.", "However, her term was short.", "Ada Voss's term was short."),
        ("Ada Voss won the vote.", "Voss resigned.", "Ada Voss resigned."),
        ("Transport Minister Ada Voss spoke.", "The minister resigned.", "Ada Voss resigned."),
        ("The Orvane Bridge crosses the harbour.", "It opened in 1932.", "The Orvane Bridge opened in 1932."),
        ("Trams use the Orvane Bridge.", "In 1990, the bridge was shut.", "In 1990, the Orvane Bridge was shut."),
        ("Tessaly Works is an engineering firm.", "The company makes bicycles.", "Tessaly Works makes bicycles."),
        ("Ada Voss and Tom Reel married in 1990.", "They moved away.", "Ada Voss and Tom Reel moved away."),
        ("Snow fell.", '"I have resigned," said Ada Voss.', '"Ada Voss has resigned," said Ada Voss.'),
        ("Snow fell.", 'Tessaly Works said: "We built it."', 'Tessaly Works said: "Tessaly Works built it."'),
    ],
)
def test_what_leans_on_earlier_sentences_is_filled_in(before, written, expected):
    assert alone(f"{before} {written}") == [before, expected]


@pytest.mark.parametrize(
    "text",
    [
        "Ada Voss met Ida Reel. She resigned.",
        "Tom Reel hit a man. He was taken to hospital.",
        "Tom Reel identified the gunman. He shot three people.",
        "Tom Reel was attacked by a neighbour. He was charged.",
        "Tom Reel criticised the Pope. He is 88.",
        "Ada Washington spoke. Washington has 700,000 residents.",
        'Snow fell. "I have lied," a letter to Ada Voss said.',
        "Mr Tom Reel spoke. She left.",
        "Ada Voss won. Ida Reel said she was glad.",
        "Ada Voss won. In her speech, Ida Reel gave up.",
        "Tom Reel settled the case. The complainant wept when she spoke.",
        "Ada Voss and Tom Voss spoke. Voss resigned.",
        "The Orvane Bridge is shut. It is unclear why.",
        "The Orvane Bridge is shut. It rained all day.",
        "Tessaly Works released a bicycle. It costs 90 euros.",
        "The Orvane Bridge is older than the Skarn Bridge. The bridge is shut.",
        "The Orvane Bridge is shut. Kelderby built a bridge. The bridge cost little.",
        'Ada Voss spoke of the case. "She lied," one caller said.',
        'Snow fell. "We won," said Ada Voss.',
        "Ada Voss ist die Ministerin. Voss ist nicht in der Stadt und hat das Amt verlassen.",
    ],
)
def test_doubt_changes_nothing(text):
    assert alone(text) == sentences(text)


def test_a_title_is_context():
    assert alone("It is 41 metres tall.", "Skarn Lighthouse") == ["Skarn Lighthouse is 41 metres tall."]


WORDS = 'Ada Voss Mr The the bridge Bridge He she It its They I We said " “ ” , . . And However, and \n was'.split(" ")


@given(st.lists(st.sampled_from(WORDS)).map(" ".join) | st.text())
def test_every_sentence_comes_back(text):
    found = alone(text)
    assert len(found) == len(sentences(text))
    assert all(found)
