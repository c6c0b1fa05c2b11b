import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.detect.threads.stance import Stance, stances
from veracity.records.posts import Post, Reply

POST = "Officials say 40 homes were flooded after the Elm Valley dam gave way"


def judge(*replies, post=POST):
    """Each reply is its text, or its parent and its text."""
    pairs = [(-1, reply) if isinstance(reply, str) else reply for reply in replies]
    return stances(Post("p", post, replies=tuple(Reply(str(at), *pair) for at, pair in enumerate(pairs))))


def last(*replies, post=POST):
    return judge(*replies, post=post)[-1].stance


CASES = {
    Stance.DENY: [
        "@desk That’s NOT true, I live there",
        "#FakeNews",
        "this was debunked hours ago",
        "No, it didn't.",
        "Get your facts straight",
        "I doubt it",
        "Lies!",
        "It was 12, not 40",
        "12 homes actually",
        "f\u200bake news",
        f"Hoax! RT @desk: {POST}",
        f"“@desk: {POST}” <- fake",
        *"Eso es mentira|Não é verdade|C'est faux|Das stimmt nicht|YALAN HABER|ASILSIZ|Это фейк".split("|"),
        *"هذا خبر كاذب|यह झूठ है|இது பொய்|这是假新闻".split("|"),
    ],
    Stance.QUERY: [
        "Source?",
        "@desk really??",
        "is this true",
        "Can anyone confirm?",
        "Agreed, but what's your source",
        "How do you know?",
        "So it was a hoax?",
        *"¿Es verdad?|Fonte?|C'est vrai ?|Stimmt das?|Doğru mu|Это правда?".split("|"),
        *"هل هذا صحيح؟|क्या यह सच है?|இது உண்மையா?|真的吗？".split("|"),
    ],
    Stance.SUPPORT: ["Confirmed by the council", "I can confirm", "Exactly!", "It's not fake", "No doubt.", "是真的"],
    Stance.COMMENT: [
        "So sad, stay safe",
        "I hope it's not true",
        "Awful if this is true",
        "Nobody called it that, never a hoax",
        "I can't believe this",
        "I don't doubt it",
        "What is wrong with people?",
        "Who builds a dam like that?",
        "Where did they go?",
        "Really? Nobody cares about a dam",
        "40 homes, how awful",
        "Back in my town we once lost 12 homes to a storm",
        "@hoax look https://example.org/fake-news?source",
        "@desk https://example.org/map",
        "😱",
        *"No es falso|Yalan haber değil|यह झूठ नहीं है|这不是谣言".split("|"),
    ],
    Stance.SHARE: ["", " ", "@friend", POST, f"RT @desk: {POST} https://example.org/a", f"“@desk: {POST[:41]}…”"],
}


@pytest.mark.parametrize(("text", "stance"), [(text, stance) for stance, texts in CASES.items() for text in texts])
def test_a_reply_to_the_post(text, stance):
    assert last(text) is stance


def test_quoted_words_are_not_the_repliers_own():
    asking = "Is this true? They say the Elm Valley dam gave way"
    assert last(f"Scary RT @desk: {asking}", post=asking) is Stance.COMMENT
    agreeing = "Exactly. Nobody ever inspects these dams"
    assert last(agreeing, (0, f"Hm RT @friend: {agreeing}")) is Stance.COMMENT


def test_a_few_words_in_common_are_not_a_quotation():
    assert last("This is not a hoax", post="This is not a drill, leave the valley now") is Stance.SUPPORT


def test_an_echo_of_a_debunking_post_does_not_deny_it():
    debunking = "The story about the dam is a hoax"
    assert last("Yes, total hoax", post=debunking) is Stance.COMMENT
    assert last("Lies!", post="The council lied about the dam") is Stance.COMMENT
    assert last("You're wrong, I saw the water", post=debunking) is Stance.DENY


@pytest.mark.parametrize(
    ("parent", "text", "stance"),
    [
        ("Not true", "That's false", Stance.COMMENT),
        ("Not true", "Exactly", Stance.COMMENT),
        ("Dams are always unsafe", "Not true", Stance.COMMENT),
        ("Dams are always unsafe", "Source?", Stance.COMMENT),
        ("Is this true?", "No, it's fake", Stance.DENY),
        ("Confirmed", "Not true", Stance.DENY),
        ("", "Source?", Stance.QUERY),
    ],
)
def test_a_reply_to_a_reply(parent, text, stance):
    assert last(parent, (0, text)) is stance


def test_plain_and_direct_replies_rank_first():
    plain, vague, _, indirect = judge("This is false", "Rubbish", "Confirmed", (2, "This is false"))
    assert {plain.stance, vague.stance, indirect.stance} == {Stance.DENY}
    assert plain.strength > max(vague.strength, indirect.strength)


@pytest.mark.parametrize("piece", ["a", "1.", "@a.", "&#1", "\u0301\u0316", "hoax ", "not ", "假的", f"{POST} "])
def test_a_very_long_reply_is_read_to_its_end(piece):
    assert last(piece * (100_000 // len(piece)) + " . This is false") is Stance.DENY


def test_a_deep_chain():
    assert last(*((at - 1, "") for at in range(10_000)), (9_999, "Not true")) is Stance.DENY


TEXTS = st.lists(st.sampled_from([*POST.split(), "not", "hoax", "true", "?", ".", "12"]) | st.text()).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, st.lists(TEXTS, max_size=4))
def test_any_text_gets_a_stance_that_later_replies_do_not_change(post, texts):
    chain = [(at - 1, text) for at, text in enumerate(texts)]
    judged = judge(*chain, post=post)
    assert len(judged) == len(texts)
    assert all(0 <= strength <= 1 for _, strength in judged)
    assert judge(*chain[:-1], post=post) == judged[:-1]
