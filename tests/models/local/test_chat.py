"""Tiny models with random weights, against plain passes of the same weights in the library's own classes."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from veracity.models.local import model, starts
from veracity.models.local_language import local_model
from veracity.models.prompts import Decoding, Prompt
from veracity.records.errors import ModelError, ReplyError

TEMPLATE = "{% for m in messages %}<s>{{ m.role[0] }}:{{ m.content }}</s>{% endfor %}<s>a:"
SIZES = {
    "vocab_size": 258,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
    "pad_token_id": 1,
    "bos_token_id": 0,
    "eos_token_id": 1,
}
LONG_ROPE = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
ARCHITECTURES = {
    "llama": {},
    "qwen2": {},  # biases
    "gpt2": {},  # learnt positions
    "gemma2": {"head_dim": 8, "sliding_window": 80, "final_logit_softcapping": 2.0, "attn_logit_softcapping": 1.0},
    "mistral": {"sliding_window": 80},  # some prompts are longer
    "phi3": {"rope_parameters": LONG_ROPE, "original_max_position_embeddings": 80},
    "bloom": {},  # distances are counted along the sequence
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}
EXAMPLES = [("cats bark", "no"), ("owls fly", "yes")]
PROMPTS = [
    Prompt(instruction="Judge.", examples=examples, text=text)
    for text in ["fish swim", "fish swim fast", "", "the moon is made of cheese, " * 20]
    for examples in (EXAMPLES, EXAMPLES[::-1])
] + [Prompt(instruction="Judge.", examples=EXAMPLES[:1], text="ice is hot"), Prompt(text="alone")]


def build(folder, architecture="llama", dtype=torch.float32, template=TEMPLATE, **settings):
    """The backend, and the stock model with its tokenizer, in which a token is a byte."""
    letters = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({letter: at for at, letter in enumerate(letters)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **SIZES | ARCHITECTURES.get(architecture, {}) | settings)
    stock = transformers.AutoModelForCausalLM.from_config(config).bfloat16()
    stock.save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "generator_type", lambda: dtype)
        backend = local_model.__wrapped__(str(folder))
    stock = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return backend, stock, transformers.AutoTokenizer.from_pretrained(folder)


def whole(prompt, backend, tokenizer):
    return tokenizer.apply_chat_template(prompt.messages(backend._control_tokens), return_dict=False)


def in_order(replies):
    return [reply for _, reply in sorted(replies, key=lambda pair: pair[0])]


@torch.inference_mode()
def plain_scores(prompt, backend, stock, tokenizer):
    """Of yes, no and not, a letter at a time."""

    def next_letter(said, *letters):
        ids = whole(prompt, backend, tokenizer) + tokenizer.convert_tokens_to_ids(list(said))
        logits = stock(torch.tensor([ids], device=stock.device)).logits[0, -1]
        return logits[tokenizer.convert_tokens_to_ids(list(letters))].softmax(0)

    first = next_letter("", "y", "Y", "n", "N")
    no, not_ = first[2] * next_letter("no", "</s>", "t") + first[3] * next_letter("No", "</s>", "t")
    return [float(first[:2].sum()), float(no), float(not_)]


def check_scores(backend, stock, tokenizer, error):
    expected = torch.tensor([plain_scores(prompt, backend, stock, tokenizer) for prompt in PROMPTS])
    for _ in range(2):  # the second time, the starts are remembered
        found = torch.tensor(in_order(backend.choose(PROMPTS, ["yes", "no", "not"])))
        torch.testing.assert_close(found.log(), expected.log(), atol=error, rtol=0)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_scores_and_replies_equal_those_of_the_stock_model(tmp_path, architecture):
    backend, stock, tokenizer = build(tmp_path, architecture)
    check_scores(backend, stock, tokenizer, 1e-3)
    prompts = PROMPTS[:3] + PROMPTS[-2:]
    decoding = Decoding(8, stop=r"(?s)\S.{3}")
    for prompt, reply in zip(prompts, in_order(backend.complete(prompts, decoding)), strict=True):
        ids = whole(prompt, backend, tokenizer)
        written = stock.generate(torch.tensor([ids]), max_new_tokens=8, do_sample=False)[0, len(ids) :].tolist()
        texts = [tokenizer.decode(written[:length], skip_special_tokens=True) for length in range(1, 9)]
        text = next((text for text in texts if decoding.end(text.lstrip())), texts[-1])
        assert str(reply) == str(decoding.finish(text, cut=written[-1] != tokenizer.eos_token_id))


@pytest.mark.parametrize("architecture", ["llama", "qwen2", "gpt2", "gemma2"])
def test_scores_in_bfloat16_are_close(tmp_path, architecture):
    check_scores(*build(tmp_path, architecture, torch.bfloat16), 0.15)


def tokens_read(backend, prompts):
    counts = []
    embeddings = backend._runner.model.get_input_embeddings()
    with embeddings.register_forward_pre_hook(lambda module, inputs: counts.append(inputs[0].numel())):
        list(backend.choose(prompts, ["yes", "no"]))
    return sum(counts)


def test_what_prompts_share_is_read_once(tmp_path):
    backend, *_ = build(tmp_path)
    asked = [Prompt(instruction="Judge. " * 30, examples=EXAMPLES, text=text) for text in ("abc", "def")]
    own = len("abc") + 4  # the end of the turn, and the start of the reply
    assert tokens_read(backend, asked) == backend.size(asked[0]) + own
    assert tokens_read(backend, asked) == 2 * own
    other = Prompt(instruction="Judge. " * 30, examples=EXAMPLES[::-1], text="abc")
    assert tokens_read(backend, [other]) < backend.size(other) - len(other.instruction)


def test_the_start_least_recently_used_is_forgotten(tmp_path, monkeypatch):
    backend, *_ = build(tmp_path)
    a, b, c = ([Prompt(instruction=letter * 100, text="x")] for letter in "abc")
    monkeypatch.setattr(starts, "MOST_BYTES", 250 * 2 * 2 * 16 * 4)  # tokens, layers, keys and values, width, bytes
    assert [tokens_read(backend, each) > 100 for each in (a, b, a, c, a, b)] == [True, True, False, True, False, True]


@pytest.mark.parametrize(
    "template",
    [
        "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:",
        "{{ messages[-1].content | length }}" + TEMPLATE,
    ],
    ids=["no special token", "a start that depends on the text"],
)
def test_unusual_templates(tmp_path, template):
    check_scores(*build(tmp_path, template=template), 1e-3)


def test_a_template_without_a_system_role(tmp_path):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    backend, _, tokenizer = build(tmp_path, template=refusal + TEMPLATE)
    ids = backend._encode(Prompt(instruction="Judge.", text="ice"))
    assert tokenizer.decode(ids) == "<s>u:Judge.\n\nice</s><s>a:"


def test_a_model_without_a_template_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a chat model"):
        build(tmp_path, template=None)


def test_sizes_need_no_weights(tmp_path):
    backend, *_ = build(tmp_path, max_position_embeddings=64)
    (tmp_path / "model.safetensors").unlink()
    assert (backend.context, backend.size(Prompt(text="ice"))) == (64, 10)
    assert list(backend.choose([], ["yes", "no"])) == list(backend.complete([], Decoding(1))) == []
    with pytest.raises(ModelError, match="Could not load"):
        list(backend.choose([Prompt(text="ice")], ["yes", "no"]))


def test_a_prompt_that_cannot_be_read_fails_alone(tmp_path):
    backend, *_ = build(tmp_path, max_position_embeddings=64)
    asked = [Prompt(text="x" * 57), Prompt(text="x" * 58), Prompt(text="\ud800")]
    fits, long, broken = in_order(backend.choose(asked, ["yes", "no"]))
    assert sum(fits) == pytest.approx(1)
    assert isinstance(long, ReplyError) and isinstance(broken, ReplyError)


@pytest.mark.parametrize("architecture", ["llama", "mistral", "bloom"])
def test_likelihoods_equal_those_of_a_plain_pass(tmp_path, architecture):
    backend, stock, tokenizer = build(tmp_path, architecture)
    exchanges = [(prompt, reply) for prompt in PROMPTS for reply in ("y", "not so")]
    for (prompt, reply), found in zip(exchanges, in_order(backend.likelihoods(exchanges)), strict=True):
        asked, said = whole(prompt, backend, tokenizer), tokenizer.encode(reply, add_special_tokens=False)
        with torch.inference_mode():
            loss = stock(torch.tensor([asked + said]), labels=torch.tensor([[-100] * len(asked) + said])).loss
        assert found == pytest.approx(-float(loss) * len(said), abs=1e-3)
