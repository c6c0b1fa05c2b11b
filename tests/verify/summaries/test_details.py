import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.verify.summaries.details import RULES, Details

SOURCE = """The harbour council of Velmouth opened its new ferry terminal on Tuesday, March 14.
The terminal cost $48.7 million and took three years to build. It will serve 12,480 passengers a day.
Ticket prices for adults rose to $9 in spring, while the monthly pass for students costs $35.
"The old pier was unsafe for winter crossings," said Mara Quillon, the harbour master.
She added that night ferries would begin sailing to the islands next summer.
Tobias Renk, an economist, warned that fuel costs would strain the town budget.
The Coastal Safety Board (CSB) inspected the ramps &amp;#8212; twice.The council did not approve a second car park.
Divers allegedly removed copper cables from the seabed near the pier. Cranes came from Norway.
The builder hired 140 welders and 60 painters. Freight traffic through the harbour increased sharply last year."""


def found(summary, source=SOURCE):
    return [
        (each.rule, summary[each.start : each.end], each.instead and source[slice(*each.instead)])
        for each in Details(source).mismatches(summary)
    ]


@pytest.mark.parametrize(
    "summary",
    [
        SOURCE,
        "The terminal cost nearly $50 million and took 3 years to build.",
        "It will serve over 12,000 passengers a day.",
        "Here is a summary in 85 words:\n\n1. The terminal opened in March.\n2. It cost $49 million.",
        "Quillon said that night ferries would begin sailing to the islands next summer.",
        "Dr. Renk's warning was about fuel costs.",
        "The ramps were inspected by the CSB, and the cranes were Norwegian.",
        "The pier was called unsafe by Mara Quilon.",
        "The builder hired 60 painters and 140 welders.",
        "The council refused to approve a second car park.",
        'Quillon said that the pier was "unsafe for winter crossings".',
    ],
)
def test_a_faithful_summary_has_no_mismatch(summary):
    assert [each for each in found(summary) if each[0] != "other_word"] == []


@pytest.mark.parametrize(
    ("summary", "rule", "text", "instead"),
    [
        ("The terminal cost $84.7 million to build.", "other_figure", "$84.7 million", "$48.7 million"),
        ("The terminal cost $48.7 billion to build.", "other_figure", "$48.7 billion", "$48.7 million"),
        ("The council opened its ferry terminal on Friday.", "other_figure", "Friday", "Tuesday"),
        ("The council opened its ferry terminal on April 14.", "other_figure", "April 14", "March 14"),
        ("Ticket prices for adults rose to $35, and the pass for students costs $9.", "other_figure", "$35", "$9"),
        ("Some 73% of residents like it.", "new_figure", "73%", None),
        ("A concert by Ilse Varnhagen followed.", "new_name", "Ilse Varnhagen", None),
        ("The harbour council of Dunwick opened a new ferry terminal.", "other_name", "Dunwick", "Velmouth"),
        (
            "Mara Quillon warned that fuel costs would strain the budget.",
            "other_speaker",
            "Mara Quillon",
            "Tobias Renk",
        ),
        ("Renk said night ferries would begin sailing next summer.", "other_speaker", "Renk", "Mara Quillon"),
        ('She called it "a gift to our grandchildren".', "new_quotation", "a gift to our grandchildren", None),
        ("The council approved a second car park.", "reversal", "approved", "not approve"),
        ("It will not serve 12,480 passengers a day.", "reversal", "not serve", "serve"),
        ("Freight traffic through the harbour fell sharply last year.", "reversal", "fell", "increased"),
        ("Divers removed copper cables from the seabed.", "reversal", "removed", "allegedly removed"),
        ("Freight traffic through the tunnel increased sharply last year.", "other_word", "tunnel", "harbour"),
        ("The reckless council opened its so-called terminal.", "slant", "so-called", None),
    ],
)
def test_a_changed_detail_is_marked_tightly(summary, rule, text, instead):
    assert (rule, text, instead) in found(summary)


def strength(summary):
    return max(each.strength for each in Details(SOURCE).mismatches(summary))


def test_a_sum_of_neighbouring_figures_is_a_weak_case():
    assert strength("The builder hired 200 workers.") < 0.5 < strength("The builder hired 310 workers.")


def test_several_loaded_words_are_stronger_than_one():
    assert strength("The reckless council opened it.") < strength("The reckless, arrogant council opened it.")


def test_a_detail_is_found_at_the_end_of_a_long_source():
    filler = " ".join(f"Lighthouse keeper Odo logged {count} gulls that week." for count in range(3000))
    assert found("The terminal cost $84.7 million to build.", f"{filler} {SOURCE}") == [
        ("other_figure", "$84.7 million", "$48.7 million")
    ]


@pytest.mark.parametrize(
    "source",
    [
        "புதிய பாலம் 25 கோடி ரூபாய் செலவில் கட்டப்பட்டது.",
        "ಹೊಸ ಸೇತುವೆಯನ್ನು ೨೫ ಕೋಟಿ ರೂಪಾಯಿ ವೆಚ್ಚದಲ್ಲಿ ನಿರ್ಮಿಸಲಾಗಿದೆ.",
        "కొత్త వంతెనను 25 కోట్ల రూపాయలతో నిర్మించారు.",
        "പുതിയ പാലം 25 കോടി രൂപ ചെലവിൽ നിർമ്മിച്ചു.",
    ],
)
def test_across_languages_only_figures_are_compared(source):
    assert found("Velmouth's disastrous bridge cost Rs 250 million, Quillon said.", source) == []
    assert found("The bridge cost Rs 25 crore.", source) == []
    assert found("The bridge cost Rs 52 crore.", source) == [("new_figure", "Rs 52 crore", None)]
    assert found(source, source) == []


def test_in_another_language_a_figure_is_set_beside_the_sources():
    source = "Die Stadt hat am Hafen eine neue Brücke gebaut. Die Brücke ist 340 Meter lang und hat zwei Spuren."
    summary = "Das Bauwerk, eine Brücke, ist 430 Meter lang und hat zwei Spuren."
    assert found(summary, source) == [("other_figure", "430 Meter", "340 Meter")]


PIECES = [
    *SOURCE.split(),
    "\n\n",
    "(",
    '"',
    "U.S.",
    "२५",
    "桥",
    "²",
    "½",
    "n't",
    "9" * 400,
    "1.2.3",
    "İ",
    "\u0301",
    "ǅ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join) | st.text(max_size=40)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_any_texts_give_spans_inside_them(source, summary):
    for each in Details(source).mismatches(summary):
        assert each.rule in RULES
        assert 0 < each.strength <= 1
        assert 0 <= each.start < each.end <= len(summary)
        for span in filter(None, (each.source_sentence, each.instead)):
            assert 0 <= span[0] < span[1] <= len(source)
