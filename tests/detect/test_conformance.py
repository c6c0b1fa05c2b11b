"""What every method must do."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import veracity
from tests.llm_readers import example_reader, serving
from tests.posts import CUES, in_scripts, made_up, right
from veracity.detect.methods import METHODS
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.label_sets import define
from veracity.detect.settings import Settings
from veracity.detect.training import learn
from veracity.formats.posts import read_labelled
from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

FLOORS = ("majority", "random")
LEARNERS = [method for method in METHODS if method not in FLOORS]
WITH_PULLS = [method for method in LEARNERS if method != "prompt"]
TRAIN, NEW = made_up(fake=40, real=50, satire=30), made_up(1, fake=10, real=10, satire=10)
TEXTS = [row["text"] for row in NEW]
ODD = ["x", "!!!", "🙂", "https://example.org/a", "[SEP] <s> </s>", "مرحبا بالعالم", "word " * 1500, "a\x00b\tc\n\nd"]
SCAN = """
import json, sys, veracity
posts = json.load(sys.stdin)
print(json.dumps({model: [veracity.to_row(row) for row in veracity.scan(posts, model)] for model in sys.argv[1:]}))
"""


@pytest.fixture(scope="module")
def options():
    """No model that runs on a laptop learns made-up cues from a prompt, so a scripted one reads its examples."""

    def of(method, encoder=ENGLISH_ENCODER, llm="prompting"):
        if method == "prompt":
            return {"method": method, llm: Prompting("reader", server.url, wording=1, shots=9)}
        return {"method": method, "encoder": encoder if "encoder" in METHODS[method].options else None}

    with serving(example_reader) as server:
        yield of


def learned(rows, chosen):
    labels = define(sorted({row["label"] for row in rows}), None, "en") if "prompting" in chosen else ()
    return learn(read_labelled(rows), Settings(**chosen, labels=labels), measure=False)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, options):
    folder = tmp_path_factory.mktemp("models")
    return cache(lambda method: (veracity.train(TRAIN, folder / method, **options(method, llm="llm")), folder / method))


@pytest.fixture(scope="module")
def scanned_elsewhere(trained):
    folders = [str(trained(method)[1]) for method in METHODS]
    command = [sys.executable, "-c", SCAN, *folders]
    return json.loads(subprocess.run(command, input=json.dumps(TEXTS), text=True, stdout=subprocess.PIPE).stdout)


@pytest.mark.parametrize("method", LEARNERS)
def test_it_learns_and_says_how_well(trained, method):
    model, _ = trained(method)
    held_out = model.card.held_out["posts"]
    assert right(veracity.scan(NEW, model), NEW) >= 0.8
    assert held_out.macro_f1.value > 0.7 > held_out.floor_macro_f1


@pytest.mark.parametrize("method", FLOORS)
def test_a_floor_learns_nothing_and_says_so(trained, method):
    model, _ = trained(method)
    labels = {finding.label for finding in veracity.scan(NEW, model)}
    assert labels == ({"real"} if method == "majority" else set(CUES))
    assert "not clearly better than guessing" in model.card.notes[0]


@pytest.mark.parametrize("method", METHODS)
def test_any_text_gets_probabilities_and_reasons_from_its_own_words(trained, method):
    model, _ = trained(method)
    for text, finding in zip(ODD, veracity.scan(ODD, model), strict=True):
        assert list(finding.probabilities) == ["fake", "real", "satire"]
        assert sum(finding.probabilities.values()) == pytest.approx(1, abs=1e-5)
        assert finding.risk == pytest.approx(1 - finding.probabilities["real"], abs=1e-5)
        assert all(reason.text in text for reason in finding.reasons if reason.kind == "word")
        assert finding.unsure


@pytest.mark.parametrize("method", WITH_PULLS)
def test_the_reasons_name_the_cue(trained, method):
    found = [{each.text for each in finding.reasons} for finding in veracity.scan(NEW, trained(method)[0])]
    assert np.mean([not words.isdisjoint(CUES[row["label"]]) for words, row in zip(found, NEW, strict=True)]) >= 0.8


@pytest.mark.parametrize("method", METHODS)
def test_a_result_depends_neither_on_its_batch_nor_on_asking_for_reasons(trained, method):
    model, _ = trained(method)
    together = [list(finding.probabilities.values()) for finding in veracity.scan([*TEXTS[:8], *ODD[:5]], model)]
    np.testing.assert_allclose(together[:8], [model.probabilities([text])[0] for text in TEXTS[:8]], atol=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_the_same_in_a_new_process(trained, scanned_elsewhere, method):
    model, folder = trained(method)
    assert scanned_elsewhere[str(folder)] == [veracity.to_row(finding) for finding in veracity.scan(TEXTS, model)]
    assert veracity.load_model(folder).card == model.card
    assert {file.suffix for file in folder.rglob("*.*")} <= {".json", ".safetensors", ".md"}


@pytest.mark.parametrize("method", METHODS)
def test_the_same_seed_gives_the_same_model(options, method):
    first, second = (
        learned(TRAIN[: 60 if method == "prompt" else 16], options(method) | {"seed": 7}) for _ in range(2)
    )
    assert first.name == second.name
    np.testing.assert_array_equal(first.probabilities(TEXTS), second.probabilities(TEXTS))


@pytest.mark.parametrize("method", LEARNERS)
def test_it_learns_any_labels_in_a_mix_of_scripts(options, method):
    model = learned(in_scripts(15), options(method, MULTILINGUAL_ENCODER))
    new = in_scripts(5, seed=1)
    assert right(veracity.scan(new, model), new) >= 0.8
