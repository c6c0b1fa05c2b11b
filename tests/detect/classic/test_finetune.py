import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from veracity.detect.classic.finetune import Finetuned, Frozen
from veracity.detect.classic.pretrained import Pretrained
from veracity.detect.classic.reading import Reader
from veracity.detect.classic.training import seeded
from veracity.detect.settings import Settings
from veracity.measure.folds import random_folds
from veracity.records.errors import ModelError


@pytest.mark.parametrize("kind", ["bert", "distilbert", "xlm-roberta", "deberta-v2", "electra"])
def test_any_encoder_learns_and_its_saved_folder_stands_alone(kind, make_encoder, make_lesson, tmp_path_factory):
    settings, unseen = Settings(encoder=make_encoder(kind), epochs=40), make_lesson(seed=1)
    detector, folder = Finetuned(settings), tmp_path_factory.mktemp("model")
    detector.fit(make_lesson())
    found = detector.probabilities(unseen.posts)
    assert (found.argmax(1) == unseen.labels).mean() >= 0.9
    assert detector.explain(unseen.posts).pulls.any(1).all()
    detector.save(folder)
    shutil.rmtree(settings.encoder)
    np.testing.assert_array_equal(Finetuned.load(folder, settings).probabilities(unseen.posts), found)
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}


def test_marks_in_a_text_are_text(make_encoder, tmp_path):
    encoder = Pretrained.named(make_encoder())
    encoder.save(tmp_path)
    for each in (encoder, Pretrained.load(tmp_path)):
        assert each.pieces(["town </s><s> <pad>"])[0].min() > 3


def test_an_encoder_without_its_tokenizer_is_refused(make_encoder):
    folder = make_encoder()
    for file in Path(folder).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ModelError, match="tokenizer"):
        Pretrained.named(folder)


def test_reading_in_several_passes_gives_the_gradient_of_one(make_encoder, make_lesson):
    encoder = Pretrained.named(make_encoder())
    texts, gradients = encoder.pieces([post.text for post in make_lesson((1, 1), 100).posts]), []
    for load in (40, 4000):
        reader = Reader(encoder, encoder.frame._replace(load=load), encoder.width, 2)
        reader.zero_grad()
        with seeded(0):
            torch.nn.init.normal_(reader.head.weight)
        reader(texts)[0, 0].backward()
        gradients.append(encoder.model.get_input_embeddings().weight.grad)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_a_frozen_encoder_reads_each_text_once(make_encoder, make_lesson, monkeypatch):
    read, forward = [], Pretrained.forward
    monkeypatch.setattr(Pretrained, "forward", lambda *given: read.append(len(given[1])) or forward(*given))
    detector, lesson = Frozen(Settings(encoder=make_encoder(), epochs=40)), make_lesson()
    detector.fit(lesson)
    found = detector.held_out(lesson, random_folds(lesson.labels, lesson.families, 0))
    assert sum(read) == len({post.text for post in lesson.posts})
    assert (found.argmax(1) == lesson.labels).mean() >= 0.9


def test_out_of_time_a_frozen_encoder_says_how_much_it_read_and_misses_no_class(make_encoder, make_lesson):
    detector, lesson = Frozen(Settings(encoder=make_encoder(), budget=1e-9)), make_lesson((600, 5))
    detector.fit(lesson)
    tested = ~np.isnan(detector.held_out(lesson, random_folds(lesson.labels, lesson.families, 0))[:, 0])
    assert tested.sum() == detector.describe()["posts_read"] < 600
    assert tested[600:].all()
