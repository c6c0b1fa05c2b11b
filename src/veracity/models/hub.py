"""Finding a model's files: in a folder, in the local cache, or on Hugging Face."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from veracity.records.errors import ModelError, VeracityError, cause_of


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong while loading a model into one message."""
    try:
        yield
    except VeracityError:
        raise
    except Exception as error:  # the hub, the HTTP client, tokenizers and safetensors share no base class
        raise ModelError(
            f"Could not load the model {name}. Check its name and, if it has not been downloaded yet, "
            f"your connection to huggingface.co. ({cause_of(error)})"
        ) from error


def model_file(name: str, file: str) -> Path:
    """A file of the model. One that is cached costs no request. A name may end in @COMMIT."""
    if Path(name).is_dir():
        return Path(name) / file
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with loading(name):
        repository, _, commit = name.partition("@")
        cached = try_to_load_from_cache(repository, file, revision=commit or None)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=commit or None))


def pinned(name: str) -> str:
    """A name that will always mean the weights now in use, for whatever is fitted to them and saved."""
    if Path(name).is_dir():
        return name
    return f"{name.partition('@')[0]}@{model_file(name, 'config.json').parent.name}"


def model_version(name: str) -> str:
    """The model's name with the commit that is in use."""
    return (
        name if Path(name).is_dir() else f"{name.partition('@')[0]}@{model_file(name, 'config.json').parent.name[:12]}"
    )


def downloaded_models(names: Iterable[str]) -> set[str]:
    """The versions of those that are in the local cache. One that was never needed is not fetched for this."""
    from huggingface_hub import try_to_load_from_cache

    return {model_version(name) for name in names if isinstance(try_to_load_from_cache(name, "config.json"), str)}


def from_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, for a class of the transformers library: quiet, and with no request once cached."""
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    source, _, commit = (name, "", "") if Path(name).is_dir() else name.partition("@")
    options |= {"revision": commit} if commit else {}
    with loading(name):
        try:
            return loader.from_pretrained(source, local_files_only=True, trust_remote_code=False, **options)
        except (OSError, ValueError):
            return loader.from_pretrained(source, trust_remote_code=False, **options)
