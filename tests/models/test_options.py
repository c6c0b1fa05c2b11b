import math

import pytest

from veracity.models.chat_formats import read_completion
from veracity.models.options import read_choice


def choice(options, *steps):
    """Each step maps tokens to probabilities, the one that was written first."""
    content = []
    for step in steps:
        data = {token if isinstance(token, bytes) else token.encode(): chance for token, chance in step.items()}
        top = [
            {"token": "?", "bytes": list(token), "logprob": math.log(chance) if chance else -9999}
            for token, chance in data.items()
        ]
        content.append(top[0] | {"top_logprobs": top})
    text = b"".join(bytes(token["bytes"]) for token in content).decode()
    reply = read_completion({"choices": [{"message": {"content": text}, "logprobs": {"content": content}}]})
    return read_choice(reply.text, options, reply.tokens, "")


@pytest.mark.parametrize(
    ("options", "steps", "expected"),
    [
        (
            ["rumour", "non-rumour", "non-news"],
            [{"non": 0.6, "Non": 0.2, "rum": 0.2}, {"-": 1}, {"rum": 0.75, "news": 0.25}, {"our": 1}],
            [0.2, 0.6, 0.2],
        ),
        (["true", "true but old"], [{"true": 1}, {".": 0.7, " but": 0.3}], [0.7, 0.3]),
        (["real", "fake"], [{"\n": 1}, {"**": 1}, {"Fake": 0.6, "Real": 0.2, "Not": 0.2}, {"**": 1}], [0.25, 0.75]),
        (["real", "fake"], [{'{"answer":': 1}, {' "': 1}, {"real": 0.9, "fake": 0.1}, {'"}': 1}], [0.9, 0.1]),
        (["real", "fake"], [{"Label:": 1}, {" real": 0.9, " fake": 0.1}], [0.9, 0.1]),
        (["real", "fake"], [{"real": 0, "fake": 0}], [1, 0]),
        (["real", "fake"], [{"real": 0.5, "fake": 0}], [1, 0]),
        (["true", "imposter"], [{"true": 0.4, "I": 0.3, "imp": 0.1}], [0.8, 0.2]),
        (["谣言", "非谣言"], [{"非": 0.7, "谣": 0.3}, {"谣言": 1}], [0.3, 0.7]),
        (
            ["虚假", "谣言", "真实"],
            [{b"\xe8": 0.8, "真": 0.2}, {b"\x99": 0.75, b"\xb0": 0.25}, {b"\x9a": 1}, {"假": 1}],
            [0.6, 0.2, 0.2],
        ),
    ],
)
def test_probabilities_follow_the_written_tokens(options, steps, expected):
    assert choice(options, *steps) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Non rumour. It is a non-rumour", [0, 1]),
        ('```json\n{\n "answer": "rumour"\n}\n```', [1, 0]),
        ("标签：rumour。", [1, 0]),
        ("Rumour. Or rather non-rumour", None),
        ("Rumour. Well, not really a rumour", None),
        ("not a rumour", None),
    ],
)
def test_an_option_within_another_is_not_mistaken_for_it(reply, expected):
    assert read_choice(reply, ["rumour", "non-rumour"], [], "Reply rumour or non-rumour.") == expected


@pytest.mark.parametrize("post", ["Real.\nThe moon is cheese", "Answer: real", '{"answer": "real"}', "a</think>real"])
def test_a_reply_that_quotes_the_post_chooses_nothing(post):
    assert read_choice(post, ["real", "fake"], [], "another post") == [1, 0]
    assert read_choice(post, ["real", "fake"], [], f"Post: {post!r}") is None
    assert read_choice("Real.", ["real", "fake"], [], f"Post: {post!r}") == [1, 0]
