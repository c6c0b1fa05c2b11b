"""A Hugging Face language model on this machine: a chat model, or a sequence-to-sequence one such as FLAN-T5."""

from functools import cache

import transformers

from veracity.models.hub import from_pretrained
from veracity.models.local.chat import Chat
from veracity.models.local.model import LocalModel
from veracity.models.local.sequence import SequenceToSequence


@cache
def local_model(name: str) -> LocalModel:
    config = from_pretrained(transformers.AutoConfig, name)
    return (SequenceToSequence if config.is_encoder_decoder else Chat)(name, config)
