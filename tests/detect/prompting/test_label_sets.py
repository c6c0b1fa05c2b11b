import pytest

from veracity.detect.flags import known_flags
from veracity.detect.prompting.choices import LANGUAGES, Label
from veracity.detect.prompting.label_sets import define, read_labels, ready_sets
from veracity.formats.labels import label_key
from veracity.records.errors import InputError


def definitions(source):
    return {label.name: label.definition for label in read_labels(source, "en")}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ready_sets())
def test_ready_sets_are_complete_in_each_language(name, language):
    labels = read_labels(name.upper(), language)
    assert tuple(label.name for label in labels) == ready_sets()[name]
    assert (
        len({label_key(label.word) for label in labels}) == len({label.definition for label in labels}) == len(labels)
    )
    assert {text.isascii() for label in labels for text in (label.word, label.definition)} == {language == "en"}


def test_ready_sets_have_known_flags():
    assert {name: known_flags(labels) for name, labels in ready_sets().items()} == {
        "news": ("fake",),
        "rumour": ("rumour",),
        "twitter15": ("false", "unverified"),
        "reddit": ("satire", "misleading", "imposter"),
    }


@pytest.mark.parametrize("typed", ["NonRumor, Rumor", "non_rumours,RUMOURS", "非谣言，谣言"])
def test_names_of_a_ready_set_keep_their_order_and_spelling(typed):
    found = definitions(typed)
    assert ",".join(found) == typed.replace(" ", "").replace("，", ",")
    assert list(found.values()) == list(definitions("rumour").values())[::-1]


def test_true_is_a_kind_of_rumour_only_in_twitter15():
    assert "rumour" in definitions("false,non-rumor,true,unverified")["true"]
    assert definitions("true,fake")["true"] == definitions("reddit")["true"]
    assert definitions("true,false") == {"true": "", "false": ""}


def test_beside_an_unknown_name_only_unambiguous_ones_are_defined():
    assert all(definitions("real,fake,satire,uncertain").values())
    labels = read_labels("real,generated,satire", "zh")
    assert [(label.word, bool(label.definition)) for label in labels] == [
        ("real", False),
        ("generated", False),
        ("satire", True),
    ]


def test_own_definitions_replace_ready_ones_and_stand_on_one_line():
    assert read_labels({"real": "Shot with\r\na camera.", " fake\n": "Drawn."}, "zh") == (
        Label("real", "real", "Shot with a camera."),
        Label("fake", "fake", "Drawn."),
    )


@pytest.mark.parametrize(
    "content",
    [
        'label,definition\n1,"A scam, or an advert."\n0,Anything else.\n',
        "\ufeffOur labels\r\n\r\nDescription;Class\r\nA scam, or an advert.;1\r\n;\r\nAnything else.;0\r\n",
    ],
)
def test_a_table_defines_labels(tmp_path, content):
    path = tmp_path / "ours, new.CSV"
    path.write_text(content, "utf-8")
    for source in (path, str(path)):
        assert list(definitions(source).items()) == [("1", "A scam, or an advert."), ("0", "Anything else.")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,colour\nscam,red\nfine,green\n", "no definition column"),
        ("label,definition\nscam,A scam, or an advert.\nfine,The rest.\n", "has 3 cells"),
        ("label,definition\n" + "scam,A post.\n" * 500, "more than 100"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, content, message):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.csv", "en")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("fake", "ready set .news, rumour"),
        ("real;fake", "commas between"),
        ("missing.csv", "does not exist"),
        (["fake"], "2 to 100"),
        ([], "there is none"),
        ("real,,fake", "Label 2 of 3 has no name"),
        ("Half-true,half true", "same label"),
        ("rumor,rumour", "same label"),
        ("0,1", "cannot know what is meant by '0', '1'"),
        ("LABEL_0,LABEL_1", "cannot know"),
        ("yes,no", "cannot know"),
        ({"A": "A scam.", "B": ""}, "meant by 'B'"),
        ("real,fake\x1b[2J", "control character"),
        ({"real": "Fine\x00", "fake": "Not"}, "control character"),
    ],
)
def test_bad_labels_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_labels(source, "en")


def test_labels_of_training_data_keep_their_order_and_spelling():
    assert define(["Non-Rumor", "Rumor"], {"rumour": "Hearsay.", "nonrumour": "News."}, "en") == (
        Label("Non-Rumor", "Non-Rumor", "News."),
        Label("Rumor", "Rumor", "Hearsay."),
    )
    for source in (None, "news"):
        assert define(["fake", "real"], source, "zh") == read_labels("news", "zh")[::-1]
    assert define(["bad\nnews", "fine"], None, "en")[0] == Label("bad\nnews", "bad news")


def test_definitions_must_cover_exactly_the_training_labels():
    for source in ("rumour", "real,fake,satire"):
        with pytest.raises(InputError, match="the examples have 'fake', 'real'"):
            define(["fake", "real"], source, "en")
    with pytest.raises(InputError, match="cannot know"):
        define(["0", "1"], None, "en")
