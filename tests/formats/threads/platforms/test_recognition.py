import json
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.formats.threads.platforms import export_of, read_export
from veracity.records.errors import InputError
from veracity.records.rows import Failure


def tweet(name, parent=None, **more):
    return {"id_str": str(name), "in_reply_to_status_id_str": parent, "text": "Hi", "user": {"id": 7}, **more}


@pytest.mark.parametrize(
    "row",
    [
        {"id": "1", "text": "Hi", "label": "fake", "created_at": "2020-01-01"},
        {"id": "1", "text": "Hi", "replies": [{"id": "2", "parent": "1", "text": "No"}]},
        {"id": "2", "text": "Hi", "parent_id": "1", "conversation_id": "1", "author_id": "7"},
        {"id": "1", "title": "Hi", "subreddit": "x", "created_utc": 5},
        {"messages": [{"role": "user", "content": "Hi"}]},
        {"data": [{"id": "1", "text": "Hi"}]},
        tweet(1, Label=0),
        tweet(1, replies=[{"text": "No"}]),
        "Hi",
    ],
)
def test_other_rows_are_not_an_export(row):
    assert export_of([row] * 3) is None


def test_labels_on_tweets_that_answer_each_other_are_handed_on():
    export = export_of([tweet(1, label=0), tweet(2, "1"), tweet(3, label="rumour")])
    assert len(list(export.messages)) == 3
    assert export.labels == {"1": "0", "3": "rumour"}


def test_lines_are_streamed():
    assert len(list(islice(export_of(map(tweet, count())).messages, 2000))) == 2000


def test_a_broken_line_fails_alone(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(['{"id', json.dumps(tweet(1)), "5", '{"a":1}', json.dumps(tweet(2, created_at="?"))]))
    assert [isinstance(m, Failure) for m in read_export(path).messages] == [True, False, True, True, False]


def test_json_too_deep_to_parse_is_refused(tmp_path):
    path, deep = tmp_path / "a.json", '{"parent":' * 500_000 + "0" + "}" * 500_000
    path.write_text(f"[{deep}]")
    with pytest.raises(InputError, match="nested too deeply"):
        read_export(path)
    path.write_text(f"{json.dumps(tweet(1))}\n{deep}")
    assert "Line 2 is nested too deeply" in list(read_export(path).messages)[1].failure


KEYS = """id id_str text data includes users tweets referenced_tweets type user retweeted_status errors created_at
label kind children body title parent_id link_id replies author thread post uri record parent content account reblog
ancestors descendants messages chats list reply_to_message_id conversation_id""".split()
LEAVES = st.sampled_from([None, "", "1", "at://1", "replied_to", "more", "\ud800", 0, -3, True, 1e30, float("nan")])
JUNK = st.recursive(LEAVES, lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from(KEYS), v), max_leaves=8)
STARTS = [
    tweet(1),
    {"id": "1", "text": "", "referenced_tweets": []},
    {"id": "1", "link_id": "t3_1", "parent_id": "t3_1", "body": ""},
    {"uri": "at://1", "record": {"text": ""}},
    {"id": "1", "content": "", "account": {"id": "1"}},
    {"messages": [{"id": 1, "type": "message", "date": ""}]},
]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(STARTS), st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=4))
def test_any_fields_give_messages_or_failures(start, junk):
    export = export_of([start, junk, {**start, **junk}])
    assert all(isinstance(m.id, str) and m.id for m in (export.messages if export else ()))
