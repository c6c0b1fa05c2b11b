"""`veracity train`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from veracity.cli.common import FIRST, FLAG, PRECISION, WITHIN, column_option, named_columns, printable, stage_progress
from veracity.cli.prompt_options import DRY_RUN, with_prompting
from veracity.detect.methods import METHODS
from veracity.detect.prompting.choices import Prompting


@with_prompting
def train(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Labelled posts, threads or summaries, or a file for each label."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to save the model in.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of ids and labels, if the posts have none.")
    ] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = "auto",
    feature: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Learn from this column too. Repeatable.")
    ] = None,
    flag: Annotated[list[str] | None, FLAG] = None,
    precision: Annotated[float | None, PRECISION] = None,
    within: Annotated[str | None, WITHIN] = None,
    first: Annotated[int | None, FIRST] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="PART", help="Leave out the threads' replies, or their structure.")
    ] = None,
    tune_on: Annotated[
        str | None, typer.Option(metavar="posts|events", help="Fit for more of the same, or for unseen events.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time to train for, at most.  [auto's default: 600]")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For finetune and frozen: a Hugging Face name or a folder.")
    ] = None,
    clean: Annotated[
        bool, typer.Option("--clean", help="For logistic, dense and rnn: drop links, mentions, emoji and stop words.")
    ] = False,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="For the networks: passes, at most.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 0,
    prompting: Prompting | None = None,
    definitions: Annotated[
        str | None, typer.Option(metavar="FILE", help="For prompt: a table of labels and what they mean.")
    ] = None,
    dry_run: Annotated[bool, DRY_RUN] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Give the model's card as JSON.")] = False,
    text_column: Annotated[str | None, column_option("the text")] = None,
    label_column: Annotated[str | None, column_option("the label")] = None,
    id_column: Annotated[str | None, column_option("the id")] = None,
    event_column: Annotated[str | None, column_option("the event")] = None,
    time_column: Annotated[str | None, column_option("the date")] = None,
    parent_column: Annotated[str | None, column_option("the id that a row replies to")] = None,
    source_column: Annotated[str | None, column_option("the source of a summary")] = None,
    summary_column: Annotated[str | None, column_option("the summary")] = None,
    error_column: Annotated[str | None, column_option("a summary's kind of error")] = None,
) -> None:
    """Learn from labelled posts, threads or summaries, and measure the model."""
    from veracity import training
    from veracity.cli.detector_view import show_card
    from veracity.formats.json_lines import print_json

    columns = named_columns(
        source=source_column,
        summary=summary_column,
        error=error_column,
        text=text_column,
        label=label_column,
        id=id_column,
        event=event_column,
        time=time_column,
        parent=parent_column,
    )
    if dry_run:
        from veracity.cli.bill_view import show_training_bill
        from veracity.detect.settings import Settings
        from veracity.detect.threads.window import Window
        from veracity.formats.pairs import has_pairs
        from veracity.formats.posts import read_labelled

        settings = Settings(method, prompting=prompting)
        if labels is None and has_pairs(files, columns):
            training.refuse_for_pairs(settings, **{"dry-run": True})
        settings.check()
        posts = read_labelled(files, columns, labels=labels)
        show_training_bill(prompting, definitions, posts, Window.of(within, first), as_json)
        return
    with stage_progress("Reading", log=True) as progress:
        model = training.train(
            files,
            out,
            method=method,
            features=feature or (),
            flag=flag or (),
            precision=precision,
            budget=budget,
            encoder=encoder,
            clean=clean,
            epochs=epochs,
            seed=seed,
            labels=labels,
            within=within,
            first=first,
            ignore=ignore or (),
            tune_on=tune_on,
            llm=prompting,
            definitions=definitions,
            columns=columns,
            progress=progress,
        )
    if as_json:
        print_json({"name": model.name, "card": model.card, "decision": model.decision})
    else:
        show_card(model)
    use = "compare --input FILE" if model.card.settings.pairs else "scan FILE"
    print(printable(f"Saved as {out}. Next: veracity {use} --model {out} --out flagged.xlsx"), file=sys.stderr)
