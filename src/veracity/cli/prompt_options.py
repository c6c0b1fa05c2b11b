"""The options that choose a language model and a prompting strategy, for every command that takes them."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from veracity.detect.prompting.choices import INSTRUCTIONS, LANGUAGES, SELECTIONS, VIEWS, WORDINGS, Prompting
from veracity.records.errors import InputError

LABELS = typer.Option(
    metavar="A,B", help="The labels: names, a ready set (news, rumour, twitter15, reddit), or a table of definitions."
)
EXAMPLES = typer.Option(metavar="FILE", help="Labelled posts, from which --shots are taken.")
DRY_RUN = typer.Option("--dry-run", help="Show a prompt, and count the calls and tokens. No post is sent.")


def _one_of(values: tuple[str, ...], about: str, field: str) -> Any:
    default = getattr(Prompting(""), field)
    return typer.Option(metavar="NAME", help=f"{about}: {', '.join(values)}.  [default: {default}]")


def _options(
    llm: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="A language model: Hugging Face's name, a folder, or its name on a server."),
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The OpenAI-compatible server that has it.")
    ] = None,
    instruction: Annotated[str | None, _one_of(INSTRUCTIONS, "How to ask", "instruction")] = None,
    wording: Annotated[
        int | None, typer.Option(metavar="N", help=f"Which opening, from 1 to {WORDINGS}. Training compares them.")
    ] = None,
    language: Annotated[str | None, _one_of(LANGUAGES, "Of the prompt", "language")] = None,
    shots: Annotated[int | None, typer.Option(metavar="N", help="Examples for each label.  [default: 0]")] = None,
    selection: Annotated[str | None, _one_of(SELECTIONS, "Which examples", "selection")] = None,
    view: Annotated[str | None, _one_of(VIEWS, "How to show a thread", "view")] = None,
    refine: Annotated[
        bool, typer.Option("--refine", help="First drop the replies that do not bear on the truth.")
    ] = False,
    refine_llm: Annotated[str | None, typer.Option(metavar="MODEL", help="Another model to do that.")] = None,
    refine_llm_url: Annotated[str | None, typer.Option(metavar="URL", help="Its server.")] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Ask once, with the labels as listed, and correct no bias.")
    ] = False,
    context: Annotated[
        int | None, typer.Option(metavar="TOKENS", help="Reduce threads to fit prompts of this size.")
    ] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own wording. See `veracity prompts`.")
    ] = None,
) -> None:
    """Only its signature is used."""


def with_prompting(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options in the place of the command's parameter `prompting`, which is None without --llm.

    A command that declares `llm_url` itself is given it, and takes it without --llm too.
    """
    own, added = inspect.signature(command).parameters, inspect.signature(_options).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in added}
        given = {name: value for name, value in given.items() if value is not None and value is not False}
        if "llm_url" in own:
            arguments["llm_url"] = given.get("llm_url") if "llm" in given else given.pop("llm_url", None)
        command(**arguments, prompting=_prompting(given))

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        if name not in added
        for each in (added.values() if name == "prompting" else [parameter])
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _prompting(given: dict[str, Any]) -> Prompting | None:
    if "llm" not in given:
        if given:
            raise InputError(f"--{next(iter(given)).replace('_', '-')} needs --llm, with the name of a language model.")
        return None
    if not given["llm"].strip():
        raise InputError("--llm needs the name of a language model.")
    if "selection" in given and "shots" not in given:
        raise InputError("--selection chooses the examples of --shots. Add their number, as in --shots 3.")
    if "wording" in given and given.get("instruction") == "binary":
        raise InputError("--wording does not apply to --instruction binary, which has one question.")
    if "templates" in given:
        from veracity.detect.prompting.phrases import read_templates

        given["templates"] = read_templates(given["templates"])
    prompting = Prompting(**given)
    prompting.check()
    return prompting
