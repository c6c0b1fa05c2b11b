import itertools
import json
import tracemalloc

import polars
import pytest
import xlsxwriter

from veracity.formats.posts import read_labelled, read_posts
from veracity.records.errors import InputError
from veracity.records.posts import Post
from veracity.records.rows import Failure

LONG_ID = 1234567890123456789


@pytest.fixture
def save(tmp_path):
    def save(name, content="", **sheets):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if not sheets:
            path.write_text(content, encoding="utf-8")
            return path
        with xlsxwriter.Workbook(path) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        return path

    return save


def labelled(source, *arguments, **options):
    """Also checks that both readers give the same posts."""
    data = read_labelled(source, *arguments, **options)
    skipped = {row.id for row in data.skipped}
    assert [post for post in read_posts(source, *arguments) if post.id not in skipped] == data.posts
    return data


def triples(data):
    return [(post.id, post.text, label) for post, label in zip(data.posts, data.labels, strict=True)]


def test_every_format_gives_the_same_posts(save, tmp_path):
    rows = [{"Tweet ID": LONG_ID, "Tweet": "A, b", "Label": "Fake"}, {"Tweet ID": 7, "Tweet": "C", "Label": "fake "}]
    polars.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    table = [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    tabbed = "\n".join("\t".join(row) for row in table)
    for source in (
        rows,
        polars.DataFrame(rows),
        tmp_path / "a.parquet",
        str(save("a.jsonl", "\n".join(map(json.dumps, rows)))),
        save("a.csv", "\ufeffOur export\n\n" + tabbed.replace("\t", ";")),
        save("a.txt", tabbed),
        save("a.xlsx", Posts=[["Our export"], [], *table]),
    ):
        assert triples(labelled(source)) == [(str(LONG_ID), "A, b", "fake"), ("7", "C", "fake")]


def test_a_title_line_is_not_taken_for_a_title_column(save):
    assert list(read_posts(save("a.csv", "Title,Our export\n\nid,text\na,One\n"))) == [Post("a", "One")]


def test_a_doubtful_label_column_beside_class_files_is_noted(save):
    data = labelled([save("fake.csv", "text,rating\nOne,5\n"), save("real.csv", "text,rating\nTwo,4\n")])
    assert "read from 'rating', not from the names" in data.notes[0]


def test_each_row_gives_one_item(save):
    path = save("a.csv", 'id,text,image\na,One,\nb,,cat.png\nc,"Open,\n,Four,\n')
    first, image, broken, last = read_posts(path)
    assert (first, image, last) == (Post("a", "One"), Failure("b", "The row has no text."), Post("4", "Four"))
    assert "Line 4" in broken.failure


def test_a_stray_quote_far_down_costs_one_row(save):
    lines = [f'{number},"Two\nlines"' for number in range(400)]
    lines[250] = lines[333] = 'x,"Open'
    rows = list(read_posts(save("a.csv", "id,text\n" + "\n".join(lines))))
    assert [row.failure[:8] for row in rows if isinstance(row, Failure)] == ["Line 502", "Line 667"]
    assert [row.id for row in rows if isinstance(row, Post)] == [str(n) for n in range(400) if n not in (250, 333)]


def test_texts_and_records_from_python():
    posts = list(read_posts(["One", {"content": "Two", "label": "x"}, Post("p", "Three"), " ", 5]))
    assert posts[:3] == [Post("1", "One"), Post("2", "Two"), Post("p", "Three")]
    assert [(type(row), row.id) for row in posts[3:]] == [(Failure, "4"), (Failure, "5")]
    assert list(read_posts({"text": "Alone"})) == [Post("1", "Alone")]
    assert list(read_posts([])) == []
    assert next(read_posts(itertools.repeat("Endless"))).text == "Endless"


def test_row_numbers_name_their_file(save):
    paths = [save("a.txt", "One\n\nTwo\n"), save("x/b.txt", "Three"), save("y/b.txt", "Four")]
    assert [post.id for post in read_posts(paths)] == ["a.txt:1", "a.txt:2", f"{paths[1]}:1", f"{paths[2]}:1"]


def test_a_fault_in_a_later_file_is_raised_at_the_call(save, tmp_path):
    good = save("a.csv", "text\nOne\n")
    with pytest.raises(InputError, match=r"b\.csv has no text column.*--text-column"):
        read_posts([good, save("b.csv", "id,words\n1,Two\n")])
    with pytest.raises(InputError, match="does not exist"):
        read_posts([good, tmp_path / "c.csv"])
    with pytest.raises(InputError, match="cannot be read"):
        read_posts("A text where a path belongs. " * 30)


@pytest.mark.parametrize(
    ("name", "header", "line"), [("a.csv", "id,text\n", "1,%s\n"), ("a.jsonl", "", '{"text":"%s"}\n')]
)
def test_memory_is_flat(save, name, header, line):
    posts = read_posts(save(name, header + line % ("word " * 100) * 10_000))
    tracemalloc.start()
    count = sum(1 for _ in posts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 10_000
    assert peak < 1_000_000


def test_parquet_rows_keep_their_order_across_slices(tmp_path, monkeypatch):
    monkeypatch.setattr("veracity.formats.tables._PARQUET_ROWS", 7)
    texts = list(map(str, range(30)))
    polars.DataFrame({"text": texts}).write_parquet(tmp_path / "a.parquet", row_group_size=10)
    assert [post.text for post in read_posts(tmp_path / "a.parquet")] == texts


def test_features(save):
    path = save("a.csv", "text,Account Age,verdict,rating\nOne,12,fake,5\nTwo,,real,1\n")
    data = labelled(path, {}, ["account_age", "rating"])
    assert [post.features for post in data.posts] == [
        {"account_age": "12", "rating": "5"},
        {"account_age": "", "rating": "1"},
    ]
    with pytest.raises(InputError, match=r"no column named 'bot'.*'Account Age'"):
        read_posts(path, {}, ["bot"])
    assert "'bot'" in next(read_posts(["One"], {}, ["bot"])).failure


@pytest.mark.parametrize("read", [read_posts, read_labelled])
@pytest.mark.parametrize(
    ("header", "columns", "features"),
    [("label", {}, ["Label"]), ("verdict", {}, ["verdict"]), ("kind", {"label": "kind"}, ["kind"])],
)
def test_labels_cannot_be_a_feature(save, read, header, columns, features):
    with pytest.raises(InputError, match="holds labels"):
        read(save("a.csv", f"text,{header}\nOne,fake\n"), columns, features)


def test_a_title_joins_its_body_unless_one_is_named(save):
    path = save("a.csv", "title,text,label\nHead,Body,a\nLink only,,b\n,Bare,a\nSame,Same again,b\n")
    data = labelled(path)
    assert [post.text for post in data.posts] == ["Head\nBody", "Link only", "Bare", "Same again"]
    assert "--text-column" in data.notes[0]
    assert labelled(path, {"text": "title"}).posts[0].text == "Head"


def test_a_choice_among_rival_columns_is_noted(save):
    data = labelled(save("a.csv", "tweet,content,rating,label\n1,One,5,fake\n"))
    assert triples(data) == [("1", "One", "fake")]
    assert ["not 'tweet'" in data.notes[0], "not 'rating'" in data.notes[1]] == [True, True]


def test_rows_that_teach_nothing_are_skipped_with_the_cause(save):
    path = save("a.csv", "text,label\nOne,Half true\n,fake\nThree,\ntext,label\nFive,NaN\nSix,half-true\n")
    data = labelled(path)
    assert data.labels == ["half true"] * 2
    assert [(row.id, row.failure.split()[-1]) for row in data.skipped] == [
        ("2", "text."),
        ("3", "label."),
        ("4", "header."),
        ("5", "label."),
    ]
    assert read_labelled(path, need_labels=False).labels == ["half true", "", "", "half true"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("text,kind\nOne,a\n", {}, "no label column.*'kind'.*--label-column"),
        ("text,label\nOne,\n", {}, "found no labelled post. The row has no label"),
        ("text,label,label\nOne,a,b\n", {}, "two columns named 'label'"),
        ("text,label\nOne,a\n", {"event": "story"}, "no column named 'story'"),
        ("text,label\nOne,a\n", {"colour": "label"}, "not a role"),
        ("text,label,day\nOne,a,01/02/2024\n", {"time": "day"}, "day or the month first"),
    ],
)
def test_unusable_labelled_files(save, content, columns, message):
    with pytest.raises(InputError, match=message):
        read_labelled(save("fake_news.csv", content), columns)


def test_events_times_and_other_columns(save):
    rows = [
        {"id": LONG_ID, "text": "One", "label": 1, "topic": "Flood", "date": "01/02/2024", "user": {"bot": True}},
        {"id": 2, "text": "Two", "label": 1.0, "topic": "flood ", "date": "25/02/2024"},
        {"id": 3, "text": "Three", "label": "0"},
    ]
    data = labelled(rows)
    assert (data.labels, data.events) == (["1", "1", "0"], ["Flood", "Flood", ""])
    assert [time and time.day for time in data.times] == [1, 25, None]
    assert data.columns["id"] == [str(LONG_ID), "2", "3"]
    assert data.columns["user"] == ['{"bot": true}', "", ""]
    assert list(data.columns) == ["id", "topic", "date", "user"]
    ambiguous = labelled(rows[:1])
    assert ambiguous.times is None
    assert "'date' cannot be read as times" in ambiguous.notes[0]


def test_fields_that_first_appear_late():
    data = labelled([{"text": "Early"}] * 1200 + [{"text": "Late", "id": "x", "label": "fake"}])
    assert triples(data) == [("x", "Late", "fake")]


def test_a_field_for_each_row_does_not_become_a_column_for_each():
    data = read_labelled([{"text": "One", "label": "a", "lang": "en", f"key{n}": n} for n in range(500)])
    assert list(data.columns) == ["lang"]
    assert "left out" in data.notes[0]


def test_one_file_for_each_class(save, tmp_path):
    paths = [save("True.csv", "ID,text,Site\n1,One,a\n"), save("Fake.csv", "id,content,site\n2,Two,b\n")]
    data = labelled(paths)
    assert triples(data) == [("1", "One", "true"), ("2", "Two", "fake")]
    assert data.columns == {"ID": ["1", "2"], "Site": ["a", "b"]}
    assert data.files == list(map(str, paths))
    assert "'fake' for 'Fake.csv'" in data.notes[0]
    assert read_labelled(map(str, paths)).labels == data.labels
    save("README.txt", "About these files")
    assert labelled(tmp_path).labels == ["fake", "true"]


def test_one_folder_for_each_class(save, tmp_path):
    save("fake/posts.txt", "One")
    save("real/posts.txt", "Two")
    assert labelled(tmp_path).labels == ["fake", "real"]


def test_splits_are_not_classes(save):
    paths = [save("train.csv", "text\nOne\n"), save("test.csv", "text\nTwo\n")]
    with pytest.raises(InputError, match="--label-column"):
        read_labelled(paths)
    assert read_labelled(paths, need_labels=False).labels == ["", ""]
    with pytest.raises(InputError, match=r"test\.csv has no label column"):
        read_labelled([save("train.csv", "text,label\nOne,a\n"), paths[1]])


def test_one_sheet_for_each_class(save):
    path = save("a.xlsx", About=[["Made by the desk"]], Fake=[["text"], ["One"]], Real=[["text"], ["Two"]])
    assert triples(labelled(path)) == [("Fake:1", "One", "fake"), ("Real:1", "Two", "real")]
    notes = []
    read_posts(path, note=notes.append)
    assert "not read: 'About'" in notes[0]


def test_all_labelled_sheets_are_read_and_the_others_named(save):
    header = ["text", "label"]
    data = read_labelled(save("a.xlsx", May=[header, ["One", "a"]], June=[header, ["Two", "b"]], New=[["text"], ["C"]]))
    assert data.labels == ["a", "b"]
    assert any("'New' has no label column" in note for note in data.notes)


def test_an_id_that_a_spreadsheet_rounded_is_not_passed_on(save):
    path = save("a.xlsx", Posts=[["id", "text", "label"], [LONG_ID, "One", "a"]])
    assert "lost its last digits" in next(read_posts(path)).failure
    data = read_labelled(path)
    assert triples(data) == [("1", "One", "a")]
    assert "lost their last digits" in data.notes[0]


def test_fakenewsnet(save):
    path = save("gossipcop_fake.csv", "id,news_url,title,tweet_ids\ng-1,a.example,One," + f"{LONG_ID}\t" * 9000 + "\n")
    assert triples(labelled(path)) == [("g-1", "One", "fake")]


def test_ltcr(save, tmp_path):
    path = save("train.txt", '1\t 大桥通车\n0\t"盐水\t治病\n2\t据说\n3\t其他\n1\t开学\n没有标签\n')
    save("class.txt", "fake\nreal\nuncertain")
    data = labelled(tmp_path)
    assert data.labels == ["real", "fake", "uncertain", "3", "real"]
    assert data.posts[1] == Post("2", '"盐水\t治病')
    assert "no tab" in data.skipped[0].failure
    assert "stay numbers: '3'" in data.notes[-1]
    assert read_labelled([tmp_path / "class.txt", path]).posts == data.posts


def test_a_numbered_list_has_no_labels(save):
    assert labelled(save("a.txt", "1\tA\n0\tB\n1\tC\n0\tD\n")).labels == ["1", "0", "1", "0"]
    with pytest.raises(InputError, match="no label column"):
        read_labelled(save("a.txt", "1\tA\n2\tB\n3\tC\n4\tD\n"))


def test_liar(save):
    rest = "\troads\tthe-mayor\t\t\tnone\t0\t1\t0\t0\t0\ta speech\n"
    data = labelled(save("test.tsv", f'1.json\tfalse\t"It is open{rest}2.json\thalf-true\tIt is shut."{rest}'))
    assert triples(data) == [("1.json", '"It is open', "false"), ("2.json", 'It is shut."', "half-true")]
    assert data.columns["speaker"] == ["the-mayor"] * 2


def test_fakeddit(save):
    header = "clean_title\tcreated_utc\tid\ttitle\t2_way_label\t3_way_label\t6_way_label\n"
    path = save("a.tsv", header + "one\t1567435668.0\ta\tOne!\t1\t0\t0\ntwo\t1567435669.0\tb\tTwo!\t0\t2\t1\n")
    data = labelled(path)
    assert triples(data) == [("a", "one", "true"), ("b", "two", "fake")]
    assert data.times[0].year == 2019
    assert any("--label-column" in note for note in data.notes)
    assert labelled(path, {"label": "6_way_label"}).labels == ["true", "satire"]
    with pytest.raises(InputError, match="holds labels"):
        read_posts(path, {}, ["3_way_label"])


def test_promid_summaries(save):
    header = "Key,Headline,Article,Correct_Summary,Incorrect_Summary,Incorrectness_Type\n"
    path = save("a.csv", header + "a,H,Long,Right,Wrong,Fabrication\nb,H,Long,Only,,\nc,H,Long,,,\n")
    data = labelled(path, {"id": "Key"})
    assert triples(data) == [("a/1", "Right", "correct"), ("a/2", "Wrong", "fabrication"), ("b/1", "Only", "correct")]
    assert (data.events, [row.id for row in data.skipped]) == (["a", "a", "b"], ["c"])
    assert triples(labelled(path, {"text": "Incorrect_Summary"})) == [("1", "Wrong", "fabrication")]
