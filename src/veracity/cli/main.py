"""The `veracity` command. Exit 0: done. Exit 1: finished, but some rows failed. Exit 2: could not start."""

import logging
import os
import sys
import warnings
from typing import Annotated

import typer

from veracity.cli.audit import audit
from veracity.cli.check import check
from veracity.cli.common import printable
from veracity.cli.compare import compare
from veracity.cli.eval import evaluate
from veracity.cli.index import index
from veracity.cli.match import match
from veracity.cli.prompts import prompts
from veracity.cli.scan import scan
from veracity.cli.study import study
from veracity.cli.train import train
from veracity.records.errors import VeracityError

# Plain help is as readable as the decorated kind, and prints in a third of the time.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(check)
app.command()(compare)
app.command()(match)
app.command()(index)
app.command()(train)
app.command()(scan)
app.command()(prompts)
app.command("eval")(evaluate)
app.command()(study)
app.add_typer(audit, name="audit")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("veracity"))
        raise typer.Exit


@app.callback()
def _veracity(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Check claims against evidence, and flag posts that resemble those you have labelled."""


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def main() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain())
    logging.getLogger("veracity").addHandler(handler)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # a failed download gets one message, ours
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.warnoptions:  # those of libraries are for developers, who can ask for them with -W
        warnings.simplefilter("ignore")
    try:
        app(prog_name="veracity")
    except (VeracityError, OSError) as error:
        print(f"veracity: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
