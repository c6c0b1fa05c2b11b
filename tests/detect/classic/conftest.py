import string

import numpy as np
import pytest
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from veracity.detect.protocol import Lesson
from veracity.records.posts import Post

FILLER = "river town bridge market school harbour garden winter council road".split()
CUES = ["report", "hoax"]
MARKS = ["<s>", "<pad>", "</s>", "<unk>"]


@pytest.fixture
def make_lesson():
    """Posts of filler words that end in the cue of their class."""

    def make(counts=(20, 20), words=5, seed=0, **options):
        random = np.random.default_rng(seed)
        labels = np.repeat(np.arange(len(counts)), counts)
        texts = [" ".join([*random.choice(FILLER, words), CUES[label % 2]]) for label in labels]
        posts = [Post(str(number), text) for number, text in enumerate(texts)]
        return Lesson(posts, labels, len(counts), np.arange(len(posts)), **options)

    return make


@pytest.fixture
def make_encoder(tmp_path):
    """A tiny untrained encoder in a folder, with a head to discard and windows of 32 pieces."""

    def make(kind="roberta"):
        pieces = [*MARKS, *(f"▁{word}" for word in FILLER + CUES), "▁", *string.ascii_letters, *"<>/"]
        tokenizer = Tokenizer(models.Unigram([(piece, 0.0 if piece in MARKS else -5.0) for piece in pieces], 3))
        tokenizer.add_special_tokens(MARKS)
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
        sizes = {"hidden_dim": 32} if kind == "distilbert" else {"intermediate_size": 32}
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(pieces),
            hidden_size=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            max_position_embeddings=34,
            pad_token_id=1,
            num_labels=3,
            **sizes,
        )
        transformers.set_seed(0)
        folder = tmp_path / kind
        transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        return str(folder)

    return make
