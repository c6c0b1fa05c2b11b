import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veracity.judge.figures import compare_figures, harmonise, other_period

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def relations(statement, evidence):
    return " ".join(figure.relation for figure in compare_figures(statement, evidence))


@pytest.mark.parametrize(
    ("claimed", "found", "relation"),
    [
        ("67 million", "999 million", "differs"),
        ("67 million", "67.4 million", "agrees"),
        ("67.4 million", "67 million", "absent"),
        ("2 million", "2,043,000", "agrees"),
        ("1,987", "1,990", "differs"),
        ("1,990", "1,987", "differs"),
        ("100", "140", "differs"),
        ("about 2,000", "1,987", "agrees"),
        ("about 2,000", "3,100", "differs"),
        ("1,987", "about 2,000", "absent"),
        ("between 80 and 90", "85", "agrees"),
        ("between 80 and 90", "95", "differs"),
        ("85", "between 80 and 90", "absent"),
        ("more than 100", "250", "agrees"),
        ("more than 100", "40", "differs"),
        ("more than 100", "more than 50", "absent"),
        ("fewer than 50", "more than 50", "differs"),
        ("at least 12", "twelve", "agrees"),
        ("5 km", "3.1 miles", "agrees"),
        ("5 km", "5 miles", "differs"),
        ("5 km", "5 kg", "absent"),
        ("100 °C", "212 °F", "agrees"),
        ("$5 million", "€5 million", "absent"),
        ("5%", "5 percentage points", "absent"),
        ("two thirds", "66%", "agrees"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "The survey in Lindau counted {}."])
def test_values(frame, claimed, found, relation):
    assert relations(frame.format(claimed), frame.format(found)) == relation


@pytest.mark.parametrize(
    ("statement", "evidence", "expected"),
    [
        ("France has 67 million people.", "The population of France is 999 million.", "differs"),
        ("France has 67 million people.", "France has 999 million inhabitants.", "differs"),
        ("France has 67 million people.", "Germany has 84 million people.", "absent"),
        ("The tower is 500 metres tall.", "The tower has a height of 330 m.", "differs"),
        ("The bridge is 500 metres long.", "The bridge is 30 metres wide.", "absent"),
        ("3 dead and 12 injured", "12 dead and 3 injured", "differs differs"),
        ("3 dead and 12 injured", "12 were wounded and three killed", "agrees agrees"),
        ("The crash killed 3 and injured 12.", "The crash killed 12 and injured 3.", "differs differs"),
        ("300 people died in 2010.", "400 people died in 2020.", "absent absent"),
        ("In 2010 the city built 500 homes.", "In 2020 the city built 700 homes.", "absent absent"),
        ("Unemployment fell to 4% in 2023.", "The unemployment rate was 6.1 percent in 2023.", "differs agrees"),
        ("The drug cut deaths by 50%.", "The drug cut hospital stays by 20%.", "absent"),
        ("The tower is 330 m tall.", "The tower is 330 m wide.", "absent"),
        ("The Iron Tower is 500 m tall.", "The Iron Tower stands in Graz. It is 330 m tall.", "differs"),
        ("He was between 80 and 90 when he died.", "He died aged 85.", "agrees"),
        ("Quill was mayor from 1990 to 1995.", "Quill was mayor from 1990 to 1998.", "agrees differs"),
        ("The war ended in 1944.", "The war lasted from 1939 to 1945.", "differs"),
        (
            "The crash killed 3 people and injured 12 people.",
            "The crash killed 12 people and injured 3 people.",
            "differs differs",
        ),
        ("The farm has 3 dogs.", "The farm has 3 cats.", "absent"),
        ("The farm has 3 dogs.", "The farm has 5 cats.", "absent"),
        ("In 2010 the population was 5,000.", "In 2020 it was 7,000.", "absent absent"),
        ("In 2010 the population was 5,000.", "In 2020 the population was 7,000.", "absent absent"),
        ("In 2010 the population was 5,000.", "In 2010 the population was 7,000.", "agrees differs"),
        ("In 2010 the population was 7,000.", "The population was 5,000 in 2010 and 7,000 in 2020.", "agrees differs"),
        ("Ada Quill was born in 1950.", "Ada Quill was born on 3 May 1951.", "differs"),
        ("Ada Quill was born in 1950.", "She was born on 3 May 1950.", "agrees"),
        ("Ada Quill was born in 1950.", "Tom Reed was born in 1951.", "absent"),
        ("Ada Quill was born on 3 May 1950.", "Ada Quill was born in 1950.", "absent"),
        ("Ada Quill was born in 1950.", "Ada Quill died in 1990.", "absent"),
        ("Ada Quill died in 1950.", "Ada Quill (3 May 1950 – 1 June 1990) was a poet.", "differs"),
        ("The mill was built in the 19th century.", "The mill was built in 1874.", "agrees"),
        ("The mill was built before 1870.", "The mill was built in 1874.", "differs"),
        ("The mill opened in the 1880s.", "In 1874 the mill opened.", "differs"),
        ("Lindau won the cup in 2010.", "Lindau won the cup in 2014.", "absent"),
        ("Lindau won the cup on 3 May 2010.", "Lindau won the cup on 9 May 2014.", "absent"),
        ("It was added to the register on 3 May 1976.", "It was added to the register on 9 May 1985.", "differs"),
        ("Ada Quill was born in 1950.", "Tom Quill was born in 1951.", "absent"),
        ("Ada Quill was born in 1950.", "Quill was born in Graz in 1951.", "differs"),
        ("The party won 30 seats.", "The party won 27 of the 30 seats.", "differs"),
        ("Reds won 30 seats and Greens won 12 seats.", "Reds won 12 seats and Greens won 30 seats.", "differs differs"),
        ("Reds won 30 seats and Greens won 12 seats.", "Greens won 12 seats and Reds won 30 seats.", "agrees agrees"),
        ("该市人口为500万。", "该市人口为900万。", "differs"),
        ("该市人口为500万。", "该市人口为五百万。", "agrees"),
        ("公司成立于1998年。", "公司成立于2004年3月。", "differs"),
        ("Die Stadt hat 3,5 Millionen Einwohner.", "Die Stadt hat 3.520.000 Einwohner.", "agrees"),
        ("COVID-19 spreads by air.", "COVID-20 spreads by air.", ""),
    ],
)
def test_what_the_figure_is_for(statement, evidence, expected):
    assert relations(statement, evidence) == expected


@pytest.mark.parametrize(
    ("statement", "evidence", "expected"),
    [
        ("Unemployment was 5% in 2010.", "Unemployment was 9% in 2020.", True),
        ("Lindau won the cup in 2010.", "Bregenz won the cup in 2014.", True),
        ("Ada Quill was mayor in 1995.", "Tom Reed was mayor from 2001 to 2005.", True),
        ("Ada Quill was mayor in 2003.", "Tom Reed was mayor from 2001 to 2005.", False),
        ("Ada Quill was mayor in 2003.", "Tom Reed has been mayor since 2001.", False),
        ("Unemployment was 5% in 2010.", "Unemployment was 9% in March 2010.", False),
        ("Unemployment was 5% in 2010.", "Unemployment was 9%.", False),
        ("Unemployment is 5%.", "Unemployment was 9% in 2020.", False),
        ("300 people died in 2010.", "400 people died in 2020.", True),
        ("The beetle was described in 1955.", "The beetle was described in 1855.", False),
        ("The school was founded in 1950.", "The school was founded in 1960.", False),
    ],
)
def test_other_period(statement, evidence, expected):
    assert other_period(statement, evidence) is expected


@pytest.mark.parametrize(
    ("statement", "evidence", "expected"),
    [
        ("The trail is 5 km long.", "The trail is 3.1 miles long.", "The trail is 5 km long."),
        ("About 2,000 people came.", "In all 1,987 people came.", "In all about 2,000 people came."),
        ("The trail is 9 km long.", "The trail is 3.1 miles long.", "The trail is 3.1 miles long."),
        ("She was born in 1950.", "She was born on 3 May 1950 in Graz.", "She was born in 1950 in Graz."),
        ("It opened before 1900.", "It opened in 1874.", "It opened before 1900."),
    ],
)
def test_harmonise(statement, evidence, expected):
    assert harmonise(statement, evidence) == expected


fragments = st.sampled_from(
    """the town has had people km % million about over between and to from in May 1990 2010 3 12 1,987 4.5 born
    ( ) – , . first half $ 人 万 1990s before""".split()
)
texts = st.lists(fragments, max_size=14).map(" ".join)


@seeded
@given(texts)
def test_a_text_never_differs_from_itself(text):
    assert "differs" not in relations(text, text)


@seeded
@given(st.integers(2, 10**7), st.integers(2, 10**7))
def test_a_lower_bound_follows_the_order_of_numbers(bound, count):
    relation = relations(f"It has more than {bound:,} members.", f"It has {count:,} members.")
    assert (relation == "agrees") == (count > bound)
    assert relation == "differs" or count > 0.9 * bound
