import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.detect.classic.cleaning import clean


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("RT @ann_b The dam burst https://example.org/a?b=1 #Flood", "dam burst"),
        ("FAV 1,200.50 homes lost :-( 😱👍🏽🇹🇷 xD", "homes lost"),
        ("Covid19 is not ART, see WWW.example.org", "Covid19 not ART, see"),
        ("#洪水#大坝倒了30米http://example.org/a快跑", "大坝倒了 米 快跑"),
        ("C# note:Police", "C# note:Police"),
    ],
)
def test_noise_goes_and_words_stay(text, left):
    assert clean(text).split() == left.split()


@given(st.text("@#:)RT the1.😱坝x\n"))
def test_what_stays_keeps_its_place(text):
    assert all(after in (before, " ") for before, after in zip(text, clean(text), strict=True))
