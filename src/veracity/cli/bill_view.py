"""`--dry-run`: a prompt, and what the run would cost."""

from collections.abc import Iterable, Sequence

from veracity.cli.common import printable
from veracity.detect.model import Model, tidied_or_failed
from veracity.detect.prompting.api import prompted_model
from veracity.detect.prompting.billing import Bill
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.detector import Prompted, calls_to_fit
from veracity.detect.threads.window import Window
from veracity.formats.json_lines import print_json
from veracity.measure.folds import FOLDS
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import to_row

_NEEDS_LLM = "--dry-run counts the calls to a language model, but there is none here. Name one with --llm."


def show_bill(model: Model, posts: Iterable[Post], to_fit: Prompting | None, as_json: bool) -> None:
    """`to_fit` is the strategy that a real run would set up, for which `model` stands in."""
    if not isinstance(model.detector, Prompted):
        raise InputError(_NEEDS_LLM)
    ready = (model.window.cut(post) for post in map(tidied_or_failed, posts) if isinstance(post, Post))
    print_bill(model.detector.bill(ready), model.detector, to_fit, as_json)


def print_bill(
    bill: Bill, detector: Prompted, to_fit: Prompting | None, as_json: bool, notes: Sequence[str] = (), orders: int = 0
) -> None:
    """An audit has `notes` and `orders`."""
    setting_up = calls_to_fit(to_fit, len(detector.settings.labels)) if to_fit else 0
    if as_json:
        print_json(to_row(bill) | ({"orders": orders} if orders else {}) | {"most_calls_to_set_up": setting_up})
        return
    estimate = "about " * bool(detector.prompting.llm_url)
    asked = f"Posts: {bill.posts:,}." + f" Orders: {orders}." * bool(orders)
    lines = [
        bill.prompt,
        "",
        *notes,
        f"{asked} Calls: {bill.calls:,}, with {estimate}{bill.tokens:,} tokens of prompts.",
    ]
    if bill.most_calls > bill.calls:
        lines.append(
            f"Where the orders of the labels disagree, more are asked: at most {bill.most_calls:,} calls and "
            f"{bill.most_tokens:,} tokens in all."
        )
    if setting_up:
        lines.append(f"Choosing the wording or the hard examples takes up to {setting_up:,} more calls.")
    if bill.too_long:
        lines.append(f"Posts that may be too long for the model: {bill.too_long:,}.")
    print(printable("\n".join([*lines, "Replies that are already cached will cost nothing."])))


def show_training_bill(
    prompting: Prompting | None, definitions: str | None, labelled: LabelledPosts, window: Window, as_json: bool
) -> None:
    if not prompting:
        raise InputError(_NEEDS_LLM)
    model = prompted_model(prompting.rehearsed(), definitions, labelled, window=window)
    show_bill(model, labelled.posts[::FOLDS][: Prompted.most_tested], prompting, as_json)
