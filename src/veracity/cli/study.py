"""`veracity study`: a grid of data sets, models and strategies, from one file to one report."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veracity.cli.common import printable, stage_progress
from veracity.records.errors import InputError
from veracity.records.rows import to_row

if TYPE_CHECKING:
    from veracity.studies.grid.layout import Section
    from veracity.studies.grid.running import Cost

_NO_MARKUP = str.maketrans("[]", "()")  # the progress bar would read a name in brackets as a style
_AT_MOST = "At most: with the calls that compare wordings, find hard examples and settle doubtful posts."


def study(
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE.toml]", help="A study file, or a shipped one's name. None lists them."),
    ] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of the data files.")] = None,
    llm: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Replaces the file's language models. May be repeated.")
    ] = None,
    llm_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The server of --llm, or one that the file may use.")
    ] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Test posts from each data set.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also save the report as a page.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give the results as JSON.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the cells with their calls and tokens.")] = False,
) -> None:
    """Compare models and prompting strategies on labelled posts. An interrupted study resumes."""
    if file is None:
        if data or llm or llm_url or sample is not None or out or dry_run:
            raise InputError("Name a study file. `veracity study` alone lists those that are shipped.")
        _list_shipped(as_json)
        return
    from veracity.studies.grid import api, layout

    if dry_run:
        costs = api.study_costs(file, data=data, llm=llm or (), llm_url=llm_url, sample=sample)
        if as_json:
            print(json.dumps(to_row(costs)))
        else:
            _show([_bill(costs)])
        raise typer.Exit(int(any(cost.problem for cost in costs)))
    with stage_progress("Reading", log=True) as show:

        def progress(stage: str, done: int, total: int | None) -> None:
            show(printable(stage).translate(_NO_MARKUP), done, total)

        found = api.study(file, data=data, llm=llm or (), llm_url=llm_url, sample=sample, out=out, progress=progress)
    if as_json:
        print(json.dumps(found.as_row()))
    else:
        _show(list(layout.sections(found)))
    if out:
        print(f"Wrote {printable(str(out))}.", file=sys.stderr)
    raise typer.Exit(int(not found.complete))


def _list_shipped(as_json: bool) -> None:
    from veracity.studies.grid.finding import shipped
    from veracity.studies.grid.spec import read_spec

    for name, path in shipped().items():
        spec = read_spec(path)
        files = [file for data in spec.data.values() for file in (*data.train, *data.test, *data.file)]
        if as_json:
            print(json.dumps({"name": name, "title": spec.title, "files": files}))
        else:
            print(f"{name}: {spec.title}", *files, sep="\n    ")
    if not as_json:
        print("\nThe files are under --data DIR, with any ending that can be read, such as .csv or .jsonl.gz.")


def _bill(costs: Sequence["Cost"]) -> "Section":
    from veracity.studies.grid.cells import named
    from veracity.studies.grid.layout import Section
    from veracity.studies.tables import Table

    figures = [(cost.calls, cost.most_calls, cost.tokens) for cost in costs]
    rows = [
        [named(cost.place), *(f"{figure:,}" for figure in of), "cannot run" if cost.problem else cost.remark]
        for cost, of in zip(costs, figures, strict=True)
    ]
    rows.append(["Total", *(f"{sum(column):,}" for column in zip(*figures, strict=True)), ""])
    return Section(
        "Dry run",
        ["No model was asked. Cached replies will cost nothing.", _AT_MOST],
        [f"{named(cost.place)}: {cost.problem}" for cost in costs if cost.problem],
        [Table(["Cell", "Calls", "At most", "Tokens", ""], rows)],
    )


def _show(sections: Sequence["Section"]) -> None:
    from rich.console import Console

    from veracity.cli.eval_view import laid_out

    console = Console(markup=False, emoji=False, highlight=False)
    for number, section in enumerate(sections):
        console.print("\n" * bool(number) + printable(section.title), style="bold")
        for text in section.text:
            console.print(printable(text))
        for warning in section.warnings:
            console.print(printable(warning), style="yellow")
        for table in section.tables:
            console.print("\n" + printable(table.title), style="bold")
            console.print(laid_out(table))
