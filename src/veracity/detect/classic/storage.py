"""A network's weights and the plain values that go with them, in a folder."""

import json
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import nn

from veracity.records.rows import Row

_WEIGHTS, _FACTS = "network.safetensors", "network.json"


def save_network(folder: Path, network: nn.Module, facts: Row) -> None:
    # Copies, because a recurrent layer's weights share one block of memory on a GPU.
    save_file({name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}, folder / _WEIGHTS)
    (folder / _FACTS).write_text(json.dumps(facts))


def load_facts(folder: Path) -> Row:
    return dict(json.loads((folder / _FACTS).read_bytes()))


def load_weights(folder: Path, network: nn.Module) -> None:
    network.load_state_dict(load_file(folder / _WEIGHTS))
