"""The judge with its real models. None of these cases is among those that calibrate it."""

from datetime import date

import pytest

from veracity.judge.judge import Judge
from veracity.records.passages import Passage

TODAY = date(2026, 1, 1)
FILLER = "The committee discussed parking and the state of the footpaths. "


def judge(statement, *evidence, as_of=TODAY):
    passages = [Passage(each) if isinstance(each, str) else each for each in evidence]
    [judgement] = Judge(as_of).judge([(statement, passages)])
    for quote in judgement.quotes:
        assert any(each.text[quote.start - each.start : quote.end - each.start] == quote.quote for each in passages)
    assert sum(judgement.probabilities.values()) == pytest.approx(1)
    return judgement


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("The town has about 2,000 residents.", "The town has 1,987 residents."),
        ("Between 80 and 90 people attended the concert.", "85 people attended the concert."),
        ("The trail is 5 km long.", "The trail is 3.1 miles long."),
        ("More than 100 homes were flooded.", "The river flooded 250 homes."),
        ("The treaty was signed in 1951.", "The treaty was signed on 18 April 1951."),
        ("The airline cancelled flights.", "Dozens of the airline's flights were called off on Monday."),
        ("The port is open.", "Viral posts claim that the port is closed. That is false. The port is open as usual."),
        ("Facebook has 3 billion users.", "Facebook said it has 3 billion users."),
        ("The council closed the library.", "The council closed the library. That was wrong, and it should apologise."),
        ("The dam has burst.", "A viral post claims that the dam has burst. This is true, the police confirmed."),
        ("Die Schule ist geschlossen.", "Die Schule bleibt wegen des Sturms geschlossen."),
        ("上海是一座大城市。", "上海是中国人口最多的城市之一。"),
        ("The school is closed.", "La escuela está cerrada por la tormenta."),
    ],
)
def test_supported(statement, evidence):
    assert judge(statement, evidence).verdict == "supported"


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("France has 999 million inhabitants.", "France has 67 million inhabitants."),
        ("Turnout was 45%.", "Turnout was 54%."),
        ("3 people died and 12 were injured.", "12 people died and 3 were injured."),
        ("Isaac Newton was born in 1743.", "Isaac Newton was born in 1643."),
        ("Lyon is the capital of France.", "Paris is the capital of France."),
        (
            "The vaccine contains microchips.",
            "Posts on Facebook say the vaccine contains microchips. That is not true.",
        ),
        ("The dam has burst.", "The dam has burst, a caller told the station. This claim is false."),
        ("Lemons cure cancer.", "A video falsely claims that lemons cure cancer."),
        ("The moon landing was staged.", "It is a myth that the moon landing was staged."),
        ("Turnout was between 60 and 70 percent.", "Turnout was 79%."),
        ("Norla earned 3 billion euros.", "Norla hat 3 Billionen Euro verdient."),
        ("Revenue was 95 million euros in 2021.", "Revenue was 80 million euros in 2021 and 95 million euros in 2022."),
        (
            "Lemons cure cancer.",
            "Lemons cure cancer, according to a viral video. Doctors dismissed the claim as nonsense.",
        ),
        ("The dam has burst.", '"The dam has burst," one user wrote. Reporters found the claim to be false.'),
        ("Lemons cure cancer.", "It is widely believed that lemons cure cancer. They don't."),
        ("Lemons cure cancer.", "Three health myths\n\n1. Lemons cure cancer.\n\n2. Cold weather gives you colds."),
        ("El limón cura el cáncer.", "Un mensaje viral afirma que el limón cura el cáncer. Se trata de un bulo."),
        ("柠檬能治愈癌症。", "网上流传柠檬能治愈癌症。专家表示，这种说法没有科学依据。"),
        (
            "The fire killed 14 people.",
            f"The fire killed 14 people. {FILLER * 30}Correction: the toll was four, not 14.",
        ),
        ("法国有9.99亿人口。", "法国有6700万人口。"),
    ],
)
def test_refuted(statement, evidence):
    assert judge(statement, evidence).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("The dam has burst.", []),
        ("The dam has burst.", ["  "]),
        ("The dam has burst.", ["Sourdough needs a starter and a warm kitchen."]),
        ("The dam has burst.", ["Rumours circulating online claim that the dam has burst."]),
        ("The dam was built by prisoners.", ["The dam holds back the largest lake in the region."]),
        ("Charles Darwin was born in Shrewsbury.", ["Isaac Newton was born in Woolsthorpe."]),
        ("Charles Darwin was born in Shrewsbury.", ["Erasmus Darwin was born in Elston."]),
        ("Porto has 230,000 inhabitants.", ["Lisbon has 550,000 inhabitants."]),
        ("Charles Darwin wrote a memoir.", ["Isaac Newton wrote a memoir."]),
        ("Charles Darwin visited Paris.", ["Charles Darwin visited Lima."]),
        ("The mayor of Brevik resigned.", ["The mayor of Halden refused to resign."]),
        ("Inflation was 2% in 2015.", ["Inflation was 9% in 2022."]),
        ("Sugar causes hyperactivity.", ["Sugar is made from cane and beet.", "Hyperactivity is common in children."]),
    ],
)
def test_not_enough_evidence(statement, evidence):
    assert judge(statement, *evidence).verdict == "not_enough_evidence"


