import datetime
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veracity.measure.leaks import find_leaks
from veracity.measure.leaks.guessing import Sample
from veracity.records.posts import LabelledPosts, Post

EVEN = ["fake"] * 150 + ["real"] * 150
RARE = ["fake"] * 12 + ["real"] * 1200
FOUR = ["fake", "real", "satire", "unverified"] * 75
POST = "The harbour bridge will close for repairs next week, the council says"


def labelled(labels, texts=(), files=None, seed=0, **columns):
    """Each column is made from a row's label and a random generator."""
    draw = random.Random(seed)
    texts = [*texts, *(" ".join(f"w{draw.randrange(9999)}" for _ in range(6)) for _ in labels[len(texts) :])]
    return LabelledPosts(
        [Post(str(number), text) for number, text in enumerate(texts, 1)],
        list(labels),
        files or [""] * len(labels),
        columns={name: [str(cell(label, draw)) for label in labels] for name, cell in columns.items()},
        roles={"id": "id"} if "id" in columns else {},
    )


def token(draw):
    return f"{draw.getrandbits(60):015x}"


def affected(data):
    return {leak.kind: leak.affected for leak in find_leaks(data)}


@pytest.mark.parametrize("labels", [EVEN, RARE], ids=["even", "rare"])
@pytest.mark.parametrize(
    ("cell", "way"),
    [
        (lambda fake, draw: draw.choice(["ab", "cd"] if fake else ["ad", "cb"]), "its value"),
        (lambda fake, draw: token(draw) * fake, "whether it is empty"),
        (lambda fake, draw: "http://" * fake + f"{token(draw)}.example", 'starts with "http"'),
        (lambda fake, draw: f"https://{'ab'[fake]}.example/{token(draw)}", "the site"),
        (lambda fake, draw: token(draw) + "0" * fake, "its length"),
        (lambda fake, draw: token(draw) + (".png" if fake else ".jpg"), "last 4 characters"),
        (lambda fake, draw: 1 + (draw.random() + 2 * fake) / 1000, "number"),
    ],
)
def test_a_column_that_gives_the_label_away_is_named_with_how(labels, cell, way):
    [leak] = find_leaks(labelled(labels, source=lambda label, draw: cell(label == "fake", draw)))
    assert (leak.kind, leak.column) == ("column", "source")
    assert way in leak.message
    assert leak.score > leak.floor == pytest.approx(labels.count("real") / len(labels))


def test_a_column_of_names_is_said_to_leak_by_value_even_if_a_part_does_as_well():
    names = iter(range(99))
    data = labelled(EVEN, forum=lambda label, draw: f"{next(names) if draw.random() < 0.1 else ''}-{label}")
    assert "going by its value" in find_leaks(data)[0].message


