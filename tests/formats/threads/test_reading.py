import json

import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.formats.post_sources import post_files
from veracity.formats.posts import read_labelled, read_posts
from veracity.records.errors import InputError
from veracity.records.posts import Author, Post, Reply
from veracity.studies.audit import audit_leaks
from veracity.studies.gold import GoldColumns, read_gold

NESTED = {
    "id": "1",
    "text": "The dam broke",
    "label": "rumour",
    "author": {"id": "a", "followers": 12},
    "replies": [
        {"id": "3", "parent": "2", "text": "None", "delay_s": 95},
        {"id": "2", "parent": "1", "text": "Source?", "delay_s": 40},
    ],
}
REPLIES = (Reply("2", -1, "Source?", 40), Reply("3", 0, "None", 95))
FLAT = """id,parent_id,text,time,label
3,2.0,None,2024-03-01 10:01:35,
1,,The dam broke,2024-03-01 10:00:00,rumour
2,1,Source?,2024-03-01 10:00:40,Rumour
4,0,Roads are open,2024-03-02 08:00:00,news
"""


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
        return path

    return save


def outline(source, *arguments, **options):
    posts = read_posts(source, *arguments, **options)
    return [(post.id, [reply.text for reply in post.replies] if isinstance(post, Post) else None) for post in posts]


def gold(path):
    found = read_gold(path, str, GoldColumns(None, None, None, None, None), scanned=True)
    return {name: row.label for name, row in found.rows.items()}


def tweet(name, text, parent=None, second=0, **more):
    time, user = f"Fri Mar 01 10:00:{second:02} +0000 2024", {"id_str": "7", "followers_count": 3}
    return dict(id_str=name, text=text, in_reply_to_status_id_str=parent, created_at=time, user=user, **more)


def test_nested_replies_in_each_format(save, tmp_path):
    polars.DataFrame([NESTED]).write_parquet(tmp_path / "a.parquet")
    cells = {name: value if isinstance(value, str) else json.dumps(value) for name, value in NESTED.items()}
    polars.DataFrame([cells]).write_csv(tmp_path / "a.csv")
    for source in ([NESTED], save("a.jsonl", [NESTED]), tmp_path / "a.parquet", tmp_path / "a.csv"):
        data = read_labelled(source, features=["author"])
        assert data.posts == [Post("1", "The dam broke", {"author": "a"}, Author("a", 12), REPLIES)]
        assert list(data.columns) == ["id"]


def test_replies_as_texts_or_inside_replies_and_with_times():
    inner = {"text": "Source?", "time": "2024-03-01 10:02", "replies": ["None"]}
    (post,) = read_posts([{"text": "", "time": "2024-03-01 10:00", "replies": [inner, "Sad"]}])
    assert post.text == "[no text]"
    assert post.replies == (Reply("1/1", -1, "Source?", 120), Reply("1/2", 0, "None"), Reply("1/3", -1, "Sad"))


def test_a_post_with_only_shares_and_no_text_fails():
    assert outline([{"text": "", "replies": [{"id": "2"}]}]) == [("1", None)]


def test_counts_names_and_other_parents_make_no_thread(save):
    data = read_labelled(save("a.csv", "id,text,label,replies,author,parent\n1,A,x,3,Ann,yes\n2,B,x,0,{Bo},yes\n"))
    assert data.posts == [Post("1", "A"), Post("2", "B")]
    assert data.columns["author"] == ["Ann", "{Bo}"]


def test_a_flat_table(save):
    path = save("a.csv", FLAT)
    data = read_labelled(path)
    assert data.posts == [Post("1", "The dam broke", replies=REPLIES), Post("4", "Roads are open")]
    assert list(read_posts(path)) == data.posts
    assert gold(path) == {"1": "rumour", "4": "news"}
    assert outline(path, threads=False) == [(name, []) for name in "3124"]


def test_a_chosen_parent_column(save):
    path = save("a.csv", "id,to,text,user,followers\n1,,A,ann,1.200\n2,1,B,bo,-1\n")
    (post,) = read_posts(path, {"parent": "to"})
    assert (post.author, post.replies[0].author) == (Author("ann", 1200), Author("bo"))
    with pytest.raises(InputError, match="--parent-column"):
        read_posts(path, {"parent": "above"})


