import json

import pytest
import xlsxwriter

from veracity.formats.claims import claim_from, read_claims
from veracity.records.claims import Claim
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure


@pytest.mark.parametrize(
    ("given", "evidence"),
    [
        (None, None),
        (float("nan"), None),
        ([], ()),
        ("[]", ()),
        ("", ()),
        ("It is old.", (Passage("It is old."),)),
        ("[1] It is old.", (Passage("[1] It is old."),)),
        ('["a", "b"]', (Passage("a"), Passage("b"))),
        ("[{'title': 'T', 'text': 'a'}]", (Passage("a", "T"),)),
        (
            {"Text": "a", "URL": "https://www.A.example/x"},
            (Passage("a", url="https://www.A.example/x", site="a.example"),),
        ),
    ],
)
def test_the_forms_of_evidence(given, evidence):
    assert claim_from({"claim": "c", "evidence": given, "label": "refuted"}, 4) == Claim("4", "c", evidence)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"claim": " "}, "no claim"),
        ({"claim": ["a"]}, "Expected text"),
        ({"claim": "a \ud800"}, "broken character"),
        ({"claim": "a", "evidence": '["cut'}, "not valid"),
        ({"claim": "a", "evidence": [{"title": "T"}]}, "no 'text' field"),
        ({"claim": "a", "evidence": [5]}, "found 5"),
        ({"claim": "a", "evidence": [{"text": "a", "date": "01/02/2024"}]}, "day or the month"),
    ],
)
def test_a_bad_row_keeps_its_id_and_names_the_cause(fields, cause):
    failure = claim_from({"id": "x", **fields}, 1)
    assert failure.id == "x"
    assert cause in failure.failure


def test_every_row_gives_one_item(tmp_path):
    rows = [{"id": 1234567890123456789, "claim": "a"}, {"claim": "b", "program": "p"}, {"text": "not the claim"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)) + "\n{cut")
    first, second, third, fourth = read_claims(tmp_path / "a.jsonl")
    assert (first, second) == (Claim("1234567890123456789", "a"), Claim("2", "b", program="p"))
    assert (third, fourth.id) == (Failure("3", "The row has no claim."), "4")


def test_a_text_file_has_a_claim_a_line(tmp_path):
    (tmp_path / "a.txt").write_text("One, two.\n\n Three. \n")
    assert list(read_claims(tmp_path / "a.txt")) == [Claim("1", "One, two."), Claim("2", "Three.")]


def test_an_id_that_a_spreadsheet_rounded_is_not_passed_on(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["id", "claim"], [12, "a"], [1234567890123456789, "b"]]):
            sheet.write_row(at, 0, row)
    whole, rounded = read_claims(tmp_path / "a.xlsx")
    assert whole == Claim("12", "a")
    assert "lost its last digits" in rounded.failure


@pytest.mark.parametrize(("name", "content"), [("a.txt", "\n"), ("a.csv", "id,words\n1,a\n"), ("a.jsonl", "")])
def test_an_unusable_file_is_refused_at_the_call(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError):
        read_claims(tmp_path / name)