def test_ids_collected_in_bursts_leak_even_when_they_differ_in_the_last_of_19_digits():
    data = labelled([label for label in FOUR[:20] for _ in range(15)], id=lambda label, draw: "")
    data.columns["id"] = [str(9 * 10**18 + row + row // 15 * 3) for row in range(300)]
    [leak] = find_leaks(data)
    assert (leak.kind, leak.floor) == ("id", 0.25)
    assert leak.score > 0.9


def test_dates_are_compared_as_dates_however_they_are_written():
    data = labelled(EVEN, when=lambda label, draw: token(draw))
    start = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
    times = [start + datetime.timedelta(row) if row % 30 else None for row in range(300)]
    [leak] = find_leaks(replace(data, times=times, roles={"time": "when"}))
    assert (leak.kind, leak.column) == ("date", "when")


def test_a_column_may_give_away_one_label_or_some_of_its_rows():
    data = labelled(
        FOUR,
        site=lambda label, draw: "jokes" if label == "satire" else draw.choice("ab"),
        debunk=lambda label, draw: token(draw) * (label == "fake" and draw.random() < 0.4),
    )
    messages = {leak.column: leak.message for leak in find_leaks(data)}
    assert "the label 'satire' away" in messages["site"]
    assert "where it is filled, 100.0% are labelled 'fake'" in messages["debunk"]


@pytest.mark.parametrize("labels", [EVEN[135:165], EVEN, RARE, FOUR], ids=["thirty", "even", "rare", "four"])
def test_noise_and_fair_hints_raise_no_alarm(labels):
    for seed in range(12):
        data = labelled(
            labels,
            seed=seed,
            id=lambda label, draw: draw.getrandbits(62),
            link=lambda label, draw: f"https://a.example/{token(draw)}",
            constant=lambda label, draw: "en",
            note=lambda label, draw: token(draw) * (draw.random() < 0.3),
            bot=lambda label, draw: (label == "fake") == (draw.random() < 0.65),
            age=lambda label, draw: draw.gauss(label == "fake", 1),
        )
        assert find_leaks(data) == []


def test_neither_the_order_of_rows_nor_rows_pasted_twice_make_a_column_leak():
    data = labelled(EVEN, link=lambda label, draw: token(draw))
    data.columns["row"] = [str(row) for row in range(300)]
    assert find_leaks(data) == []
    assert list(affected(data.take([*range(300)] * 2))) == ["repeats"]


@pytest.mark.parametrize("marked", ["[FAKE] {}", "{} | The Daily Example", "Hoax: {}", "【谣言】{}"])
def test_a_marker_in_the_text_is_found_only_if_it_belongs_to_one_label(marked):
    texts = [post.text for post in labelled(EVEN, seed=1).posts]
    [leak] = find_leaks(labelled(EVEN, [marked.format(text) for text in texts[:60]]))
    assert (leak.kind, list(leak.affected)) == ("marker", list(range(60)))
    assert marked.format("").strip() in leak.message
    assert find_leaks(labelled(EVEN, [marked.format(text) for text in texts[:200]])) == []


def test_repeats_are_told_apart_by_split_and_label():
    texts = [POST, "Tap water is safe", "Something else", f"RT @ann: {POST}", "Tap water is safe", "Something else"]
    labels, files = ["fake", "real", "real", "fake", "fake", "real"], ["train"] * 3 + ["test"] * 2 + ["train"]
    assert affected(labelled(labels, texts, files)) == {
        "repeats_across_splits": {1: 1, 4: 1},
        "near_copies_across_splits": {0: 0, 3: 0},
        "repeats_with_two_labels": {1: 1, 4: 1},
        "repeats": {1: 1, 4: 1, 2: 2, 5: 2},
        "near_copies": {0: 0, 3: 0},
    }


def test_a_file_for_each_label_is_no_split_but_a_fold_column_is():
    data = labelled(["fake", "real"], [POST, POST.upper()], ["fake.csv", "real.csv"])
    assert list(affected(data)) == ["near_copies_with_two_labels", "near_copies"]
    assert "near_copies_across_splits" in affected(replace(data, columns={"Fold": ["0", "1"]}))


def test_a_missing_label_is_not_a_second_label():
    assert list(affected(labelled(["fake", ""], [POST, POST]))) == ["repeats"]


def test_a_quick_search_keeps_the_rare_label_in_its_sample():
    data = labelled(["real"] * 30_000 + ["fake"] * 15, desk=lambda label, draw: label[0])
    [leak] = find_leaks(data, quick=True)
    assert leak.rows < 5000
    assert leak.floor == pytest.approx(30_000 / 30_015, abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=25))
def test_a_row_never_votes_for_its_own_label(rows):
    groups, labels = np.array(rows).T
    guesses = Sample(np.arange(len(rows)), labels, np.ones(3)).by_group(groups)
    for row, guess in enumerate(guesses):
        votes = np.bincount(np.delete(labels, row)[np.delete(groups, row) == groups[row]], minlength=3)
        assert votes[guess] == votes.max() if votes.any() else guess == np.bincount(labels).argmax()


CELLS = st.text() | st.sampled_from(["", "1", "-2,5", "1e999", "9" * 400, "٣", "²"])


@given(st.lists(st.tuples(st.text(min_size=1), st.sampled_from(["a", "b", ""]), CELLS), max_size=12))
def test_any_cells_can_be_searched(rows):
    data = labelled([row[1] for row in rows], [row[0] for row in rows])
    assert all(leak.rows for leak in find_leaks(replace(data, columns={"split": [row[2] for row in rows]})))
