import json
import re
from xml.etree import ElementTree

import pytest

from veracity.detect.prompting.choices import Prompting
from veracity.records.errors import InputError, ModelError
from veracity.studies.order import audit_order, plan_audit
from veracity.studies.order_tables import order_introduction
from veracity.studies.reports import save_report

pytest_plugins = ["tests.llm_server"]

LABELS = ["amber", "blue", "cyan"]


def posts(count=12, start=0):
    """The number in a post tells its label."""
    return [
        {"id": f"p{at}", "text": f"item{at} {at * 7919:x}", "label": LABELS[at % 3]}
        for at in range(start, start + count)
    ]


@pytest.fixture
def llm(llm_server):
    def serve(weigh, **strategy):
        """`weigh` takes the labels as listed and the post's number, and gives a weight for each or a reply's text."""

        def script(request):
            listed = list(dict.fromkeys(re.findall("|".join(LABELS), json.dumps(request["messages"]))))
            numbers = re.findall(r"item(\d+)", request["messages"][-1]["content"])
            weights = weigh(listed, int(numbers[-1])) if numbers else [1] * len(listed)
            if isinstance(weights, str):
                return weights
            shares = sorted(zip(listed, weights, strict=True), key=lambda pair: -pair[1])
            return llm_server.reply(shares[0][0], first_token={name: share / sum(weights) for name, share in shares})

        llm_server.script = script
        return Prompting("scripted", llm_server.url, wording=1, **strategy)

    return serve


def fair(listed, number):
    return [3 if label == LABELS[number % 3] else 1 for label in listed]


def first_on_even_posts(listed, number):
    first, *others = fair(listed, number)
    return [first * (1 if number % 2 else 5), *others]


def test_a_known_bias_is_measured_and_debiasing_removes_it(llm, llm_server, tmp_path):
    prompting = llm(first_on_even_posts)
    audit = audit_order(posts(18), prompting)
    assert audit.conclusion[0].startswith(
        "The model favours the first label: it chose the label in that position in 66.7%"
    )
    assert [share.value for share in audit.choices.by_position] == pytest.approx([2 / 3, 1 / 6, 1 / 6])
    assert audit.scores.accuracy_by_position == {label: [1, 0.5, 0.5] for label in LABELS}
    assert audit.raw.flips_in_any.value == pytest.approx(0.5)
    assert audit.raw.flips_between_two.value == pytest.approx(0.5 * 12 / 15)
    assert audit.scores.mean.accuracy.value == pytest.approx(2 / 3)
    assert (audit.scores.debiased.accuracy.value, audit.debiased.flips_in_any.value) == (1, 0)
    assert "above the mean" in audit.conclusion[-1]

    asked = len(llm_server.requests)
    again = audit_order(posts(18), prompting, labels=LABELS[::-1])
    assert (again.calls, len(llm_server.requests), again.scores) == (0, asked, audit.scores)

    save_report(audit, tmp_path / "order.html")
    save_report(audit, tmp_path / "order.svg")
    page = (tmp_path / "order.html").read_text()
    assert page.index("favours the first") < page.index("<table") and page.count("<svg") == 3
    assert page.count("198 / 0.50") == 6
    assert "Preference by position" in "".join(ElementTree.parse(tmp_path / "order.svg").getroot().itertext())


def test_no_bias_is_reported_for_a_model_without_one(llm):
    audit = audit_order(posts(), llm(fair))
    assert audit.conclusion[0] == "No preference for a position stands out from chance on 12 posts."
    assert audit.conclusion[1].startswith("No post's label changes with the order.")
    assert "chance" not in " ".join(audit.conclusion[1:])


def test_a_liking_for_one_label_is_not_taken_for_one_of_position(llm):
    def always_blue(listed, number):
        failing = number < 6 and listed == LABELS  # what is left of that block has blue first or last
        return "I cannot say." if failing else [9 if label == "blue" else 1 for label in listed]

    audit = audit_order(posts(), llm(always_blue))
    assert [share.value for share in audit.choices.by_position] == pytest.approx([1 / 3] * 3)
    assert (audit.raw.failed, audit.raw.flips_in_any.value) == (6, 0)
    assert audit.scores.by_order[0].accuracy.value == pytest.approx(2 / 12)
    assert "Replies that failed: 6 of 72" in " ".join(audit.notes)
    assert "always answers 'blue'" in " ".join(audit.conclusion)
    assert "not shown to be better than chance" in audit.conclusion[-1]


def test_a_bias_too_weak_to_change_a_choice_is_told_apart(llm):
    audit = audit_order(posts(), llm(lambda *asked: [*fair(*asked)[:2], 2 * fair(*asked)[2]]))
    assert "no clear preference for a position, but in its probabilities it favours the last" in audit.conclusion[0]


def test_a_model_that_never_gives_a_label_is_an_error(llm):
    with pytest.raises(ModelError, match=r"Too many replies failed to measure anything: 18 of 18\. For post p0"):
        audit_order(posts(3), llm(lambda *_: "I cannot say."))


def test_posts_need_no_labels(llm, tmp_path):
    unlabelled = [{"text": row["text"]} for row in posts()]
    audit = audit_order(unlabelled, llm(first_on_even_posts), labels=LABELS, sample=9, seed=4)
    assert audit.scores is None
    assert audit.raw.flips_in_any.value > 0
    assert "Posts: 9, a random sample of 12 with seed 4." in order_introduction(audit)
    save_report(audit, tmp_path / "order.html")
    assert "accuracy is not measured" in (tmp_path / "order.html").read_text()
    with pytest.raises(InputError, match="--labels"):
        audit_order(unlabelled, llm(fair))


def test_the_sample_is_stratified_seeded_and_free_of_examples(llm):
    def drawn(**options):
        return [post.id for post in plan_audit(posts(60), llm(fair), sample=9, **options).posts]

    assert sorted(int(name[1:]) % 3 for name in drawn()) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert drawn() == drawn() != drawn(seed=1)
    plan = plan_audit(posts(), llm(fair, shots=2), examples=posts())
    assert len(plan.posts) == 6
    assert (
        sum(row["text"] in plan.bill().prompt for row in posts() if row["id"] not in {of.id for of in plan.posts}) == 6
    )


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        ({"instruction": "binary"}, {}, "no order of labels"),
        ({"raw": True}, {}, "--raw"),
        ({}, {"sample": 0}, "--sample"),
    ],
)
def test_what_cannot_be_audited_is_refused_before_any_call(llm, llm_server, strategy, options, message):
    with pytest.raises(InputError, match=message):
        audit_order(posts(), llm(fair, **strategy), **options)
    assert not llm_server.requests
