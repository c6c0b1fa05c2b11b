"""An audit of label order as tables of text, the same for a terminal and a page."""

from math import factorial

from veracity.measure.resampling import Estimate
from veracity.studies.order_figures import OrderAudit, OrderScores, Scores
from veracity.studies.tables import UNITS, Table, p_value, percent, signed

PREFERENCE = "Preference by position"


def order_introduction(audit: OrderAudit) -> str:
    posts = f"{audit.posts:,}"
    if audit.drawn_from > audit.posts:
        kind = "stratified" if audit.scores else "random"
        posts += f", a {kind} sample of {audit.drawn_from:,} with seed {audit.seed}"
    every = len(audit.orders) == factorial(len(audit.labels))
    orders = f"all {len(audit.orders)}" if every else f"a balanced sample of {len(audit.orders)}"
    return f"Model: {audit.model}. Posts: {posts}. Orders of the labels: {orders}. {UNITS}"


def order_tables(audit: OrderAudit, each_order: bool = True) -> list[Table]:
    found = [_preference(audit), _steadiness(audit)]
    if scores := audit.scores:
        found = [_heat(scores), *found, _scores(scores), *[_by_order(audit, scores)] * each_order]
    return found


def ranked(scores: OrderScores) -> list[int]:
    """The orders' numbers, best macro-F1 first."""
    return sorted(range(len(scores.by_order)), key=lambda at: -scores.by_order[at].macro_f1.value)


def _heat(scores: OrderScores) -> Table:
    heat = list(scores.accuracy_by_position.values())
    return Table(
        ["Right label", *(f"At {place + 1}" for place in range(len(heat[0]))), "Posts"],
        [
            [label, *(f"{100 * share:.1f}" for share in shares), f"{scores.posts[label]:,}"]
            for label, shares in scores.accuracy_by_position.items()
        ],
        "Accuracy by label and position",
        heat,
    )


def _preference(audit: OrderAudit) -> Table:
    both = audit.choices, audit.probability
    rows = [[str(place + 1), *(percent(of.by_position[place]) for of in both)] for place in range(len(audit.labels))]
    rows.append(["With no bias", *[f"{100 / len(audit.labels):.1f}"] * 2])
    rows.append(["p", *(p_value(of.p) for of in both)])
    return Table(["Position", "Share of choices", "Mean probability"], rows, PREFERENCE)


def _steadiness(audit: OrderAudit) -> Table:
    both = audit.raw, audit.debiased
    rows = [
        ["Orderings compared", *(f"{of.runs:,}" for of in both)],
        ["Posts that flip in any", *(_known(of.flips_in_any) for of in both)],
        ["Posts that flip between two", *(_known(of.flips_between_two) for of in both)],
        *([f"Labelled {label}", *(f"{100 * of.chosen[label]:.1f}" for of in both)] for label in audit.labels),
        ["Failed", *(f"{of.failed:,} of {of.runs * audit.posts:,}" for of in both)],
    ]
    return Table(["Measure", "Raw", "Debiased"], rows, "Labels that flip")


def _scores(scores: OrderScores) -> Table:
    places = ranked(scores)
    rows = [
        _scored("Worst order", scores.by_order[places[-1]]),
        _scored("Mean of the orders", scores.mean),
        _scored("Best order", scores.by_order[places[0]]),
        _scored("Debiased (the default)", scores.debiased),
        ["Debiased minus the mean", signed(scores.gain.macro_f1), signed(scores.gain.accuracy)],
    ]
    return Table(["Detector", "Macro-F1", "Accuracy"], rows, "Scores")


def _by_order(audit: OrderAudit, scores: OrderScores) -> Table:
    rows = [_scored(", ".join(audit.orders[at]), scores.by_order[at]) for at in ranked(scores)]
    return Table(["Order", "Macro-F1", "Accuracy"], rows, "Each order")


def _scored(name: str, scores: Scores) -> list[str]:
    return [name, percent(scores.macro_f1), percent(scores.accuracy)]


def _known(estimate: Estimate | None) -> str:
    """When every post behaves alike, resampling gives an interval of no width, which would claim too much."""
    if estimate is None:
        return "unknown"
    return f"{100 * estimate.value:.1f}" if estimate.low == estimate.high else percent(estimate)
