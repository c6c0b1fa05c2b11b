import json
import shutil

import pytest
from typer.testing import CliRunner

import veracity
from tests.cli.command import EXAMPLES
from veracity.cli.main import app
from veracity.verify.checker import Checker

ARTICLE, LIBRARY = EXAMPLES / "article.md", EXAMPLES / "library"


def check(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)])


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Hello <script>all</script>! The Orvane Bridge crosses the harbour. It was opened in 1958.")
    return path


def test_the_example_is_reported_worst_first_and_is_not_its_own_evidence(tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "library")
    report = veracity.check_article(shutil.copy(ARTICLE, library), library)
    rows = report.rows()
    assert list(report.counts) == ["refuted", "conflicting", "not_enough_evidence", "supported"]
    assert rows[0]["claim"] == "The Orvane Bridge was opened to traffic in 1958."
    assert ARTICLE.read_text()[rows[0]["start"] : rows[0]["end"]] == "It was opened to traffic in 1958."
    assert next(row["verdict"] for row in rows if "90,000" in row["claim"]) == "not_enough_evidence"
    assert "article.md" not in {quote["document"] for row in rows for quote in row["evidence"]}
    assert (len(report.checked), len(report.passed_over)) == (8, 7)


def test_the_terminal_shows_both_wordings_and_counts_what_was_passed_over(note):
    shown = " ".join(check("--article", note, "--evidence", LIBRARY).stdout.split())
    assert shown.startswith("Sentence 3, as written: It was opened in 1958. The Orvane Bridge was opened in 1958. ✗")
    assert "Checked 2 of 3 sentences: 1 refuted, 1 supported. Passed over 1 (greeting: 1)." in shown


def test_a_file_has_the_rows_of_json_and_nothing_is_left_beside_it(note, tmp_path):
    given = ("--article", note, "--evidence", LIBRARY, "--show-skipped")
    printed = [json.loads(line) for line in check(*given, "--json").stdout.splitlines()]
    assert [(row["id"], row["passed_over"]) for row in printed] == [("3", None), ("2", None), ("1", "greeting")]
    assert check(*given, "--out", tmp_path / "out.jsonl").exit_code == 0
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()] == printed
    assert {path.name for path in tmp_path.iterdir()} == {"note.txt", "out.jsonl"}


def test_the_page_marks_the_article_and_keeps_it_text(note, tmp_path):
    assert check("--article", note, "--evidence", LIBRARY, "--out", tmp_path / "out.html").exit_code == 0
    page = (tmp_path / "out.html").read_text()
    assert '<a class="marked refuted" id="s-3" href="#r-3"' in page
    assert "Hello &lt;script&gt;" in page
    assert "<script>" not in page


def test_an_article_with_nothing_to_check_says_so_unless_all_is_asked(note, tmp_path):
    note.write_text("Good morning!")
    result = check("--article", note, "--evidence", LIBRARY, "--out", tmp_path / "out.csv")
    assert (result.exit_code, "Checked 0 of 1 sentence." in result.stderr) == (0, True)
    assert "Checked 1 of 1" in check("--article", note, "--evidence", LIBRARY, "--all").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("A claim.", "--article", ARTICLE), "Give one claim"),
        (("A claim.", "--all"), "for an article"),
        (("--article", ARTICLE), "Say where to look"),
        (("--article", ARTICLE, "--id-column", "id"), "cannot be combined"),
    ],
)
def test_options_that_do_not_fit_are_refused(arguments, message):
    assert message in str(check(*arguments).exception)


def test_a_stopped_run_resumes(tmp_path, monkeypatch):
    note, out, real, batches = tmp_path / "note.txt", tmp_path / "out.jsonl", Checker.check, []
    note.write_text(" ".join(f"The mill had {count} floors." for count in range(2, 36)))

    def stop_once(self, claims):
        batches.append(len(claims))
        if len(batches) == 2:
            raise KeyboardInterrupt
        return real(self, claims)

    monkeypatch.setattr(Checker, "check", stop_once)
    given = ("--article", note, "--evidence", LIBRARY, "--all", "--out", out)
    assert (check(*given).exit_code, out.exists()) == (130, False)
    assert "Resuming: 32 rows" in check(*given).stderr
    assert (batches, len(out.read_text().splitlines())) == ([32, 2, 2], 34)
    assert set(tmp_path.iterdir()) == {note, out}


def test_failed_rows_are_not_counted_as_claim_reviews(tmp_path):
    claims, out = tmp_path / "claims.csv", tmp_path / "out.jsonld"
    claims.write_text("id,claim\n1,The mill has two floors.\n2,\n")
    published = ("--publisher", "Example Desk", "--review-url", "https://desk.example/{id}")
    assert "Wrote 1 row to" in check("--input", claims, "--evidence", LIBRARY, "--out", out, *published).stderr