def test_replies_with_labels_of_their_own_are_posts(save):
    data = read_labelled(save("a.csv", FLAT.replace("Rumour", "query")))
    assert (data.labels, [row.id for row in data.skipped]) == (["rumour", "query", "news"], ["3"])
    assert "each row is a post" in " ".join(data.notes)


def test_posts_and_comments_apart_and_each_numbered_from_one(save, tmp_path):
    save("posts.csv", "id,text,label,site\n1,Dam,rumour,a\n2,Road,news,b\n")
    save("comments.csv", "comment_id,post_id,parent_id,body\n1,2,,Good\n2,2,1,Yes\n3,1,,No\n4,9,,Lost\n")
    assert outline(tmp_path, features=["site"]) == [("9", []), ("1", ["No"]), ("2", ["Good", "Yes"])]
    data = read_labelled(tmp_path)
    assert (data.labels, [row.id for row in data.skipped]) == (["rumour", "news"], ["9"])
    assert [reply.parent for reply in data.posts[1].replies] == [-1, 0]


def test_files_and_threads_that_reuse_ids(save):
    files = [save(f"{name}.csv", f"id,parent,text\n1,,{name}\n2,1,re {name}\n") for name in ("fake", "real")]
    assert outline(files) == [("1", ["re fake"]), ("1", ["re real"])]
    assert read_labelled(files).labels == ["fake", "real"]
    path = save("a.csv", "thread id,id,parent,text\nx,0,,A\ny,0,,B\ny,1,0,re B\nx,1,0,re A\nx,2,7,orphan\n")
    assert outline(path) == [("0", ["re A", "orphan"]), ("0", ["re B"])]
    assert read_labelled(path, labels=save("l.csv", "thread id,label\ny,b\nx,a\n")).labels == ["a", "b"]


def test_a_dirty_flat_table_loses_no_row(save):
    rows = (
        "id,parent_id,text\nab,,[deleted]\ncd,t3_ab,Why?\ncd,t3_ab,Why\nx,y,z,w\n,t1_cd,No id\n5.4E+17,,A\n5.4E+17,,B\n"
    )
    notes = []
    found = outline(save("a.csv", rows), note=notes.append)
    assert found == [("ab", ["Why?", "No id"]), ("4", None), ("5.4E+17", []), ("5.4E+17", [])]
    assert "lost their last digits" in " ".join(notes)
    assert "repeat an id: 1" in " ".join(notes)


def test_dates_alone_give_no_delays(save):
    (post,) = read_posts(save("a.csv", "id,parent,text,date\n1,,A,2024-03-01\n2,1,B,2024-03-01\n"))
    assert post.replies[0].delay is None


def test_an_export_across_files(save, tmp_path):
    first = [tweet("2", "Source?", "1", 40), tweet("9", "Lost", "8")]
    save("x/a.jsonl", first)
    save("x/b.jsonl", [tweet("1", "The dam broke", lang="en")])
    notes = []
    assert outline(tmp_path / "x", note=notes.append) == [("9", []), ("1", ["Source?"])]
    assert "first post is not in the files: 1" in " ".join(notes)
    assert outline(tmp_path / "x", threads=False) == [("2", []), ("9", []), ("1", [])]
    assert outline([*first, tweet("1", "Dam")]) == [("9", []), ("1", ["Source?"])]
    assert next(read_posts(tmp_path / "x/b.jsonl", features=["lang"])).features == {"lang": "en"}
    with pytest.raises(InputError, match="--labels"):
        read_labelled(tmp_path / "x")
    labels = save("x/labels.csv", "tweet id,label,event\n1,rumour,dam\n8,news,road\n")
    data = read_labelled(tmp_path / "x", labels=labels)
    assert (data.labels, data.events) == (["news", "rumour"], ["road", "dam"])
    assert audit_leaks(tmp_path / "x", labels=labels).labels == {"news": 1, "rumour": 1}


