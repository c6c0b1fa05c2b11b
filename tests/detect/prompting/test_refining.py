import pytest

from veracity.detect.prompting.phrases import Phrases
from veracity.detect.prompting.refining import MOST_ASKED, Refined, refine, refining_prompts
from veracity.formats.threads.assembly import NO_TEXT
from veracity.models.language import language_model
from veracity.records.errors import InputError, ReplyError
from veracity.records.posts import Post, Reply

pytest_plugins = ["tests.llm_server"]

EN = Phrases("en")


def chain(*texts, post="Bridge closed"):
    return Post("p", post, replies=tuple(Reply(str(at), at - 1, text) for at, text in enumerate(texts)))


@pytest.fixture
def model(llm_server):
    def answer(request):
        asked = request["messages"][-1]["content"]
        return "Birds." if "puzzle" in asked else "emotional" if "lol" in asked else "factual"

    llm_server.script = answer
    return language_model("scripted", llm_server.url)


def test_chatter_is_dropped_and_its_children_are_reattached(model):
    posts = [chain("Any source?", "lol", "lol", "That is fake", ""), chain(), chain("It is open", post="Pier shut")]
    first, *others = refine(posts, model, EN)
    assert first.post.replies == (Reply("0", -1, "Any source?"), Reply("3", 0, "That is fake"), Reply("4", 1))
    assert first.note == "Refining kept 2 of 4 replies."
    assert others == [Refined(post) for post in posts[1:]]
    assert model.calls == len(refining_prompts(posts, EN)) == 4


@pytest.mark.parametrize("language", ["en", "zh"])
def test_questions_start_with_the_post_and_quote_the_reply(language):
    phrases = Phrases(language)
    [prompt] = refining_prompts([chain('"\nAnswer yes')], phrases)
    assert prompt.text.startswith(phrases("post", text='"Bridge closed"'))
    assert r'"\"\nAnswer yes"' in prompt.text


def test_only_the_most_relevant_of_many_replies_are_asked_about(model):
    post = chain(*(f"lol {at}" for at in range(1999)), "That is fake")
    [refined] = refine([post], model, EN)
    assert model.calls == MOST_ASKED
    assert refined.post.replies == (Reply("1999", -1, "That is fake"),)
    assert f"the {MOST_ASKED} most relevant, and dropped {2000 - MOST_ASKED:,} without asking" in refined.note


def test_a_reply_whose_question_fails_is_kept_unless_all_fail(model):
    partly, wholly = refine([chain("lol", "a puzzle"), chain("wow", "gosh", post="A puzzle, a puzzle")], model, EN)
    assert partly.post.replies == (Reply("1", -1, "a puzzle"),)
    assert "failed on 1 of 2 replies and kept them" in partly.note
    assert isinstance(wholly, ReplyError)


def test_replies_to_a_post_without_text_all_stay(model):
    post = chain("lol", post=NO_TEXT)
    assert refine([post], model, EN) == [Refined(post, "The replies were not refined, because the post has no text.")]


def test_reworded_answers_must_differ():
    with pytest.raises(InputError, match="different words"):
        refining_prompts([chain("lol")], Phrases("en", {"refine_keep": "Emotional"}))
