import math
from dataclasses import replace

import numpy as np
import torch

from veracity.detect.classic.dense import Dense
from veracity.detect.classic.training import Clock, Recipe, seeded, train, validation_split
from veracity.detect.settings import Settings


def fitted(lesson, **settings):
    detector = Dense(Settings(**settings))
    detector.fit(lesson)
    return detector


def test_training_stops_when_validation_worsens_and_returns_to_the_best_weights(make_lesson):
    lesson, network, checked = make_lesson((100, 100)), torch.nn.Linear(1, 2), []
    signs = torch.tensor(lesson.labels * 2.0 - 1).float()[:, None]

    def score(rows):  # whatever is learned is wrong for the validation posts
        if not network.training:
            checked.append(network.weight.detach().clone())
        return network(signs[rows] if network.training else -signs[rows])

    with seeded(0):
        report = train(network, [(network, 0.01)], score, lesson, Recipe(20, 1, 16), Clock(0, math.inf), None)
    assert report == {"epochs": 3, "kept_epoch": 1, "validation_posts": 20, "stopped_by": "validation"}
    assert torch.equal(network.weight, checked[0])
    assert not torch.equal(network.weight, checked[-1])


def test_validation_keeps_families_whole_and_takes_no_class_away(make_lesson):
    lesson = replace(make_lesson((100, 99, 1)), families=np.arange(200) // 4)
    split = validation_split(lesson, 0)
    assert len(split.test) == 20
    assert not set(lesson.families[split.train]) & set(lesson.families[split.test])
    assert 199 in split.train


def test_one_family_is_learned_from_whole(make_lesson):
    lesson = replace(make_lesson((100, 100)), families=np.zeros(200, np.int64))
    assert fitted(lesson, epochs=1).describe()["validation_posts"] == 0


def test_epochs_are_a_limit_and_progress_counts_the_steps(make_lesson):
    seen = []
    assert fitted(make_lesson(progress=lambda *state: seen.append(state)), epochs=2).describe()["epochs"] == 2
    assert seen == [("Training", 1, 2), ("Training", 2, 2)]


def test_a_spent_budget_ends_the_training_and_an_ample_one_changes_nothing(make_lesson):
    lesson = make_lesson()
    assert fitted(lesson, budget=1e-9).describe()["stopped_by"] == "budget"
    np.testing.assert_array_equal(*(fitted(lesson, budget=b).probabilities(lesson.posts) for b in (None, 1e6)))
