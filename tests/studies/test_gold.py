import pytest

from veracity.formats.output import write_rows
from veracity.formats.posts import read_posts
from veracity.records.errors import InputError
from veracity.records.posts import Finding, Post, Reason
from veracity.records.rows import to_row
from veracity.studies.evaluation import evaluate


def scanned(source, hoax="fake", other="real"):
    """What a scan gives if its model knows the word "hoax"."""

    def finding(post):
        label, rival = (hoax, other) if "hoax" in post.text else (other, hoax)
        chances, reasons = {label: 0.75, rival: 0.25}, [Reason("word", "hoax", hoax, 1.0)]
        return Finding(
            post.id, post.text, label, 0.75, chances[hoax], label == hoax, False, "", None, chances, reasons, "m"
        )

    return [finding(post) if isinstance(post, Post) else post for post in read_posts(source)]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_a_scan_is_scored_in_every_format(write, tmp_path, ending):
    gold = write(
        "gold.csv",
        "Tweet ID;Tweet;Rating;Desk\n1234567890123456781;=a hoax;HALF TRUE;x\n1234567890123456782;news; -1;x\n"
        "1234567890123456783;;-1;y\n1234567890123456784;more news;half_true;y\n",
    )
    write_rows(tmp_path / f"scan.{ending}", map(to_row, scanned(gold, "half-true", "-1")))
    report = evaluate(tmp_path / f"scan.{ending}", gold, by="desk")
    assert report.confusion == {"-1": {"-1": 1, "half_true": 0}, "half_true": {"-1": 1, "half_true": 1}}
    assert report.classes["half_true"].average_precision == pytest.approx(1 / 2 + 1 / 3)
    assert report.calibration_error.value == pytest.approx(0.75 - 2 / 3)
    assert {desk: of.accuracy.value for desk, of in report.breakdown.items()} == {"x": 1, "y": 0}
    assert [note for note in report.notes if "1234567890123456783" in note and "left out" in note] == [*report.notes]


@pytest.mark.parametrize("ids", [("", "", ""), ("id,", "1,", "2,")])
def test_one_file_for_each_class_in_either_order(write, ids):
    fake = write("fake.csv", "{}text\n{}a hoax\n{}same words\n".format(*ids))
    real = write("real.csv", "{}text\n{}the news\n{}same words\n".format(*ids))
    report = evaluate(scanned([real, fake]), [str(fake), str(real)], group="text")
    assert report.confusion == {"fake": {"fake": 1, "real": 1}, "real": {"fake": 0, "real": 2}}


def test_a_published_file_with_no_header(write):
    def line(name, label, text):
        return "\t".join([f"{name}.json", label, text, "tax", "ana", "", "", "none", *"01200", "a speech"]) + "\n"

    gold = write("liar.tsv", line(1, "false", "A hoax.") + line(2, "true", "News.") + line(3, "false", "More."))
    found = scanned(gold, "false", "true")
    for predictions in found, [{"id": row.id, "prediction": row.label} for row in found]:
        assert evaluate(predictions, gold).accuracy.value == pytest.approx(2 / 3)


def test_spellings_that_training_merges_are_one_label():
    gold = [{"text": "a hoax", "label": "YANLIŞ"}, {"text": "news", "label": "NotFake"}]
    assert evaluate(scanned(gold, "yanlış", "not fake"), gold).accuracy.value == 1


def test_several_tables_with_no_text(write):
    found = scanned([{"id": 1, "text": "a hoax"}, {"id": 2, "text": "news"}])
    first, second = write("a.csv", "id,Label\n1,fake\n"), write("b.csv", "ID,gold\n2,fake\n")
    assert evaluate(found, [first, second]).accuracy.value == 0.5
    with pytest.raises(InputError, match="ids of an earlier gold file"):
        evaluate(found, [first, write("c.csv", "id,label\n1,real\n")])


def test_columns_of_posts_can_be_named_and_are_asked_for():
    gold = [{"key": "k", "words": "a hoax", "kind": "fake"}]
    found, named = scanned([{"id": "k", "text": "a hoax"}]), {"id_column": "key", "text_column": "words"}
    assert evaluate(found, gold, gold_column="kind", **named).accuracy.value == 1
    with pytest.raises(InputError, match="no label column"):
        evaluate(found, gold, **named)
    with pytest.raises(InputError, match=r"no column named 'desk'.*--by"):
        evaluate(found, gold, gold_column="kind", by="desk", **named)