def test_labels_inside_an_export():
    data = read_labelled([tweet("2", "Source?", "1"), tweet("1", "Dam", label="rumour"), tweet("3", "Road")])
    assert (data.labels, len(data.posts[0].replies), [row.id for row in data.skipped]) == (["rumour"], 1, ["3"])


def test_a_file_of_labels_reports_what_does_not_match(save):
    posts, labels = save("a.csv", "id,text\n1,A\n2,B\n"), save("label.txt", "false:1\ntrue:77\n")
    data = read_labelled(posts, labels=labels)
    assert (data.labels, [row.id for row in data.skipped]) == (["false"], ["2"])
    assert [note.split(": ")[-1] for note in data.notes] == ["1, such as '77'.", "1, such as '2'."]
    assert gold(labels) == {"1": "false", "77": "true"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label\n5.44269E+17,a\n", "spreadsheet"),
        ("id,label\n544268637134393000,a\n", "spreadsheet"),
        ("id,label\n1,a\n1,b\n", "row 2.*two labels"),
        ("id,label\n1,\n", "is empty"),
        ("key,label\n1,a\n", "no id column"),
        ("id,kind\n1,a\n", "--label-column"),
    ],
)
def test_unusable_files_of_labels(save, content, message):
    with pytest.raises(InputError, match=message):
        read_labelled([{"id": "544268637134393344", "text": "A"}], labels=save("l.csv", content))


def test_pheme(save, tmp_path):
    event = "dam-all-rnr-threads"
    save(f"{event}/rumours/1/source-tweets/1.json", [tweet("1", "The dam broke")])
    save(f"{event}/rumours/1/reactions/1.json", [tweet("1", "The dam broke")])
    save(f"{event}/rumours/1/reactions/2.json", [tweet("2", "Source?", "1", 40)])
    save(f"{event}/rumours/1/annotation.json", [{"is_rumour": "rumour"}])
    save(f"{event}/non-rumours/3/source-tweets/3.json", [tweet("3", "Roads are open")])
    save(f"{event}/non-rumours/4/source-tweets/4.json", "{")
    data = read_labelled(tmp_path)
    assert (data.labels, data.events, data.times[0].year) == (["non-rumour", "rumour"], ["dam", "dam"], 2024)
    assert [(reply.id, reply.delay) for reply in data.posts[1].replies] == [("2", 40)]
    assert "4.json" in data.skipped[0].failure
    assert outline(post_files([tmp_path], print)) == [("3", []), ("4", None), ("1", ["Source?"])]
    assert gold(tmp_path) == {"3": "non-rumour", "1": "rumour"}


def test_twitter15(save, tmp_path):
    texts = save("source_tweets.txt", "1\tthe dam broke\n5\troads are open\n")
    save("label.txt", "non-rumor:5\nfalse:1\ntrue:6\n")
    edges = ["['ROOT', 'ROOT', '0.0']->['7', '1', '0.0']", "['7', '1', '0.0']->['8', '1', '0.5']"]
    save("tree/1.txt", "\n".join([*edges, edges[1], "['8', '1', '0.5']->['9', '2', '-300.0']"]))
    data = read_labelled(tmp_path)
    assert (data.labels, [row.id for row in data.skipped], len(data.notes)) == (["false", "non-rumor"], ["6"], 1)
    assert [(each.parent, each.delay, each.author.id) for each in data.posts[0].replies] == [
        (-1, 30, "8"),
        (0, None, "9"),
    ]
    assert len(post_files([texts], print)) == 3
    assert read_labelled(post_files([texts], print)).posts == data.posts


@given(st.lists(st.tuples(*[st.sampled_from(["", "0", "1", "2", "3", "x"])] * 3), min_size=1, max_size=10))
def test_every_message_of_any_flat_table_is_kept_once(links):
    rows = [
        {
            "id": name,
            "parent id": parent,
            "thread id": thread,
            "text": f"Text {name or at} in {thread}{'.' if name else '!'}",
        }
        for at, (name, parent, thread) in enumerate(dict.fromkeys(links))
    ]
    texts = [each.text for post in read_posts(rows) for each in (post, *post.replies)]
    assert set(texts) == {row["text"] for row in rows}
    assert len(texts) <= len(rows)


