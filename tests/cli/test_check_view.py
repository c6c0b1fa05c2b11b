import datetime
import io
import itertools
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from rich.console import Console

from veracity.cli.check_view import checks_html, show_check
from veracity.records.claims import Check, Quote, Stance, Step, Verdict, Vote
from veracity.records.passages import Passage
from veracity.records.rows import to_row

REPORT = Passage(
    "The Harbour Bridge opened to traffic in 1932, after eight years of work.",
    title="Annual report",
    document="reports/1933.pdf",
    page=4,
    url="https://example.org/report?a=1&b=2",
    date=datetime.date(1933, 1, 5),
    retrieved_at=datetime.datetime(2024, 5, 6, 7, 8, tzinfo=datetime.UTC),
)
REFUTING = Quote.of(REPORT, Stance.REFUTES, "gives 1932, not 1923")
NAMING = Quote.of(Passage("Its longest crossing is the Harbour Bridge.", title="Guide"), Stance.NEUTRAL)
CLAIM = "The city's longest bridge opened in 1923."
SIMPLE = Check(
    id="c1",
    claim=CLAIM,
    verdict=Verdict.REFUTED,
    confidence=0.93,
    explanation="The annual report gives another year.",
    probabilities={},
    evidence=(REFUTING,),
    steps=(
        Step("fact_1", "verify", CLAIM, "refuted", 0.93, (REFUTING,), "one voice"),
        Step("label", "predict", "fact_1", "refuted", 0.93),
    ),
    program="",
    votes=(),
    setting="open_book",
    versions={"veracity": "0.1.0"},
)
STEPPED = replace(
    SIMPLE,
    steps=(
        Step("answer_1", "question", "Which is the longest bridge?", "Harbour Bridge", 0.8, (NAMING,)),
        Step("answer_2", "question", "Who built it?", None, None),
        Step("fact_1", "verify", "Harbour Bridge opened in 1923.", "refuted", 0.93, (REFUTING,), "one voice"),
        Step("label", "predict", "fact_1", "refuted", 0.93),
    ),
    votes=(
        Vote('fact_1 = Verify("It opened.")\nlabel = Predict(fact_1)', Verdict.REFUTED),
        Vote("x =", None, "line 1"),
    ),
)


class Page(HTMLParser):
    def __init__(self, rows):
        super().__init__()
        self.text, self.tags, self.links = "", set(), []
        self.feed("".join(checks_html(rows)))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""


def terminal(row, width=200):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    show_check(console, row)
    return console.file.getvalue()


@pytest.fixture(params=["terminal", "page"])
def view(request):
    return lambda check: terminal(to_row(check)) if request.param == "terminal" else Page([to_row(check)]).text


def test_one_step_shows_the_verdict_and_quote_without_steps(view):
    shown = view(SIMPLE)
    for expected in ("✗ Refuted", "93%", SIMPLE.explanation, "✗ Refutes", "Annual report", "reports/1933.pdf"):
        assert expected in shown
    for expected in ("page 4", "1933-01-05", REPORT.url, "retrieved 2024-05-06 07:08 UTC", REFUTING.note, "one voice"):
        assert expected in shown
    assert shown.count(REPORT.text) == shown.count(CLAIM) == 1
    assert not any(word in shown for word in ("fact_1", "Verify", "Votes", "Closed book"))


def test_steps_come_in_order_each_with_its_quotes(view):
    shown = view(STEPPED)
    order = ["Which is", "→ Harbour Bridge", NAMING.quote, "No answer found", "(fact_1)", REPORT.text, "Combine"]
    positions = [shown.index(part) for part in [*order, "Votes", "Left out: line 1"]]
    assert positions == sorted(positions)
    assert shown.count(REPORT.text) == 1


def test_a_negated_step_is_shown(view):
    assert "Combine: not fact_1" in view(
        replace(
            SIMPLE,
            verdict=Verdict.SUPPORTED,
            steps=(SIMPLE.steps[0], Step("label", "predict", "not fact_1", "supported", 0.93)),
        )
    )


def test_closed_book_failure_and_near_certainty(view):
    assert "Closed book" in view(replace(SIMPLE, setting="closed_book"))
    assert ">99%" in view(replace(SIMPLE, confidence=0.999))
    shown = view({"id": "c9", "failure": "the claim is empty"})
    assert all(part in shown for part in ("! Failed", "c9", "the claim is empty"))


def test_text_stays_text(view):
    markup = "[bold]x[/nope] :smile: <script>x</script> {{ 7 }}"
    odd = markup + "\x1b[2J\x9b\x07\u202e\ud800"
    quote = Quote.of(Passage(odd, title=f"On {odd}", url=odd), Stance.SUPPORTS, odd)
    steps = (Step("a", "question", odd, odd, None, (quote,), odd),)
    shown = view(replace(SIMPLE, claim=odd, explanation=odd, steps=steps, votes=(Vote(odd, None, odd),)))
    assert shown.count(markup) == 11
    assert not set(shown) & set("\x1b\x9b\x07\u202e\ud800")


def test_a_narrow_terminal_cuts_nothing():
    assert REPORT.url in "".join(terminal(to_row(STEPPED), width=30).split())


def test_only_web_addresses_become_links():
    quotes = [replace(REFUTING, url=url) for url in ("javascript:alert(1)", "file:///notes.txt", REPORT.url)]
    page = Page([to_row(replace(SIMPLE, evidence=tuple(quotes)))])
    assert page.links == [REPORT.url]
    assert not page.tags & {"script", "link", "img"}


def test_the_page_streams_and_counts():
    rows = itertools.repeat(to_row(SIMPLE), 1000)
    assert any(CLAIM[10:] in piece for piece in checks_html(rows))
    assert len(list(rows)) == 999
    assert "Refuted 2" in Page([to_row(SIMPLE)] * 2).text
    assert "No claims" in Page([]).text