def test_sharing_only_a_name_refutes_nothing():
    evidence = (
        "A ticket for the Merrowby ferry now costs 4 euros.",
        "The fire in Merrowby was caused by faulty wiring.",
    )
    assert judge("Crime in Merrowby doubled in 2024.", *evidence).verdict == "not_enough_evidence"
    assert judge("Merrowby lies far inland.", "Merrowby is a harbour town on the coast.").verdict == "refuted"


def test_a_plan_is_not_a_deed():
    assert judge("Norla built a factory in Poland.", "Norla plans to build a factory in Poland.").verdict != "supported"


FOR = Passage("The plant employs 300 people.", document="a")
AGAINST = Passage("The plant employs 900 people.", document="b")


def test_sources_that_disagree_conflict_and_both_are_quoted():
    judgement = judge("The plant employs 300 people.", FOR, AGAINST)
    assert judgement.verdict == "conflicting"
    assert {(quote.document, quote.stance) for quote in judgement.quotes} == {("a", "supports"), ("b", "refutes")}


@pytest.mark.parametrize("others", [[], [AGAINST]])
def test_ten_copies_count_once(others):
    copies = [Passage(FOR.text, document=f"copy {number}") for number in range(10)]
    once, repeated = judge(FOR.text, FOR, *others), judge(FOR.text, *copies, *others)
    assert repeated.probabilities == pytest.approx(once.probabilities, abs=0.01)
    assert repeated.quotes[0].note == "found 10 times, counted once"


def test_light_rewrites_do_not_crowd_out_a_dissenter():
    endings = ["today", "now", "in all", "on site", "in total", "at present", "altogether", "it says"]
    echoes = [Passage(f"The plant by the river employs 300 people, {end}.", site="one.example") for end in endings]
    assert judge("The plant by the river employs 300 people.", *echoes, AGAINST).verdict == "conflicting"


def test_the_last_sentence_of_a_long_document_is_found():
    judgement = judge("The pool will close in June.", FILLER * 400 + "The pool is to close in June.")
    assert (judgement.verdict, judgement.quotes[0].quote) == ("supported", "The pool is to close in June.")


OLD = Passage("The harbour is closed.", document="old", date=date(2020, 1, 1))
NEW = Passage("The harbour is open again.", document="new", date=date(2024, 1, 1))


def test_a_newer_fact_supersedes_an_older_one():
    judgement = judge("The harbour is closed.", OLD, NEW)
    assert judgement.verdict == "refuted"
    assert [quote.note for quote in judgement.quotes] == [None, "superseded by a source of 2024-01-01"]


def test_as_of_leaves_out_what_was_published_later():
    judgement = judge("The harbour is closed.", OLD, NEW, as_of=date(2022, 1, 1))
    assert judgement.verdict == "supported"
    assert "2022-01-01" in judgement.note


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The abbey was founded in 1132.", "The abbey was founded in 1250."),
        ("Spiders have eight legs.", "Spiders have six legs."),
        ("Smoking leads to cancer.", "Smoking does not lead to cancer."),
    ],
)
def test_a_newer_page_does_not_overrule_history_or_a_general_fact(old, new):
    older, newer = Passage(old, document="a", date=date(2001, 1, 1)), Passage(new, document="b", date=date(2024, 1, 1))
    assert judge(old, older, newer).verdict == "conflicting"


def test_many_short_echoes_do_not_hide_a_dissent():
    openings = ["Yes,", "Indeed", "Records show", "Famously,", "History:", "As we know,", "Locals say"]
    echoes = [f"{opening} the abbey opened in 1999." for opening in openings]
    assert (
        judge("The abbey opened in 1999.", *echoes, "The abbey first opened its doors in 2003.").verdict
        == "conflicting"
    )


def test_another_language_gets_the_multilingual_model():
    assert "mDeBERTa" in judge("La escuela está cerrada.", "La escuela está cerrada hoy.").models[0]
    assert "mDeBERTa" not in judge("The school is closed.", "The school is closed today.").models[0]
