"""Which labels mean risk."""

from collections.abc import Sequence

from veracity.formats.labels import label_key
from veracity.records.errors import InputError

_RISKY = """fake, false, mostly false, barely true, pants fire, pants on fire, fake news, misinfo, misinformation,
    disinfo, disinformation, hoax, rumour, rumor, rumours, rumors, unverified, unreliable, misleading, satire, imposter,
    impostor, manipulated, false connection, misleading content, imposter content, manipulated content, fabricated,
    fabrication, false attribution, incorrect quantities, misrepresentation, propaganda, conspiracy, clickbait, spam,
    scam, bot, machine, harmful, toxic, abusive, falso, falsa, faux, falsch, sahte, yalan, yanlış, 假, 虚假, 谣言"""
_HARMLESS = """true, mostly true, verified, credible, trustworthy, factual, truthful, honest, authentic, allowed,
    real, genuine, legit, legitimate, reliable, correct, accurate, ok, fine, safe, clean, benign, normal,
    ham, human, real news, non misinfo, not misinfo, non misinformation, non rumour, non rumor, non rumours, not fake,
    verdadero, vrai, wahr, gerçek, doğru, 真, 真实, 非谣言"""
_NEITHER = "other, none, neutral, uncertain, unsure, unclear, unknown, unrelated, irrelevant, skip, half true"
# Under these names, or with no column at all, "false" is a verdict and not the answer to a question.
_VERDICTS = ", label, labels, class, verdict, rating, veracity, truth, gold, claim label, fact check"
_KNOWN_RISKY, _KNOWN_HARMLESS, _KNOWN_NEITHER, _VERDICT_COLUMNS = (
    {label_key(name) for name in names.split(",")} for names in (_RISKY, _HARMLESS, _NEITHER, _VERDICTS)
)


def known_flags(labels: Sequence[str], column: str = "") -> tuple[str, ...]:
    """Empty where the names do not tell. Data sets disagree on whether 1 is fake or real, unless the column says."""
    keys = {label: label_key(label) for label in labels}
    if (answers := set(keys.values())) in ({"0", "1"}, {"false", "true"}, {"no", "yes"}):
        asked = label_key(column).removeprefix("is").removesuffix("?")
        no, yes = sorted(labels, key=keys.__getitem__)
        if asked in _KNOWN_RISKY:
            return (yes,)
        return (no,) if asked in _KNOWN_HARMLESS or ("false" in answers and asked in _VERDICT_COLUMNS) else ()
    if answers & _KNOWN_HARMLESS:  # then the unknown names are kinds of trouble
        return tuple(label for label in labels if keys[label] not in _KNOWN_HARMLESS | _KNOWN_NEITHER)
    return () if answers <= _KNOWN_RISKY else tuple(label for label in labels if keys[label] in _KNOWN_RISKY)


def named_flags(labels: Sequence[str], names: str | Sequence[str]) -> tuple[str, ...]:
    """Each name is a label, or several with commas between."""
    by_key, chosen = {label_key(label): label for label in labels}, set()
    for name in [names] if isinstance(names, str) else names:
        for part in [name] if label_key(name) in by_key else name.split(","):
            if label_key(part) not in by_key:
                raise InputError(f"Cannot flag {part.strip()!r}: the labels are {', '.join(labels)}.")
            chosen.add(by_key[label_key(part)])
    if len(chosen) == len(labels):
        raise InputError("--flag names every label, so every post would have a risk of 1. Leave the harmless ones out.")
    return tuple(label for label in labels if label in chosen)
