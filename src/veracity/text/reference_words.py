"""The English words by which references are followed."""

import re

AUXILIARY = "is|are|was|were|has|have|had|will|would|can|could|may|might|must|should|does|did"
PAST = r"[a-z]{2,}ed|" + "|".join(
    """became began bought broke brought built came chose cut drew drove fell felt flew fought found gave got grew had
    held hit kept knew led left lost made met paid put ran rose said sank sat saw sent set shot sold spent spoke stood
    struck taught thought told took was went won wrote did""".split()
)
VERB = rf"(?:{AUXILIARY}|{PAST}|[a-z]+s)"
ENDS_NOUN = re.compile(rf"{VERB}|[a-z]+ly|also|now|then|and|or|but|to|by|with|from|as|after|before|since|until|still")
AFTER_DUMMY_IT = "|".join(
    """seems? seemed appears? appeared turn(?:s|ed) takes? took rain(?:s|ed|ing) snow(?:s|ed|ing) remains comes came
    follows happened means (?:un)?clear (?:un)?known (?:un)?likely (?:im)?possible important necessary true time hard
    easy difficult believed thought estimated expected reported said hoped understood worth a an the one this all
    too very about only just no""".split()
)

_MEN = """mr sir lord king prince pope man boy father son brother husband uncle boyfriend spokesman chairman businessman
    gunman policeman fisherman nephew grandson grandfather"""
_WOMEN = """mrs ms miss lady dame queen princess woman girl mother daughter sister wife aunt girlfriend spokeswoman
    chairwoman actress niece granddaughter grandmother widow"""
_EITHER = """dr prof sen gov rep gen lt sgt president minister secretary senator governor mayor chancellor judge justice
    professor doctor officer chief director manager coach captain general leader ceo executive founder owner lawyer
    attorney prosecutor spokesperson official engineer architect author writer journalist reporter singer actor artist
    player driver pilot teacher student scientist researcher suspect victim friend child baby teenager person patient
    witness candidate commissioner councillor ambassador sheriff detective partner colleague striker star worker
    employee aide accuser representative photographer host deputy member resident customer passenger soldier nurse
    neighbour neighbor inspector predecessor successor rival opponent attacker killer thief robber stranger guard boss
    assistant goalkeeper keeper defender referee surgeon priest farmer tenant landlord client cousin toddler"""
PEOPLE = {noun: genders for genders, nouns in (("m", _MEN), ("f", _WOMEN), ("mf", _EITHER)) for noun in nouns.split()}

THINGS = frozenset(
    """academy act agency airline airlines airport army association authority bank bay board bridge bureau canal castle
    cathedral center centre charity church city club college commission committee company congress corp corporation
    council country county court cup dam department district factory festival film firm force foundation fund group
    harbour hospital hotel house inc institute island islands journal lake league library lighthouse ltd ministry
    motors mountain museum network news newspaper office organisation organization park parliament party plant police
    port post prison province railway region republic river road school sea senate service ship society square stadium
    state states station street theatre times tower town tunnel union united university valley village war
    works""".split()
)
SAME_NOUN = dict.fromkeys(("firm", "corp", "corporation", "inc", "ltd", "motors", "works"), "company")
PLACES = frozenset(
    """new north south east west northern southern eastern western san los las saudi hong sri national international
    royal world america africa europe asia australia britain canada china england france germany india iran iraq israel
    italy japan mexico pakistan russia spain syria ukraine""".split()
)
# Alone, these may well be the place or the company.
NOT_ONLY_SURNAMES = frozenset(
    """Washington Jordan Houston Lincoln Austin Dallas Cleveland Wellington London Paris York Ford Disney Dell Boeing
    Ferrari Porsche Honda Tesla Bloomberg Hilton Tata Dyson""".split()
)
PEOPLE_OF = re.compile(r"^(?:Americ|Afric|Europe|Germ|Indi|Russi|Itali|Republic|Austral|Canad)i?an$|^\w+(?:ish|ese)$")
NOT_NAMES = frozenset(
    """january february march april june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday today yesterday according although despite however since many most several no not
    one two three four five nobody nothing everyone everything someone last now here following former later once
    only even without among against yes none others""".split()
)
# A noun that only describes a name next to it, in a sentence whose names are written as runs of \x01.
DESCRIPTION = re.compile(r"\w+ (?=\x01)|(?<=\x01)(?:,| is| was) (?:an?|the)(?: [\w-]+){1,4}")
