from veracity.formats.threads.platforms import export_of
from veracity.records.posts import Author


def status(name, parent=None, **more):
    user = {"id": "7", "followers_count": -1, "following_count": 3, "created_at": "2024-01-01T00:00:00.000Z"}
    dated = {"id": name, "in_reply_to_id": parent, "created_at": "2024-01-02T12:00:00.000Z"}
    return {**dated, "content": "<p>Hi</p>", "account": user, **more}


def test_html_becomes_text():
    content = '<p><a href="/@a">@<span>a</span></a> it&#39;s<br />&lt;b&gt;</p><p>Two</p>'
    [message] = export_of([status("1", content=content, spoiler_text="Flood")]).messages
    assert message.text == "Flood\n@a it's\n<b>\nTwo"
    assert message.author == Author("7", None, 3, None, 1.5)


def test_a_context_names_the_root():
    below = [status("3", "2"), status("4", "3")]
    for ancestors, root in [([status("1")], "1"), ([], "2"), ([status("1", "0")], None)]:
        messages = list(export_of([{"ancestors": ancestors, "descendants": below}]).messages)
        assert [(m.parent, m.root) for m in messages[-2:]] == [("2", root), ("3", root)]


def test_a_boost_is_a_share():
    messages = export_of([status("2", reblog=status("1"))]).messages
    assert [(m.id, m.parent, m.text) for m in messages] == [("2", "1", ""), ("1", None, "Hi")]
