import pytest

from veracity.formats.ratings import rating_text, read_rating

READINGS = {
    "true": "True|Mostly True|CORRECT.|This is not false|Verdadero|C'est vrai|5/5|9 out of 10|Verdict: accurate",
    "false": "False|Pants on Fire!|pants-fire|Four Pinocchios|Satire|Not true|This isn't true|Falso|Faux|No es cierto|"
    "The user's claim is mostly false.|False. It is true that it rained.|We looked. This claim is false because it is.|"
    "1 on a scale of 1 to 5|5 on a scale of 5 to 1|False: no evidence",
    "mixed": "Half True|Missing context|Misleading|Partly false|True, but misleading|Not entirely true|Engañoso|"
    "Two Pinocchios|True / False|3/5|True. However, it was years ago.",
    "unknown": "Unproven|No evidence|Not NHS sign|False claims about it abound|True?|1|0|-1 on a scale of 1 to 5|"
    "It is unclear whether this is true|Seen on 1/5|True colours||3 on a scale of 3 to 3",
}


@pytest.mark.parametrize(("truth", "rating"), [(t, each) for t, all_ in READINGS.items() for each in all_.split("|")])
def test_a_rating_is_read(truth, rating):
    assert read_rating(rating) == truth


@pytest.mark.parametrize(
    ("parts", "text", "truth"),
    [
        (("False", "1", "1", "5"), "False", "false"),
        (("", "1", "", "5"), "1 on a scale of 1 to 5", "false"),
        (("", "1", "", ""), "1", "unknown"),
        (("Unproven", "1", "1", "5"), "Unproven", "unknown"),
        (("Epätosi", "0", "0", "4"), "Epätosi (0 on a scale of 0 to 4)", "false"),
        (("True", "1", "", "6"), "True (1 on a scale of 1 to 6)", "unknown"),
    ],
)
def test_a_name_and_a_number_make_one_rating(parts, text, truth):
    assert (rating_text(*parts), read_rating(text)) == (text, truth)
