from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms import export_of, x
from veracity.records.posts import Author

NOON = 1_578_744_000  # 2020-01-11
USER = {"id_str": "7", "followers_count": 5, "friends_count": 0, "verified": False}
USER["created_at"] = "Wed Jan 01 14:00:00 +0200 2020"


def v1(name, **more):
    return {"id_str": name, "text": "cut…", "user": USER, "created_at": "Sat Jan 11 12:00:00 +0000 2020", **more}


def v2(name, root, **references):
    tweet = {"id": name, "text": f"text {name}", "conversation_id": root, "author_id": "7"}
    tweet["referenced_tweets"] = [{"type": kind, "id": other} for kind, other in references.items()]
    return {**tweet, "created_at": "2020-01-11T12:00:00.000Z"}


def shape(*records):
    return [(m.id, m.parent, m.root, m.text) for m in export_of(records).messages]


def test_a_long_tweet_is_whole_and_unescaped_once():
    tweet = v1("2", in_reply_to_status_id_str="1", extended_tweet={"full_text": "a &amp; b &amp;lt; /?a&copy=1"})
    author = Author("7", 5, 0, False, 10)
    assert list(x.tweet_messages(tweet)) == [Message("2", "1", "a & b &lt; /?a&copy=1", NOON, author)]


def test_a_retweet_is_a_share_and_a_quote_starts_a_thread():
    original = v1("1", full_text="whole")
    page = {"statuses": [v1("2", retweeted_status=original), v1("3", quoted_status=original)]}
    assert shape({"limit": {"track": 3}}, page) == [
        ("2", "1", None, ""),
        ("1", None, None, "whole"),
        ("3", None, None, "cut…"),
    ]


def test_a_page_gives_the_included_parents_and_roots_only():
    data = [v2("3", "1", replied_to="2", quoted="9"), v2("4", "4", retweeted="1")]
    user = {"id": "7", "created_at": "2020-01-01T12:00:00Z", "verified": True}
    user["public_metrics"] = {"followers_count": 5, "following_count": 2}
    page = {"data": data, "includes": {"tweets": [v2("9", "9"), v2("2", "1", replied_to="1"), v2("1", "1")]}}
    page["includes"]["users"] = [user]
    assert shape({"meta": {"result_count": 0}}, page) == [
        ("3", "2", "1", "text 3"),
        ("4", "1", None, ""),
        ("2", "1", "1", "text 2"),
        ("1", None, "1", "text 1"),
    ]
    assert {m.author for m in export_of([page]).messages} == {Author("7", 5, 2, True, 10)}


def test_flat_tweets_carry_their_parent_under_either_spelling():
    parent = {"type": "replied_to", "id": "1", "text": "cut…", "note_post": {"text": "whole"}}
    tweet = {"id": "2", "text": "no", "referenced_posts": [parent]}
    bare = {"id": "3", "text": "why", "conversation_id": "1"}
    assert shape(tweet, bare) == [("2", "1", None, "no"), ("1", None, None, "whole"), ("3", "1", "1", "why")]


def test_a_broken_tweet_or_an_error_page_fails_alone():
    page = {"data": [v2("1", "1"), v2(1.38e18, "1"), v2("3", "1")]}
    one, rounded, three, error = export_of([page, {"errors": [{"detail": "Too many requests"}]}]).messages
    assert (one.id, three.id) == ("1", "3")
    assert "lost its last digits" in rounded.failure
    assert "Too many requests" in error.failure
