import pytest

from veracity.records.passages import Passage
from veracity.verify.articles.records import Article
from veracity.verify.articles.selection import select
from veracity.verify.articles.worthiness import weigh


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("The bridge opened in 1932.", None),
        ("Coffee causes cancer.", None),
        ("Mayor resigned over ferry contract", None),
        ("We have doubled the debt since 2010.", None),
        ("Kaffee verursacht Krebs.", None),
        ("咖啡会致癌。", None),
        ("காபி புற்றுநோயை உண்டாக்குகிறது.", None),
        ("I love this town.", "opinion or comment"),
        ("Ich finde das wunderbar.", "opinion or comment"),
        ("Did the bridge open in 1932?", "question"),
        ("Good evening, Merrowby.", "greeting"),
        ("Sign up for 3 free issues.", "call to action"),
        ("Photo: the bridge in 1932", "caption"),
        ("© 2025 The Courier", "boilerplate"),
        ("Early years", "heading"),
    ],
)
def test_facts_are_chosen_and_the_rest_has_a_reason(sentence, reason):
    assert weigh([sentence])[0].passed_over == reason


def test_every_sentence_keeps_its_place_and_loses_its_markup():
    text = (
        "Early years\nThe **Orvane Bridge** was opened by the\n[mayor](https://a.example) in 1932.[1]\n\n\f"
        "- Skarn Lighthouse is 41 metres tall.\n\n```\nheight = 41 + 9 * floors\n```\n\n***"
    )
    article = Article(Passage(text, title="Ferry sank in 1950", page=1))
    title, *found = select(article)
    assert (title.id, title.start, title.passed_over) == ("title", None, None)
    assert all(text[each.start : each.end] == each.sentence for each in found)
    assert "".join("".join(each.sentence for each in found).split()) == "".join(text.split())
    assert [(each.claim, each.page) for each in found if not each.passed_over] == [
        ("The Orvane Bridge was opened by the mayor in 1932.", 1),
        ("Skarn Lighthouse is 41 metres tall.", 2),
    ]
    assert all(not any(map(str.isalnum, each.claim)) for each in select(article, True) if each.passed_over)
