"""`veracity prompts`"""

from typing import Annotated, Literal

import typer


def prompts(language: Annotated[Literal["en", "zh"], typer.Option(help="Of the prompts.")] = "en") -> None:
    """Print the templates of the detector's prompts, to reword for --templates."""
    from veracity.detect.prompting.phrases import Phrases

    print("# Keep the lines that you reword, with their $placeholders, and name the file with --templates.")
    print(Phrases(language).as_toml(), end="")
