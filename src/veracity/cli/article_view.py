"""A checked article as a person reads it: in the terminal, and as a page."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from veracity.cli.check_view import LABELS, macro_values, show_check
from veracity.cli.rendering import page, plain
from veracity.records.rows import Row
from veracity.verify.articles.records import ArticleReport


def summary_line(report: ArticleReport) -> str:
    checked, passed = len(report.checked), len(report.passed_over)
    verdicts = ", ".join(f"{count:,} {LABELS[key].word.lower()}" for key, count in report.counts.items())
    line = f"Checked {checked:,} of {checked + passed:,} sentence{'s' * (checked + passed != 1)}"
    line += f": {verdicts}." if checked else "."
    reasons = Counter(each.passed_over for each in report.passed_over).most_common()
    return line + f" Passed over {passed:,} ({', '.join(f'{why}: {n:,}' for why, n in reasons)})." * bool(passed)


def show_article(console: Console, report: ArticleReport, passed_over: bool) -> None:
    if report.article.title:
        console.print(plain(report.article.title, "bold underline"), Text(), sep="\n")
    for row in report.rows(passed_over):
        if row.get("passed_over"):
            console.print(plain(f"{_place(row)}, passed over ({row['passed_over']}): ", "dim") + plain(row["sentence"]))
            continue
        if "sentence" in row:
            console.print(plain(_place(row) + f", as written: {row['sentence']}" * _was_changed(row), "dim"))
        show_check(console, row)


def article_html(report: ArticleReport) -> Iterator[str]:
    rows = report.rows(passed_over=True)
    return page(
        "article.html",
        article=report.article,
        results=[row for row in rows if not row.get("passed_over")],
        headline=next((row for row in rows if row["id"] == "title" and "sentence" in row), None),
        pieces=_pieces(report.article.text, rows),
        counts=report.counts,
        summary=summary_line(report),
        place=_place,
        was_changed=_was_changed,
        rows=(),  # of checks.html, whose macros it imports
        **macro_values(),
    )


def _pieces(text: str, rows: list[Row]) -> Iterator[tuple[str, Row]]:
    """Each sentence in the article's order, with the white space before it."""
    position = 0
    for row in sorted((row for row in rows if row.get("start") is not None), key=lambda row: row["start"]):
        yield text[position : row["start"]].replace("\f", "\n\n") if position else "", row
        position = row["end"]


def _place(row: Row) -> str:
    return "Title" if row["id"] == "title" else f"Sentence {row['id']}" + f", page {row['page']}" * bool(row["page"])


def _was_changed(row: Row) -> bool:
    return bool(row["sentence"].split() != row["claim"].split())
