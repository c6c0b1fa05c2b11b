import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from veracity.models import hardware
from veracity.models.encoder import ENGLISH_ENCODER, encoder
from veracity.models.entailment import QUICK, Entailment, entailment
from veracity.models.network import Network
from veracity.models.reader import reader
from veracity.models.token_vectors import TokenEncoder
from veracity.records.errors import InputError, ModelError

FILLER = "Rain fell on the hills all through the day. "
PAIRS = [
    ("The bridge was opened in May.", "The bridge is open."),
    ("The museum is closed on Mondays.", "The museum opens every day."),
    ("Bats eat insects.", "Bats live for thirty years."),
    ("The ferry was sold. " + FILLER * 30, "Someone bought the ferry."),  # reaches the logarithmic positions
]


@pytest.fixture
def full_precision(monkeypatch):
    monkeypatch.setenv("VERACITY_PRECISION", "fp32")
    hardware.precision.cache_clear()
    yield
    hardware.precision.cache_clear()


@pytest.fixture(scope="module")
def reference():
    tokenizer = AutoTokenizer.from_pretrained(QUICK)
    model = AutoModelForSequenceClassification.from_pretrained(QUICK, dtype=torch.float32)
    with torch.no_grad():
        chances = torch.cat([model(**tokenizer(*pair, return_tensors="pt")).logits for pair in PAIRS]).softmax(1)
    return chances[:, [0, 2, 1]].numpy()


@pytest.mark.usefixtures("full_precision")
def test_deberta_gives_the_numbers_of_the_transformers_library(reference):
    np.testing.assert_allclose(Entailment(QUICK).read(PAIRS), reference, atol=1e-4)


def test_the_default_precision_keeps_the_answers(reference):
    np.testing.assert_allclose(entailment(QUICK).read(PAIRS), reference, atol=0.1)


def test_a_result_does_not_depend_on_its_batch():
    model = entailment(QUICK)
    np.testing.assert_allclose(model.read(PAIRS), np.vstack([model.read([pair]) for pair in PAIRS]), atol=0.01)


def test_embeddings_match_the_transformers_library():
    text = PAIRS[1][0]
    with torch.no_grad():
        inputs = AutoTokenizer.from_pretrained(ENGLISH_ENCODER)(text, return_tensors="pt")
        expected = AutoModel.from_pretrained(ENGLISH_ENCODER)(**inputs).last_hidden_state[0].mean(0)
    assert encoder().encode([text])[0] @ (expected / expected.norm()).numpy() > 0.995


@pytest.mark.usefixtures("full_precision")
@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "sentence-transformers/all-mpnet-base-v2"])
def test_inner_layers_match_the_transformers_library(name):
    texts = [PAIRS[0][0], PAIRS[0][0].replace("May", "June"), PAIRS[3][0][:900]]
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    with torch.no_grad():
        states = [model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True) for text in texts]
    expected = torch.cat([(each.hidden_states[2][0] + each.hidden_states[4][0]) / 2 for each in states])
    np.testing.assert_allclose(TokenEncoder(name, (2, 4)).read(texts).vectors, expected, atol=1e-3)


def test_the_tail_of_a_long_premise_is_read():
    [chances] = entailment(QUICK).read([(FILLER * 120 + "The ferry sank.", "The ferry sank.")])
    assert chances.argmax() == 0


def test_a_statement_is_never_cut():
    with pytest.raises(InputError, match="too long"):
        entailment(QUICK).read([("Rain fell.", FILLER * 60)])


def test_control_tokens_in_a_text_are_text():
    tokenizer = Network(ENGLISH_ENCODER).tokenizer
    assert tokenizer.encode("a [SEP] b").ids.count(tokenizer.token_to_id("[SEP]")) == 1


def test_the_reader_finds_an_answer_past_its_window():
    context = FILLER * 100 + "Emma was written by Jane Austen."
    [span] = reader().answer([(context, "Who wrote Emma?")])
    assert context[span.start : span.end] == "Jane Austen"


def test_a_broken_model_gives_one_message(tmp_path):
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(ModelError, match="Could not load the model"):
        Network(str(tmp_path))
