import json
import random

import pytest

import veracity
from tests.cli.command import veracity as command
from tests.posts import made_up, right, sentence
from veracity.detect.threads.window import Window
from veracity.records.errors import InputError
from veracity.records.posts import Post, Reply

DOUBTS = ["This is fake", "Source?", "Not true at all", "Is this confirmed?"]


def threads(count, seed=0, tell="replies", delay=60):
    """The post says nothing of its label: only the replies, or only their tree, do."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        rumour, name = bool(number % 2), f"t{seed}-{number}"
        replies = [
            {
                "id": f"{name}-{at}",
                "parent": f"{name}-{at - 1}" if at and rumour and tell == "tree" else name,
                "text": draw.choice(DOUBTS) if at > 1 and rumour and tell == "replies" else sentence(draw, "the"),
                "delay_s": delay * (at + 1),
            }
            for at in range(draw.randint(4, 7))
        ]
        label = "rumour" if rumour else "non-rumour"
        rows.append({"id": name, "text": sentence(draw, "the"), "label": label, "replies": replies})
    return rows


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    veracity.train(threads(120), folder, method="fast")
    return folder


@pytest.mark.parametrize(("tell", "part"), [("replies", "replies"), ("tree", "structure")])
def test_each_part_of_a_thread_is_learned_unless_it_is_ignored(tell, part):
    train, new = threads(120, tell=tell), threads(100, 1, tell)
    assert right(veracity.scan(new, veracity.train(train, method="fast")), new) > 0.95
    assert right(veracity.scan(new, veracity.train(train, method="fast", ignore=part)), new) < 0.7


def test_the_reasons_show_the_doubting_replies_and_the_spread(saved):
    _, row = threads(2, 1)
    [finding] = veracity.scan([row], saved)
    replies = {reply["id"]: reply["text"] for reply in row["replies"]}
    shown = [reason for reason in finding.reasons if reason.kind == "reply"]
    assert (finding.label, finding.flagged, finding.replies) == ("rumour", True, len(replies))
    assert len(shown) >= 2
    assert all(reason.text == replies[reason.id] and reason.label in ("deny", "query") for reason in shown)
    assert any(reason.kind == "spread" and "replies" in reason.text for reason in finding.reasons)


def test_an_early_scan_knows_nothing_of_later_or_undated_replies(saved):
    rows = threads(20, 1)
    rows[0]["replies"][0]["delay_s"] = rows[0]["replies"][1]["delay_s"] = None
    known = [row | {"replies": [r for r in row["replies"] if r["delay_s"] and r["delay_s"] <= 120]} for row in rows]
    early = [(each.risk, each.reasons) for each in veracity.scan(rows, saved, within="2m")]
    assert early == [(each.risk, each.reasons) for each in veracity.scan(known, saved)]
    assert list(veracity.scan(rows[1:], saved, first=2)) == list(veracity.scan(known[1:], saved))


def test_a_window_is_remembered_from_training(tmp_path):
    model = veracity.train(threads(120), tmp_path, method="fast", within="2m")
    assert model.card.held_out["posts"].accuracy.value < 0.7
    assert {finding.replies for finding in veracity.scan(threads(10, 1), tmp_path)} == {2}


def test_a_reply_whose_parent_came_too_late_hangs_on_the_next_ancestor():
    post = Post("p", "x", replies=(Reply("a", -1, "", 5), Reply("b", 0, "", None), Reply("c", 1, "", 9)))
    assert Window.of("10s").cut(post).replies == (Reply("a", -1, "", 5), Reply("c", 0, "", 9))


@pytest.mark.parametrize("options", [{"within": "soon"}, {"within": "15"}, {"first": -1}])
def test_an_unclear_window_is_refused(saved, options):
    with pytest.raises(InputError):
        veracity.scan(threads(2), saved, **options)


def test_a_window_on_plain_posts_is_refused():
    with pytest.raises(InputError, match="for threads"):
        veracity.scan(["x"], veracity.train(made_up(fake=9, real=9), method="fast"), within="15m")


def test_threads_are_tuned_for_unseen_events_rather_than_for_remembering_topics():
    def in_events(seed):
        draw, rows = random.Random(seed), threads(400, seed)
        for row in rows:
            event = 2 * draw.randrange(5) + (row["label"] == "rumour") + 10 * seed
            row |= {"event": event, "text": f"{row['text']} #topic{event}"}
            if draw.random() < 0.3:
                row["replies"] = []
        return rows

    new = in_events(1)
    unseen, same = (veracity.train(in_events(0), method="fast", tune_on=basis) for basis in (None, "posts"))
    assert list(unseen.card.held_out) == ["events", "posts"]
    honest, fooled = (veracity.evaluate(veracity.scan(new, model), new, resamples=100) for model in (unseen, same))
    assert honest.calibration_error.value < fooled.calibration_error.value
    # Three threads in ten have nothing to go by, so more than about 85% could come only from the folds themselves.
    assert 0.65 < unseen.card.held_out["events"].accuracy.value < 0.89


@pytest.mark.parametrize(
    "event", [lambda at: at % 4, lambda at: at // 2 % 2 if at else "", lambda at: at * (at < 9) or ""]
)
def test_too_few_events_for_each_label_are_not_tuned_on(event):
    rows = [row | {"event": event(at)} for at, row in enumerate(threads(60))]
    assert next(iter(veracity.train(rows, method="fast").card.held_out)) == "posts"
    with pytest.raises(InputError, match="3 events or more"):
        veracity.train(rows, method="fast", tune_on="events")


@pytest.mark.parametrize("timed", [True, False])
def test_the_order_of_the_replies_in_a_file_changes_nothing(saved, timed):
    texts = [f"{DOUBTS[0]} {at}" if at < 100 else f"river town {at}" for at in range(200)]
    replies = [Reply(str(at), -1, text, at if timed else None) for at, text in enumerate(texts)]
    forwards, backwards = veracity.scan([Post("p", "town", replies=tuple(replies[::way])) for way in (1, -1)], saved)
    assert forwards.risk == backwards.risk


def test_deleted_posts_are_no_campaign_and_have_no_words(saved):
    found = list(veracity.scan([row | {"text": ""} for row in threads(4, 1)], saved, group=True))
    assert {(each.campaign_size, each.unsure) for each in found} == {(1, True)}
    assert {reason.kind for each in found for reason in each.reasons} == {"spread", "reply"}


def test_a_window_says_when_replies_have_no_time(saved):
    rows = [row | {"replies": [reply["text"] for reply in row["replies"]]} for row in threads(20)]
    assert "no time" in next(veracity.scan(rows, saved, within="15m")).explanation
    with pytest.raises(InputError, match="a reply with a time"):
        veracity.train(rows, method="fast", within="15m")


def test_a_very_deep_a_very_wide_and_an_empty_thread_each_get_a_result(saved):
    deep = Post("deep", "x", replies=tuple(Reply(str(at), at - 1, "so it goes", at) for at in range(10_000)))
    wide = Post("wide", "x", replies=tuple(Reply(str(at), -1) for at in range(100_000)))
    assert [each.replies for each in veracity.scan([deep, wide, Post("none", "x")], saved)] == [10_000, 100_000, 0]


def test_from_a_flat_table_and_a_file_of_labels_to_a_drawn_report(tmp_path):
    rows = threads(60)
    messages = [{"id": row["id"], "parent_id": None, "text": row["text"]} for row in rows]
    messages += [{"id": r["id"], "parent_id": r["parent"], "text": r["text"]} for row in rows for r in row["replies"]]
    table, labels, model = tmp_path / "messages.jsonl", tmp_path / "labels.csv", tmp_path / "model"
    table.write_text("\n".join(map(json.dumps, messages)))
    labels.write_text("\n".join(["id;label", *(f"{row['id']};{row['label']}" for row in rows)]))
    assert "60 threads" in command("train", table, "--labels", labels, "--method", "fast", "--out", model).stdout
    assert command("scan", table, "--model", model, "--out", tmp_path / "report.html").returncode == 0
    page = (tmp_path / "report.html").read_text()
    assert page.count('<article class="flagged"') == 30
    assert ["Read the replies" in card for card in page.split("<article")[1:]] == [False, True] * 30
