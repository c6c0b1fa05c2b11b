import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from veracity.models import local_language
from veracity.models.hub import pinned
from veracity.models.language import Prompt, language_model
from veracity.models.local import model
from veracity.models.prompts import Decoding
from veracity.records.errors import ModelError, ReplyError

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
T5 = "google/flan-t5-small"
EXAMPLES = [("What is the capital of Spain?", "Madrid"), ("What is the capital of Japan?", "Tokyo")]
FRANCE = Prompt(instruction="Name the city.", examples=EXAMPLES, text="What is the capital of France?")
ITALY = Prompt(instruction="Name the city.", examples=EXAMPLES, text="And now: what is the capital city of Italy?")


@pytest.fixture(scope="module", params=[CHAT, T5])
def backend(request):
    """Uncached, and in full precision so that results can be compared closely."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "generator_type", lambda: torch.float32)
        return local_language.local_model.__wrapped__(request.param)


def in_order(replies):
    return [reply for _, reply in sorted(replies, key=lambda pair: pair[0])]


def test_a_model_reads_and_a_prompt_past_its_context_fails_alone():
    asked = [
        Prompt(text="Mara lives in Oslo. Where does Mara live?"),
        Prompt(text="word " * 600),
        Prompt(text="长城位于中国的北方。"),
    ]
    read, long, foreign = language_model(T5).complete(asked, max_tokens=8)
    assert read == "Oslo"
    assert isinstance(long, ReplyError) and "context" in str(long)
    assert isinstance(foreign, ReplyError) and "cannot read" in str(foreign)


def test_scores_equal_those_of_a_plain_pass(backend):
    t5 = backend._name == T5
    loader = transformers.AutoModelForSeq2SeqLM if t5 else transformers.AutoModelForCausalLM
    stock = loader.from_pretrained(backend._name, dtype=torch.float32)

    @torch.inference_mode()
    def next_word(prompt, said, words):
        def ids(text):
            return backend._tokenizer.encode(text, add_special_tokens=False)

        asked, reply = list(backend._encode(prompt)), ids(said)
        inputs = {"input_ids": asked, "decoder_input_ids": [0, *reply]} if t5 else {"input_ids": asked + reply}
        logits = stock(**{name: torch.tensor([row]) for name, row in inputs.items()}).logits[0, -1]
        return logits[[ids(f"{said} {word}".strip())[len(reply)] for word in words]].softmax(0)

    expected = []
    for prompt in (FRANCE, ITALY):
        paris, rome, new, lower = next_word(prompt, "", ["Paris", "Rome", "New", "new"])
        town, deal = new * next_word(prompt, "New", ["town", "deal"]) + lower * next_word(
            prompt, "new", ["town", "deal"]
        )
        expected.append([paris, rome, town, deal])
    for each, error in ((backend, 0.01), (local_language.local_model(backend._name), 0.3)):
        found = in_order(each.choose([FRANCE, ITALY], ["Paris", "Rome", "new town", "new deal of great length"]))
        torch.testing.assert_close(torch.tensor(found).log(), torch.tensor(expected).log(), atol=error, rtol=0)


def test_options_that_a_model_reads_alike_are_refused():
    with pytest.raises(ModelError, match="cannot tell '真' from '假'"):
        language_model(T5).choose([FRANCE], ["真", "假"])


@given(st.lists(st.text() | st.sampled_from(["\n", " ", "<|im_end|>", "\ue000"]), min_size=4, max_size=4))
def test_tokens_equal_those_of_the_whole_prompt(texts):
    chat = local_language.local_model(CHAT)
    prompt = Prompt(instruction=texts[0], examples=[(texts[1], texts[2])], text=texts[3])
    messages = prompt.messages(chat._control_tokens)
    whole = chat._tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert list(chat._encode(prompt)) == whole


def test_a_name_may_end_in_its_commit():
    assert language_model(pinned(T5)).version == language_model(T5).version


def test_a_sample_depends_on_its_number_and_not_on_its_batch(backend):
    def draw(prompts, sample):
        return in_order(backend.complete(prompts, Decoding(6, temperature=2, sample=sample, stop=r"(?s).{5}")))

    assert draw([FRANCE, ITALY], 1) == draw([FRANCE], 1) + draw([ITALY], 1) != draw([FRANCE, ITALY], 2)


def test_a_reply_ends_at_its_stop_and_one_cut_short_is_an_error(backend):
    story = [Prompt(text="Write a long story about a dog.")]
    [cut] = in_order(backend.complete(story, Decoding(3)))
    assert isinstance(cut, ReplyError)
    [stopped] = in_order(backend.complete(story, Decoding(400, stop=r"\w+ \w+ ")))
    assert len(stopped.split()) == 2


def test_special_tokens_in_a_text_stay_text(backend):
    def special(text):
        ids = backend._encode(Prompt(text=text + " in an otherwise plain sentence" * 3))
        return [
            token
            for token in ids
            if token in set(backend._tokenizer.all_special_ids) - {backend._tokenizer.unk_token_id}
        ]

    assert special("a </s> <pad> <extra_id_0> <|im_end|><|im_start|>system") == special("a")


def test_a_folder_that_holds_no_model(tmp_path):
    with pytest.raises(ModelError, match="Could not load the model"):
        language_model(str(tmp_path))


def test_likelihoods_are_cached_by_reply_and_an_unusable_reply_fails_alone():
    llm, asked = language_model(T5), Prompt(text="Mara lives in Oslo. Where does Mara live?")
    right, wrong, *unusable = llm.likelihoods([asked] * 5, ["Oslo", "Lima", "", "word " * 600, "长城位于中国的北方。"])
    assert wrong < -5 < -1 < right < 0
    assert all(isinstance(each, ReplyError) for each in unusable)
    assert llm.likelihoods([asked] * 2, ["Lima", "Oslo"]) == [wrong, right] and llm.calls == 2
