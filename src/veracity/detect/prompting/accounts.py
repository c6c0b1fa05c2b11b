"""What a row says of how a language model came to its label."""

from veracity.detect.prompting.asking import Asker, Case
from veracity.detect.prompting.voting import Vote
from veracity.detect.protocol import Account
from veracity.records.errors import ReplyError
from veracity.records.posts import Reason

_AGREEMENT = 0.75  # of the orders, below which a label is unsure


def account(asker: Asker, case: Case | ReplyError, vote: Vote | ReplyError) -> Account | ReplyError:
    if isinstance(vote, ReplyError):
        return vote
    assert isinstance(case, Case)
    code, asked = int(vote.probabilities.argmax()), len(vote.answers)
    label = asker.wording.labels[code].name
    votes = f" in {vote.agreeing} of {asked} orders of the labels" if asked > 1 else ""
    sentences = [f"{asker.prompting.llm} favours {label}{votes}.", *case.notes, "Not checked against evidence."]
    surest = max(vote.answers, key=lambda answer: answer.shares[code])
    reasons = []
    if surest.reasoning:
        led_to = int(surest.shares.argmax())
        weight = round(surest.shares.item(led_to), 2)
        reasons.append(Reason("reasoning", surest.reasoning, asker.wording.labels[led_to].name, weight))
    return Account(" ".join(sentences), reasons, vote.agreeing < _AGREEMENT * asked)
