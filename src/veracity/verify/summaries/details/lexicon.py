"""The English words that the rules know."""

from veracity.judge.phrases import spellings
from veracity.text.words import stem


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


WEEKDAYS = {day: at for at, day in enumerate("monday tuesday wednesday thursday friday saturday sunday".split())}
CALENDAR = _listed(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
).union(WEEKDAYS)
NUMBER_WORDS = spellings(
    {
        "single once maiden debut sole lone top": 1,
        "both twice pair couple duo double doubled twin twins brace": 2,
        "thrice trio triple tripled": 3,
        "quartet": 4,
        "decade": 10,
        "fortnight": 14,
        "century": 100,
    }
)

# Words of a name that do not say who is meant.
TITLES = _listed(
    """mr mrs ms miss dr prof professor sir dame lord lady president vice prime chief minister ministry secretary
    senator sen rep representative governor gov mayor judge justice general gen lt lieutenant col colonel capt
    captain sgt sergeant officer director chairman chair executive ceo cfo pm cm mp deputy commissioner attorney
    king queen prince princess pope rev reverend saint st jr sr former union state department inc ltd limited corp
    co company group chancellor speaker spokesperson spokesman spokeswoman leader actor actress despite government
    police court tv rs xi am no not"""
)
_SAME = """us usa america american americans united_states | uk britain british united_kingdom england english
    | france french | netherlands dutch holland | spain spanish | greece greek | wales welsh | ireland irish
    | denmark danish | finland finnish | poland polish | switzerland swiss | norway norwegian | thailand thai
    | philippines filipino | germany german | covid coronavirus corona | un united_nations | eu europe european"""
ALIASES = {
    word: group
    for names in _SAME.split("|")
    for group in [[name.replace("_", " ") for name in names.split()]]
    for name in group
    for word in name.split()[-1:]
}

SAYING = _listed(
    """said says stated states told tells announced announces claimed claims argued argues noted notes added adds
    explained explains warned warns reported reports wrote writes tweeted confirmed confirms denied denies asserted
    asserts alleged alleges accused accuses criticised criticized criticises criticizes emphasised emphasized
    emphasises emphasizes highlighted highlights stressed stresses urged urges suggested suggests revealed reveals
    declared declares insisted insists admitted admits acknowledged acknowledges expressed expresses praised praises
    predicted predicts mentioned mentions remarked commented described describes believes advised advises recommended
    recommends clarified assured condemned pointed estimated testified observed questioned lauded voiced cautioned
    proposed promised pledged vowed demanded appealed thanked blamed hailed forecasts projected reiterated maintained
    contended informed disclosed shared"""
)

NEGATIONS = _listed("not no never neither nor none nobody nothing without")
NEGATIVE_SENSE = _stems(
    """deny denial refuse refusal fail failure lack absence absent unable reject decline avoid prevent stop ban bar
    prohibit against yet hardly barely little few free instead rather despite dismiss oppose unlikely miss exclude
    zero remove cease cancel unaffected omit contradict lag struggle unaware previously"""
)
CONDITIONS = _listed("if whether unless until should must")
HEDGES = _listed(
    """may might allegedly alleged reportedly possibly possible probably likely perhaps apparently suspected
    potentially potential purported purportedly supposedly"""
)

_OPPOSED = """
    rise rose risen increase grow grew growth gain jump surge climb raise boost soar higher high expand
    / fall fell fallen decrease decline drop shrink shrank reduce cut plunge slump dip lower low | up / down |
    more / less fewer
    | win won victory beat / lose lost loss | profit / loss | best better improve / worst worse worsen deteriorate
    | approve accept allow grant permit uphold upheld agree / reject deny refuse ban block prohibit dismiss overturn
    | support back endorse praise welcome laud commend defend / oppose criticise criticize condemn slam attack denounce
    | confirm admit / deny | guilty convict / innocent acquit | arrest detain / release free | buy bought / sell sold
    | open start begin began launch / close end shut finish | succeed success successful pass / fail failure
    | strong strengthen / weak weaken | large big biggest largest major / small smallest minor | good / bad poor
    | positive optimistic / negative pessimistic | safe / dangerous | true / false | alive survive / dead die kill
    | early earlier / late later | long longer longest / short shorter shortest | old older oldest / young
    younger youngest
    | first / last | majority most / minority least | import / export | include / exclude | hire / fire | rich / poor
    | north northern / south southern | east eastern / west western | public / private | maximum / minimum
    | man men male boy / woman women female girl | father / mother | son / daughter | husband / wife | brother / sister
    | temporary / permanent | easy / difficult hard | fast quick / slow | cheap / expensive | join / leave quit
    | mandatory compulsory / optional voluntary | above / below | ally friend / enemy rival | happy / sad angry"""


def _opposites() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for pair in _OPPOSED.split("|"):
        one, other = map(_stems, pair.split("/"))
        for own, opposed in (one, other), (other, one):
            found |= {term: found.get(term, frozenset()) | opposed for term in own}
    return found


OPPOSITES = _opposites()

# Praise, blame and insinuation that a plain report has no need of. An adverb counts with its adjective.
LOADED = _listed(
    """valiant heroic heroically visionary unparalleled unmatched unrivalled unrivaled flawless masterful
    masterstroke stellar exemplary glorious triumphant miraculous brilliant magnificent phenomenal groundbreaking
    revolutionary unwavering tireless selfless noble benevolent rightful righteous infallible impeccable impeccably
    superior superiority beacon savior saviour unquestionable unquestionably undeniable undeniably undoubtedly
    indisputable indisputably unequivocal unanimous universally overwhelming resounding astounding astonishing
    staggering monumental baseless unfounded groundless unwarranted unjust unjustified unfair disastrous
    catastrophic dismal abysmal dire shameful shameless disgraceful scandalous outrageous appalling shocking
    alarming egregious blatant brazen flagrant glaring reckless irresponsible irresponsibly incompetent incompetence
    inept ineptitude negligent mismanagement hypocritical hypocrisy arrogant arrogance callous cynical greedy
    selfish corrupt sinister malicious nefarious draconian authoritarian tyrannical oppressive ruthless desperate
    desperation futile feeble pathetic absurd ridiculous foolish naive misguided frivolous trivial superficial
    lackluster lacklustre underwhelming mediocre embarrassing humiliating fiasco debacle farce sham ploy stunt
    gimmick facade guise pretext propaganda agenda ulterior covert secretly conveniently supposed ostensible
    ostensibly purported seemingly merely mere solely utter utterly sheer stubborn dubious questionable suspiciously
    manipulative manipulation manipulating deceptive misleading orchestrated disregard disregarding disregards
    neglecting neglects ignoring overlooking overlooks downplaying downplays downplayed exaggerated exaggerating
    overblown overhyped undermining undermines tarnishing tarnished betrayal biased favoritism favouritism
    insinuating insinuated grudging begrudging reluctantly controversially inexplicably woeful grossly hasty hastily
    needless unnecessary unnecessarily excessive ineffective inefficiency indifference apathy disdain audacious
    cunning lambasted overshadowing overshadowed overshadows singlehandedly"""
)
