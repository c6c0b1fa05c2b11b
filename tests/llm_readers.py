"""Scripts for the scripted server that behave like language models with known habits."""

import json
import re
import threading
from contextlib import contextmanager

from tests.llm_server import ScriptedServer
from tests.posts import CUES, SCRIPTS

_CUES = [cue for cues in CUES.values() for cue in cues] + [cue for script in SCRIPTS.values() for cue in script[1:3]]


@contextmanager
def serving(script):
    with ScriptedServer() as server:
        server.script = script
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def listed(request):
    """The labels, in the order of the prompt."""
    return request["messages"][0]["content"].splitlines()[0].rpartition(": ")[2].rstrip(".").split(", ")


def post_in(message):
    return json.JSONDecoder().raw_decode(re.sub(r'^[^"]*', "", message["content"]))[0]


def examples_in(request):
    turns = request["messages"][1:-1]
    return [(post_in(post), label["content"]) for post, label in zip(turns[::2], turns[1::2], strict=True)]


def weighted(weights):
    """A reply that gives the heaviest word, with the probabilities of all."""
    ranked = sorted(weights, key=weights.get, reverse=True)
    return ScriptedServer.reply(ranked[0], first_token={word: weights[word] / sum(weights.values()) for word in ranked})


def example_reader(request):
    """Favours the labels of the examples that share a cue with the post."""
    cues = [cue for cue in _CUES if cue in post_in(request["messages"][-1])]
    weights = dict.fromkeys(listed(request), 1)
    for text, label in examples_in(request):
        weights[label] += 20 * any(cue in text for cue in cues)
    return weighted(weights)


def cue_reader(sharpness=4, first_place=1, liking=None):
    """Knows the cues, but may like the first place, or some labels, better."""

    def script(request):
        text, labels = post_in(request["messages"][-1]), listed(request)
        return weighted(
            {
                label: sharpness ** any(cue in text for cue in CUES[label])
                * first_place ** (label == labels[0])
                * (liking or {}).get(label, 1)
                for label in labels
            }
        )

    return script
