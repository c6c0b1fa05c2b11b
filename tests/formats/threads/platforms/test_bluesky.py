from veracity.formats.threads.platforms import export_of
from veracity.records.posts import Author


def view(name, reply=None, **more):
    record = {"text": "a &amp; <b>", "createdAt": "2024-01-03T00:00:00Z", "reply": reply}
    author = {"did": "did:x", "createdAt": "2024-01-01T00:00:00Z", "verification": {"verifiedStatus": "valid"}}
    return {"post": {"uri": f"at://{name}", "record": record, "author": author, "labels": [{"val": "spam"}]}, **more}


def test_parents_and_replies_some_of_them_gone():
    reply = {"parent": {"uri": "at://2"}, "root": {"uri": "at://1"}}
    above = view(3, reply, parent={"uri": "at://2", "notFound": True})
    export = export_of([{"thread": view(4, parent=above, replies=[{"uri": "at://5", "blocked": True}, view(6)])}])
    messages = list(export.messages)
    assert [(m.id, m.parent, m.root, m.text) for m in messages] == [
        ("at://4", "at://3", None, "a &amp; <b>"),
        ("at://3", "at://2", "at://1", "a &amp; <b>"),
        ("at://5", "at://4", None, ""),
        ("at://6", "at://4", None, "a &amp; <b>"),
    ]
    assert messages[0].author == Author("did:x", verified=True, age_days=2)
    assert not export.labels


def test_a_label_beside_a_thread_is_its_root_s():
    export = export_of([{"thread": view(2, parent=view(1), replies=[view(3)]), "label": "rumour"}])
    assert len(list(export.messages)) == 3
    assert export.labels == {"at://1": "rumour"}


def test_a_very_deep_chain():
    thread = view(10_000)
    for number in reversed(range(10_000)):
        thread = view(number, replies=[thread])
    parents = [m.parent for m in export_of([{"thread": thread}]).messages]
    assert parents == [None] + [f"at://{number}" for number in range(10_000)]
