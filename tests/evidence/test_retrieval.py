import datetime
import json

import pytest

from veracity.evidence.index import Index
from veracity.evidence.indexing import build_index
from veracity.records.passages import Passage


@pytest.fixture
def index_of(tmp_path):
    def make(rows, words_only=True):
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        build_index([tmp_path / "rows.jsonl"], tmp_path / "index", words_only=words_only)
        return Index(tmp_path / "index")

    return make


def texts(index, query, limit=1):
    return [passage.text for passage in index.search([query], limit)[0]]


def test_a_passage_keeps_its_origin(index_of):
    origin = {"title": "Otters", "url": "https://example.org/otters", "site": "example.org"}
    index = index_of([{"id": "007", "text": "They swim.", "date": "2020-03-04", **origin}])
    expected = Passage("They swim.", document="007", date=datetime.date(2020, 3, 4), **origin)
    assert index.search(["otter", "", "the of", "eels", "otter"], 3) == [[expected], [], [], [], [expected]]
    assert index.search(["otter"], 0) == [[]]


@pytest.mark.parametrize(
    ("query", "best"),
    [("中国的首都", 0), ("iPhone发布", 1), ("iphones", 1), ("ZURICH cafe", 2), ('text:(swimming AND -"[* TO', 3)],
)
def test_words_are_found_in_any_script_and_are_never_syntax(index_of, query, best):
    rows = ["北京是中国的首都。", "苹果发布了iPhone手机。", "A café in Zürich.", "Otters swim."]
    assert texts(index_of(rows), query) == [rows[best]]


def test_embeddings_find_a_paraphrase(index_of):
    index = index_of(["Stocks fell sharply.", "The physician cured the child.", "Rain is due."], words_only=False)
    assert texts(index, "a doctor healed a kid \ud83d") == ["The physician cured the child."]
    assert index.search(["", "it is"], 3) == [[], []]


def test_a_collection_in_another_language_gets_the_multilingual_encoder(index_of):
    index = index_of(["股票今天大跌。", "医生治好了孩子。", "明天会下雨。"], words_only=False)
    assert texts(index, "a doctor healed a kid") == ["医生治好了孩子。"]


def test_a_title_named_in_full_comes_first(index_of):
    rows = [{"title": "Grey Harbour (film)", "text": "A 1950 drama made in a studio by a small crew."}]
    rows += [{"title": "Harbour Grey", "text": "A grey paint."}] + [{"text": f"Filler {n}."} for n in range(30)]
    assert texts(index_of(rows), "Who directed Grey Harbour?") == [rows[0]["text"]]


@pytest.mark.parametrize("copy", ["{}", "Post {n}: {}"])
def test_copies_do_not_crowd_out_the_rest(index_of, copy):
    rumour = "The new Tarn bridge cost the town 90 million, says a report seen this week."
    other = "Auditors went through every invoice and put the bridge at a third of that."
    index = index_of([copy.format(rumour, n=n) for n in range(700)] + [other])
    found = texts(index, "The Tarn bridge cost 90 million", 5)
    assert len(found) == 5
    assert other in found[:3]


def test_a_near_copy_that_disagrees_keeps_its_place(index_of):
    text = "The new Tarn bridge cost the town {} million, says a report seen this week. Shared by user{}."
    rows = [text.format(90, n) for n in range(20)] + [text.format(30, 0), "A bridge.", "That cost a lot."]
    assert text.format(30, 0) in texts(index_of(rows), "The Tarn bridge cost 90 million", 2)
