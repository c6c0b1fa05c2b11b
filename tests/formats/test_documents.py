import datetime

import docx
import pytest

from veracity.formats.documents import find_files, read_documents
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure

ARTICLE = "<p>The harbour bridge opened in 1932 and carries eight lanes of traffic over the water each day.</p>" * 3
PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


@pytest.fixture
def read(tmp_path):
    def read(name, content=None, **columns):
        if content is not None:
            (tmp_path / name).write_text(content)
        return list(read_documents(tmp_path / name, name, columns))

    return read


def pdf(*pages):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        drawing = page if page == PICTURE else f"BT /F 12 Tf 20 100 Td ({page}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def test_a_folder_is_walked_in_order_and_other_kinds_are_reported(tmp_path):
    for name in ("b.TXT", "a/c.csv.gz", "a/photo.png", ".git/d.txt", ".e.md", "~$f.docx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    skipped = []
    assert find_files([tmp_path, tmp_path / "b.TXT"], skipped.append) == [tmp_path / "a/c.csv.gz", tmp_path / "b.TXT"]
    assert skipped == [tmp_path / "a/photo.png", tmp_path / "loop"]
    for name, message in (("gone", "does not exist"), ("a/photo.png", "not a kind")):
        with pytest.raises(InputError, match=message):
            find_files([tmp_path / name])


def test_markdown_front_matter(read):
    [found] = read("a.md", "---\ntitle: No\ndate: 2 May 2024\nurl: https://a.example/b\n---\n# Other\nText.\n")
    day = datetime.date(2024, 5, 2)
    assert found == Passage("# Other\nText.", "No", "a.md", url="https://a.example/b", site="a.example", date=day)


def test_markdown_title_is_the_first_heading_outside_code(read):
    assert read("a.md", "```\n# comment\n```\n## The mill\nText.")[0].title == "The mill"


def test_a_document_outlives_its_unreadable_date(read):
    failure, found = read("a.md", "---\ndate: 01/02/2024\n---\nText.")
    assert "01/02/2024" in failure.failure
    assert found == Passage("Text.", document="a.md")


def test_html(read):
    head = (
        '<title>The bridge</title><link rel="canonical" href="https://www.a.example/b">'
        '<meta property="article:published_time" content="2024-05-02T10:00:00Z"><script>track()</script>'
    )
    [found] = read(
        "a.html", f"\ufeff<!DOCTYPE html><html><head>{head}</head><body><article>{ARTICLE}</article></body></html>"
    )
    assert (found.title, found.site, found.date) == ("The bridge", "a.example", datetime.date(2024, 5, 2))
    assert found.text.startswith("The harbour bridge opened")
    assert "track" not in found.text


def test_html_gets_no_date_from_its_text(read):
    [found] = read("a.html", f"<html><body>{ARTICLE}<p class='date'>3 May 2020</p>© 2021</body></html>")
    assert found.date is None


def test_an_html_fragment(read):
    assert read("a.html", "<p>The mill is old.</p>")[0].text == "The mill is old."


def test_pdf_pages_keep_their_numbers_and_scans_are_reported(read):
    found, failure = read("a.pdf", pdf("One.", PICTURE, "Three."))
    assert found.part(found.text.index("Three."), len(found.text)).page == 3
    assert failure.failure.endswith("not read: 2.")
    [failure] = read("b.pdf", pdf(PICTURE))
    assert "OCR" in failure.failure


def test_docx_keeps_tables_in_place(read, tmp_path):
    document = docx.Document()
    document.add_heading("The mill")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Floors", "2"], strict=True):
        cell.text = text
    document.add_paragraph("It is old.")
    document.save(tmp_path / "a.docx")
    assert read("a.docx") == [Passage("The mill\n\nFloors | 2\n\nIt is old.", "The mill", "a.docx")]


@pytest.mark.parametrize(("name", "content"), [("a.pdf", "x"), ("a.docx", "x"), ("a.txt", " "), ("a.csv", "a,b\n1,2")])
def test_an_unusable_file_is_one_failure(read, name, content):
    [failure] = read(name, content)
    assert failure.id == name
    assert name in failure.failure


def test_a_table_has_a_document_a_row(read):
    assert read("a.csv", "ID,Headline,Words,Link\n007,T,One.,www.a.example/b\n,,Two.,\n3,,,\n", text="words") == [
        Passage("One.", "T", "007", url="www.a.example/b", site="a.example"),
        Passage("Two.", document="a.csv:2"),
        Failure("a.csv:3", "The row has no text."),
    ]


@pytest.mark.parametrize(("later", "month"), [("25/12/2024", 2), ("12/25/2024", 1)])
def test_a_later_date_settles_the_order_of_day_and_month(read, later, month):
    assert read("a.csv", f"text,date\na,01/02/2024\nb,{later}\n")[0].date.month == month


@pytest.mark.parametrize("later", ["b,03/04/2024", "b,25/12/2024\nc,12/25/2024"])
def test_an_unsettled_order_is_reported(read, later):
    assert "'01/02/2024' could have" in read("a.csv", f"text,date\na,01/02/2024\n{later}\n")[0].failure
