"""What an audit of label order found, in plain words."""

from collections.abc import Iterator

from veracity.measure.leaks.leak import counted
from veracity.measure.resampling import Estimate
from veracity.studies.order_figures import Behaviour, OrderAudit, OrderScores, Preference
from veracity.studies.tables import percent, signed

_SIGNIFICANT = 0.05
_NEARLY_ALWAYS = 0.9
_SLIGHT = 0.005  # a departure from an equal share that is not worth a sentence
_ROUNDING = 1e-9
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def conclusion(audit: OrderAudit) -> list[str]:
    """Position first, then what it does to the labels, then whether the labels are worth having."""
    found = [_position(audit), *_flips(audit.raw, audit.debiased), *_one_label(audit)]
    return [*found, *_scores(audit.scores)] if audit.scores else found


def _position(audit: OrderAudit) -> str:
    equal = f"where no bias would give {1 / len(audit.labels):.1%}"
    if leaning := _leaning(audit.choices):
        return f"The model {leaning[0]}: it chose the label in that position in {leaning[1]:.1%} of replies, {equal}."
    if leaning := _leaning(audit.probability):
        return (
            f"The model's choices show no clear preference for a position, but in its probabilities it {leaning[0]}: "
            f"{leaning[1]:.1%} on average, {equal}."
        )
    return f"No preference for a position stands out from chance on {counted(audit.posts, 'post')}."


def _leaning(preference: Preference) -> tuple[str, float] | None:
    """The largest departure from an equal share, if it is significant."""
    shares = [share.value for share in preference.by_position]
    above, below = max(shares) - 1 / len(shares), 1 / len(shares) - min(shares)
    if preference.p >= _SIGNIFICANT or max(above, below) < _SLIGHT:
        return None
    verb, share = ("favours", max(shares)) if above + _ROUNDING >= below else ("avoids", min(shares))
    place = shares.index(share)
    if place == len(shares) - 1:
        return f"{verb} the last label", share
    return f"{verb} {f'the {_ORDINALS[place]} label' if place < len(_ORDINALS) else f'label number {place + 1}'}", share


def _flips(raw: Behaviour, debiased: Behaviour) -> Iterator[str]:
    if not raw.flips_in_any or not raw.flips_between_two:
        return
    if raw.flips_in_any.value:
        said = (
            f"Order alone changes the label of {raw.flips_in_any.value:.1%} of posts, "
            f"and of {raw.flips_between_two.value:.1%} between two orders taken at random."
        )
    else:
        said = "No post's label changes with the order."
    if after := debiased.flips_between_two:
        share = f"{after.value:.1%} change" if after.value else "none changes"
        said += f" With the default debiasing, {share} between two internal orderings."
    yield said


def _one_label(audit: OrderAudit) -> Iterator[str]:
    """Unless that is the truth about these posts."""
    right = audit.scores.posts if audit.scores else {}
    for who, of in (("Without debiasing, the model", audit.raw), ("The debiased detector", audit.debiased)):
        label, share = max(of.chosen.items(), key=lambda item: item[1])
        if share >= _NEARLY_ALWAYS and right.get(label, 0) < _NEARLY_ALWAYS * max(1, sum(right.values())):
            often = "always" if share == 1 else f"nearly always ({share:.1%})"
            yield f"{who} {often} answers {label!r}, so its steadiness says little."


def _scores(scores: OrderScores) -> Iterator[str]:
    each, gain = [100 * of.macro_f1.value for of in scores.by_order], scores.gain.macro_f1
    span = f"runs from {min(each):.1f} to {max(each):.1f} over the orders"
    span = f"is {each[0]:.1f} in every order" if min(each) == max(each) else span
    verdict = "above" if _above(gain, 0) else "below" if (gain.high or 0) < -_ROUNDING else "not clearly apart from"
    yield (
        f"Macro-F1 {span}. Debiased, it is {100 * scores.debiased.macro_f1.value:.1f}, "
        f"which is {verdict} the mean of the orders: {signed(gain)}."
    )
    chance = 1 / len(scores.posts)
    if chance < 1 and not _above(scores.debiased.balanced_accuracy, chance):
        who = "The debiased detector" if _above(scores.mean.balanced_accuracy, chance) else "Debiased or not, the model"
        yield (
            f"{who} is not shown to be better than chance on these posts. "
            f"Its balanced accuracy is {percent(scores.debiased.balanced_accuracy)} when debiased, "
            f"and guessing gives {100 * chance:.1f}."
        )


def _above(estimate: Estimate, level: float) -> bool:
    return estimate.low is not None and estimate.low > level + _ROUNDING
