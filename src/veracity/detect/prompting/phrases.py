"""The templates from which prompts are put together, and the user's own wording of them."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from veracity.formats.files import require_file
from veracity.formats.labels import label_key
from veracity.records.errors import InputError

_FILES = ("posts.toml", "threads.toml")
_OPPOSITES = (("yes", "no"), ("refine_keep", "refine_drop"))
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # those that JSON leaves as they are


class Phrases:
    def __init__(self, language: str, reworded: Mapping[str, str] = {}) -> None:
        built_in = _built_in(language)
        for name, text in reworded.items():
            if name not in built_in:
                raise InputError(f"There is no template {name!r}. `veracity prompts` prints them all.")
            wanted = Template(built_in[name]).get_identifiers()
            template = Template(text) if isinstance(text, str) else None
            if not (template and template.is_valid() and set(template.get_identifiers()) == set(wanted)):
                places = " and ".join(f"${each}" for each in wanted) or "no $placeholder"
                raise InputError(f"The template {name} must be a text with {places}. Write a dollar sign as $$.")
        self.texts = built_in | dict(reworded)
        for pair in _OPPOSITES:
            if len({*(label_key(self(name)) for name in pair), ""}) < 3:
                raise InputError(f"The templates {' and '.join(pair)} must be two different words.")

    def __call__(self, name: str, /, **values: object) -> str:
        """Values are put in once, so a $ in a post is only text."""
        return Template(self.texts[name]).substitute(values)

    def as_toml(self) -> str:
        return "".join(f"{name} = {json.dumps(text, ensure_ascii=False)}\n" for name, text in self.texts.items())


def quoted(text: str) -> str:
    """A user's text as a JSON string on one line, which nothing in it can end."""
    return _LINE_BREAKS.sub(" ", json.dumps(text, ensure_ascii=False))


def read_templates(path: str | os.PathLike[str]) -> dict[str, str]:
    require_file(Path(path))
    try:
        return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not a TOML file in UTF-8, as `veracity prompts` prints it: {error}") from error


@cache
def _built_in(language: str) -> dict[str, str]:
    folder = files("veracity.detect.prompting") / "templates"
    return {
        name: text
        for file in _FILES
        for name, text in tomllib.loads((folder / file).read_text("utf-8"))[language].items()
    }