def test_naming_a_field_of_an_export_keeps_its_threads(save):
    share = tweet("3", "RT Dam", retweeted_status=tweet("1", "Dam", lang="en", english="Weir"), lang="und")
    path = save("a.jsonl", [tweet("2", "Source?", "1", lang="fr"), share])
    (post,) = read_posts(path, features=["Lang"])
    assert (post.id, post.features, post.replies) == ("1", {"Lang": "en"}, next(read_posts(path)).replies)
    assert [(post.text, len(post.replies)) for post in read_posts(path, {"text": "english"})] == [("Weir", 2)]
    with pytest.raises(InputError, match=r"'lang'.*--keep"):
        read_posts(path, features=["language"])


def test_only_files_that_overlap_share_messages(save):
    rows = [
        "1,,Cats\n2,1,fake\n3,1,",
        "1,,Dogs\n2,1,fake\n3,1,why",
        "1,,[deleted]\n2,1,fake",
        "2,1,fake\n1,,Dogs\n4,2,no",
    ]
    files = [save(f"{at}.csv", f"id,parent_id,text\n{each}\n") for at, each in enumerate(rows)]
    assert outline(files) == [("1", ["fake", ""]), ("1", ["fake", "why", "no"]), ("1", ["fake"])]


@pytest.mark.parametrize(
    ("column", "cell", "seconds"),
    [
        *[("delay", "2 hours", 7200), ("delay", "5 min", 300), ("delay_s", "1h30m", 5400), ("delay", "00:05:00", 300)],
        *[("delay", "1 days 00:00:01", 86_401), ("delay_min", 5, 300), ("Delay (hours)", "1.5", 5400)],
        *[("delay", "05:00", None), ("delay", "soon", None), ("delay", "2 months", None), ("delay", "", None)],
        *[("time", "2024-03-01", None), ("time", "2024-03-02", None)],
    ],
)
@pytest.mark.parametrize("posted", ["2024-03-01", "2024-03-01 23:59"])
def test_delays_are_read_or_unknown(column, cell, seconds, posted):
    post, reply = {"id": "1", "text": "A", "time": posted}, {"id": "2", "text": "B", column: cell}
    flat = [post | {"thread id": "1"}, reply | {"parent id": "", "thread id": "1"}, {"id": "3", "parent id": "2"}]
    for rows in (flat, [post | {"replies": [reply]}]):
        assert next(read_posts(rows)).replies[0].delay == seconds


def test_deleted_messages_inside_a_row_have_no_text():
    (post,) = read_posts([{"text": "[removed]", "replies": ["[deleted]", {"text": "[removed]"}, "Why?"]}])
    assert [post.text, *(reply.text for reply in post.replies)] == ["[no text]", "", "", "Why?"]


def test_siblings_without_their_post_go_by_its_id(save):
    path = save("a.csv", "id,parent_id,text\na,gone,First\nb,gone,Fake\n")
    assert outline(path) == [("gone", ["Fake"])]
    for name in ("gone", "a"):
        assert read_labelled(path, labels=save("l.csv", f"id,label\n{name},rumour\n")).labels == ["rumour"]


def test_a_file_with_no_text_is_skipped_only_in_a_folder(save, tmp_path):
    files, notes = [save("a.csv", "id,text\n1,A\n"), save("b.json", [{"count": 3}]), save("c.json", "[1]")], []
    assert outline(tmp_path, note=notes.append) == [("1", [])]
    assert "b.json" in notes[0]
    with pytest.raises(InputError, match="no text column"):
        read_posts(files)
    save("d.csv", "id,words\n2,B\n")
    assert outline(tmp_path, {"text": "words"}) == [("2", [])]


@pytest.mark.parametrize("numbers", [["1"], ["0", "1"], ["1", "0", "2"], ["1.0", "0.0"]])
def test_a_number_before_a_tab_is_not_text(save, numbers):
    path = save("a.txt", "".join(f"{number}\tDam\n" for number in numbers))
    assert [post.text for post in read_posts(path)] == ["Dam"] * len(numbers)
