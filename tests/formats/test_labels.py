import pytest

from veracity.formats.class_names import any_classes, usual_classes
from veracity.formats.labels import merge_spellings, plain_label


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("fake", ["Fake", "fake ", "FAKE", "fake\u200b", "\u00a0ｆａｋｅ"]),
        ("1", [1, 1.0, "1", "1.0", "1,0", " 1.00"]),
        ("true", [True, "TRUE", "true"]),
        ("half true", ["Half  True", "half\ttrue"]),
        ("pants-on_fire", ["Pants-on_Fire"]),
        ("", [None, float("nan"), " "]),
    ],
)
def test_spellings_of_one_label(label, spellings):
    assert set(map(plain_label, spellings)) == {label}


def test_joints_merge_to_the_commonest_spelling():
    assert merge_spellings(["half true", "half-true", "half_true", "half-true"]) == ["half-true"] * 4
    assert merge_spellings(["fake.", "fake"]) == ["fake"] * 2
    assert len(set(merge_spellings([plain_label("YANLIŞ"), "yanlış"]))) == 1


def test_numbers_keep_their_signs_and_ranges():
    labels = ["-1", "1", "1-2", "12", "1.5"]
    assert merge_spellings(labels) == labels


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("True Fake", "true,fake"),
        ("TrueNews FakeNews", "true,fake"),
        ("misinfo_train nonmisinfo_train misinfo_test", "misinfo,nonmisinfo,misinfo"),
        ("politifact_fake politifact_real gossipcop_fake gossipcop_real", "fake,real,fake,real"),
        ("politifact_fake gossipcop_real", "fake,real"),
        ("desk_fake desk_not_fake", "fake,not_fake"),
        ("true mostly-true half-true", "true,mostly-true,half-true"),
        ("false_context false_connection true", "false context,false connection,true"),
        ("fake_1 fake_2 real_1", "fake,fake,real"),
        ("posts_scam posts_honest", "scam,honest"),
        ("谣言 事实", "谣言,事实"),
    ],
)
def test_classes_from_names(names, classes):
    assert (usual_classes(names.split()) or any_classes(names.split())) == classes.split(",")


@pytest.mark.parametrize(
    "names",
    [
        *("train test", "part1 part2", "posts_2024-01-05 posts_2024-01-06", "January Feb", "a b", "Sheet1 Sheet2"),
        *("posts posts_extra", "fake", "fake_train fake_test", "politifact_fake gossipcop_fake", "ab3fc9 de77ba"),
    ],
)
def test_pieces_of_one_collection_are_not_classes(names):
    assert not usual_classes(names.split())
    assert not any_classes(names.split())
