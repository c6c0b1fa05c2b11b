"""A model on disk: a folder of JSON and safetensors."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load_file, save_file

from veracity.detect.card import Card, markdown
from veracity.detect.decision import Decision
from veracity.detect.examples import Examples
from veracity.detect.methods import METHODS
from veracity.detect.model import Model
from veracity.measure.blending import Blend
from veracity.records.errors import InputError, VeracityError, cause_of

FORMAT = 1
_MANIFEST = "model.json"


@dataclass(frozen=True, slots=True)
class _Manifest:
    veracity_model: int  # the format
    name: str
    card: Card
    decision: Decision


def check_folder(folder: Path) -> None:
    """Refuses, before any training, a place where a model could not or should not be saved."""
    if folder.exists() and not (folder.is_dir() and (_format(folder) or not any(folder.iterdir()))):
        raise InputError(f"Cannot save the model as {folder}: it exists, and is neither empty nor a model.")
    above = next(place for place in folder.resolve().parents if place.exists())
    if not (above.is_dir() and os.access(above, os.W_OK)):
        raise InputError(f"Cannot save the model as {folder}: {above} is not a folder that can be written to.")


def save_model(model: Model, folder: Path) -> None:
    """An earlier model gives way only once the new one is whole. Other files in its folder stay."""
    check_folder(folder)
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        (new / "detector").mkdir(parents=True)
        old.mkdir()
        model.detector.save(new / "detector")
        arrays = {"probabilities": model.held_out[0], "labels": model.held_out[1]}
        if model.calibration:
            arrays |= {"weights": model.calibration.weights, "biases": model.calibration.biases}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, new / "held-out.safetensors")
        (new / "examples.json").write_bytes(TypeAdapter(Examples).dump_json(model.examples))
        (new / "card.md").write_text(markdown(model.name, model.card, model.decision), "utf-8")
        manifest = _Manifest(FORMAT, model.name, model.card, model.decision)
        (new / _MANIFEST).write_bytes(TypeAdapter(_Manifest).dump_json(manifest, indent=1))
        # The manifest leaves first and arrives last, so that parts of two models never open as one.
        parts = sorted((part.name for part in new.iterdir()), key=_MANIFEST.__eq__)
        for part in reversed(parts):
            if (folder / part).exists():
                (folder / part).rename(old / part)
        for part in parts:
            (new / part).rename(folder / part)


def load_model(folder: str | os.PathLike[str], llm_url: str | None = None) -> Model:
    """Opens a model that `train` saved. One that prompts a server on another machine needs its address again."""
    folder = Path(folder)
    if not (found := _format(folder)):
        cause = f"it has no readable {_MANIFEST}" if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not a model: {cause}. Make one with: veracity train FILE --out {folder}")
    if found > FORMAT:
        raise InputError(f"{folder} was saved by a newer version of veracity. Upgrade to open it.")
    try:
        manifest = TypeAdapter(_Manifest).validate_json((folder / _MANIFEST).read_bytes())
        settings, arrays = manifest.card.settings, load_file(folder / "held-out.safetensors")
        if settings.prompting:
            settings = replace(settings, prompting=settings.prompting.served_at(llm_url))
        elif llm_url:
            raise InputError("--llm-url needs --llm, with the name of a language model.")
        return Model(
            manifest.name,
            manifest.card,
            METHODS[settings.method].detector().load(folder / "detector", settings),
            Blend(arrays["weights"], arrays["biases"]) if "weights" in arrays else None,
            manifest.decision,
            TypeAdapter(Examples).validate_json((folder / "examples.json").read_bytes()),
            (arrays["probabilities"], arrays["labels"]),
            settings.window,
        )
    except VeracityError:
        raise
    except Exception as error:  # JSON, safetensors, pydantic and torch share no base class
        raise InputError(f"The model {folder} is damaged: copy or train it again. ({cause_of(error)})") from error


def _format(folder: Path) -> int:
    try:
        return int(json.loads((folder / _MANIFEST).read_bytes())["veracity_model"])
    except (OSError, ValueError, TypeError, KeyError):
        return 0
