from veracity.formats.threads.platforms import export_of


def entry(name, parent=None, **more):
    dated = {"id": name, "type": "message", "date": "1970-01-01T03:01:00", "date_unixtime": "60"}
    return {**dated, "from_id": "user7", "text": "Hi", "reply_to_message_id": parent, **more}


def links(*records, **options):
    return [(m.id, m.parent) for m in export_of(records, **options).messages]


def test_entities_are_joined_and_service_messages_left_out():
    topic = entry(1, type="service", action="topic_created")
    chat = {"id": 5, "messages": [topic, entry(2, 1, text=["a ", {"type": "bold", "text": "&amp;"}]), entry(3, 2)]}
    assert [(m.id, m.parent, m.text, m.time, m.author.id) for m in export_of([chat]).messages] == [
        ("2", None, "a &amp;", 60, "user7"),
        ("3", "2", "Hi", 60, "user7"),
    ]


def test_only_ids_that_could_mean_two_messages_name_their_chat():
    one = {"id": 5, "messages": [entry(1), entry(2, 1), entry(3)]}
    two = {"id": 6, "messages": [entry(1), entry(8, 3), entry(9, 1, reply_to_peer_id="channel5")]}
    assert links({"chats": {"list": [{"messages": []}, one]}, "left_chats": {"list": [two]}}) == [
        *[("5/1", None), ("2", "5/1"), ("5/3", None)],
        *[("6/1", None), ("8", "6/3"), ("9", "5/1")],
    ]
    assert links(two) == [("1", None), ("8", "3"), ("9", "5/1")]


def test_chats_that_are_read_together_stay_apart():
    one, two = ({"id": chat, "messages": [entry(1)]} for chat in (5, 6))
    assert links(one, two) == links(one, alone=False) + links(two, alone=False) == [("5/1", None), ("6/1", None)]
