import io
import re
from dataclasses import replace

import lxml.html
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from veracity.cli.compare_marks import source_pieces, summary_pieces
from veracity.cli.compare_view import comparisons_html, for_sheet, for_view, show_comparison
from veracity.records.summaries import Comparison, Error, Flaw, Hypothesis, Pair

QUOTE = "Since 1974 it has had 4 floors."
PAIR = Pair("mill", f"The mill is old. {QUOTE} It is shut.", "The mill has 9 floors.")


def flaw(pair, text, quote=None, instead=None, kind=Error.INCORRECT_QUANTITIES):
    start, at = pair.summary.index(text), pair.source.index(quote) if quote else None
    page = pair.source.count("\f", 0, at) + 1 if quote and "\f" in pair.source else None
    return Flaw(start, start + len(text), text, kind, 0.9, "Why.", quote, at, quote and at + len(quote), page, instead)


def result(pair, *flaws, confidence=0.9, prompts=()):
    label, error = ("unfaithful", flaws[0].kind) if flaws else ("faithful", "none")
    return Comparison(pair.id, label, confidence, error, "Because.", {}, flaws, pair.summary, {}, prompts)


def view(pair, *flaws, **more):
    return for_view(result(pair, *flaws, **more), pair)


def shown(row, width=160):
    console = Console(file=io.StringIO(), width=width)
    show_comparison(console, row)
    return console.file.getvalue()


def page(*rows):
    return lxml.html.fromstring("".join(comparisons_html(rows)))


def test_numbers_tie_the_two_texts_without_colour():
    row = view(PAIR, flaw(PAIR, "9", QUOTE, "4"))
    assert re.search(r"has \[9\]¹ floors.*\[Since 1974 it has had «4» floors.\]¹", shown(row))
    assert "1. Incorrect quantities" in shown(row)
    html = page(row)
    assert [mark.text for mark in html.xpath("//mark[not(contains(@class, 'quote'))]")] == ["9", "4"]
    assert html.xpath("//a/@href") == ["#" + html.xpath("//li/@id")[0]] * 2


def test_a_narrow_terminal_and_other_scripts_stack():
    assert re.search("Summary.*Source", shown(view(PAIR)))
    assert not re.search("Summary.*Source", shown(view(PAIR), 50))
    assert max(map(len, shown(view(PAIR), 30).splitlines())) <= 30
    for text in ("הטחנה סגורה.", "ஆலை மூடப்பட்டது."):
        assert not re.search("Summary.*Source", shown(view(Pair("1", text, text))))


def test_a_long_source_is_shown_around_its_quotes():
    pages = [f"This is sheet {number} of the survey. " * 40 for number in range(1, 201)]
    pages[149] += f"Before it. {QUOTE} After it. " + pages[149]
    pair = Pair("1", "\f".join(pages), PAIR.summary)
    row = view(pair, flaw(pair, "9", QUOTE, "4"))
    assert [(each["text"], each["page"]) for each in row["excerpts"]] == [(f"Before it. {QUOTE} After it.", 150)]
    assert "… page 150" in shown(row)
    assert "… page 150" in page(row).text_content()
    assert "Source, its opening" in shown(view(pair))


@given(st.lists(st.tuples(st.integers(0, 21), st.integers(1, 22)).filter(lambda span: span[0] < span[1]), max_size=5))
def test_overlapping_spans_each_cover_their_own_text(spans):
    flaws = [Flaw(a, b, "", Error.FABRICATION, 1, "", PAIR.source[a:b], a, b) for a, b in spans]
    row = view(PAIR, *flaws)
    for text, pieces in ((PAIR.summary, summary_pieces(row)), (PAIR.source, source_pieces(row, row["excerpts"][0]))):
        assert "".join(piece.text for piece in pieces) == text
        for number, (start, end) in enumerate(spans, 1):
            assert "".join(p.text for p in pieces if any(number in mark.numbers for mark in p.under)) == text[start:end]
            assert sum(number in mark.numbers for piece in pieces for mark in piece.closes) == 1


def test_a_vowel_sign_stays_with_its_letter():
    pair = Pair("1", "ஆலை.", "மூன்று மாடி")
    assert summary_pieces(view(pair, flaw(pair, "ம")))[0].text == "மூ"


def test_users_text_stays_text():
    text = "<script>x</script> [red]a[/red] \x1b[2J"
    pair = Pair(text, text, text)
    row = view(pair, flaw(pair, text, text, "<script>"), prompts=(Hypothesis(text, Error.FABRICATION, 1),))
    assert not page(row).xpath("//script")
    assert "\x1b" not in shown(row)
    assert "[red]a[/red]" in shown(row)
    assert "Hypothesis" in shown(row)
    assert "Hypothesis" in page(row).text_content()


def test_a_page_has_the_unfaithful_first():
    rows = [view(PAIR) | {"id": "a"}, {"id": "b", "failure": "Empty."}]
    rows += [view(PAIR, flaw(PAIR, "9"), confidence=sure) | {"id": name} for name, sure in (("c", 0.6), ("d", 0.9))]
    assert page(*rows).xpath("//header/bdi/text()") == ["d", "c", "b", "a"]


def test_a_sheet_has_the_findings_in_words():
    row = for_sheet(result(PAIR, flaw(PAIR, "9", QUOTE), flaw(PAIR, "floors", kind=Error.FABRICATION)), PAIR)
    assert row["problems"].splitlines() == [
        f"1. Incorrect quantities: “9”. Source: “{QUOTE}”",
        "2. Fabrication: “floors”. The source has nothing on this.",
    ]


def test_a_finding_is_said_once_and_a_caveat_stays():
    why = "The source has “4” here, not “9”."
    row = view(PAIR, replace(flaw(PAIR, "9", QUOTE, "4"), explanation=why))
    text = shown(row | {"explanation": f"{why} Other findings: 1. Page 2 was not read."})
    assert (text.count("“9”"), "Page 2 was not read." in text, "Other findings" in text) == (1, True, False)
    assert page(row).xpath("//li")[0].text_content().count("9”") == 1
    assert not page(row).xpath("//li//q")
    assert "nothing on this" not in shown(view(PAIR, flaw(PAIR, "9", kind=Error.FABRICATION)))


def test_right_to_left_words_in_an_explanation_keep_to_themselves():
    row = view(PAIR) | {"explanation": "The source has “<b>40 مليون” here, not “90 مليون”."}
    assert page(row).xpath("//article/p/bdi/text()") == ["<b>40 مليون", "90 مليون"]
