import datetime
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from veracity.records.cache import cache_folder
from veracity.records.errors import InputError, SourceError
from veracity.remote import expiring, polite
from veracity.remote.wikipedia import LIFETIME, WikipediaClient

pytest_plugins = ["tests.wikipedia_server"]

LAG = {"error": {"code": "maxlag", "info": "Waiting for a replica."}}


@pytest.fixture(autouse=True)
def waits(wikipedia, monkeypatch):
    """The seconds of each sleep, on a clock that moves only by sleeping."""
    wikipedia.pages["Tarn Bridge"] = "Tarn Bridge opened in 1931."
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept), time=time.time)
    monkeypatch.setattr(polite, "time", clock)
    return slept


def test_a_page_has_its_link_and_the_request_names_the_operator(wikipedia):
    page = WikipediaClient("de").page("Tarn Bridge")
    assert (page.text, page.url) == ("Tarn Bridge opened in 1931.", "https://de.wikipedia.org/wiki/Tarn_Bridge")
    assert "(operator@example.org)" in wikipedia.requests[0]["agent"]
    assert wikipedia.requests[0]["maxlag"] == "5"
    assert WikipediaClient("de").page("Deleted") is None


def test_continuations_are_followed(wikipedia):
    wikipedia.pages |= {f"Bridge {number}": "A bridge." for number in range(5)}
    wikipedia.hits_per_reply, wikipedia.defer_extracts = 2, True
    client = WikipediaClient("en")
    assert len(set(client.titles("bridge", 5))) == 5
    assert client.page("Tarn Bridge").text == "Tarn Bridge opened in 1931."
    assert wikipedia.requests[-1]["continue"] == "||info"


def test_a_cached_page_keeps_its_retrieval_time_until_it_expires(wikipedia, monkeypatch):
    first = WikipediaClient("en").page("Tarn Bridge")
    wikipedia.pages["Tarn Bridge"] = "Tarn Bridge closed."
    monkeypatch.setattr(expiring, "time", SimpleNamespace(time=lambda: time.time() + 3600))
    client = WikipediaClient("en")
    assert client.page("Tarn Bridge") == first
    assert WikipediaClient("fr").page("Tarn Bridge").text == "Tarn Bridge closed."
    later = LIFETIME + datetime.timedelta(minutes=1)
    monkeypatch.setattr(expiring, "time", SimpleNamespace(time=lambda: time.time() + later.total_seconds()))
    again = client.page("Tarn Bridge")
    assert again.text == "Tarn Bridge closed."
    assert again.retrieved_at >= first.retrieved_at + later


def test_a_damaged_cache_entry_is_fetched_again():
    WikipediaClient("en").page("Tarn Bridge")
    (entry,) = cache_folder("wikipedia").iterdir()
    entry.write_bytes(entry.read_bytes()[:20])
    assert WikipediaClient("en").page("Tarn Bridge").text == "Tarn Bridge opened in 1931."


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        ((200, {"Retry-After": "1"}, LAG), 5),
        ((200, {"Retry-After": "9"}, LAG), 9),
        ((429, {"Retry-After": "30"}, ""), 30),
        ((503, {"Retry-After": "soon"}, ""), 1),
        ((None, {}, ""), 1),
    ],
)
def test_it_waits_and_tries_again(wikipedia, waits, reply, wait):
    wikipedia.scripted = [reply]
    assert WikipediaClient("en").titles("tarn", 1) == ["Tarn Bridge"]
    assert waits == [wait]


def test_retry_after_may_be_a_date(wikipedia, waits):
    wikipedia.scripted = [(429, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}, "")]
    WikipediaClient("en").titles("tarn", 1)
    assert 50 < waits[0] <= 100


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(500, {}, "")] * polite.ATTEMPTS, "HTTP 500"),
        ([(200, {}, LAG)] * polite.ATTEMPTS, "too busy"),
        ([(None, {}, "")] * polite.ATTEMPTS, "could not be reached"),
        ([(429, {"Retry-After": "3600"}, "")], "3600 s"),
        ([(403, {}, "")], "HTTP 403"),
        ([(200, {}, "<html>Sign in</html>")], "JSON"),
        ([(200, {}, [])], "not MediaWiki's"),
        ([(200, {}, {"batchcomplete": ""})], "not MediaWiki's"),
        ([(200, {}, {"error": {"code": "search-error", "info": "No."}})], "search-error"),
    ],
)
def test_a_failure_is_reported_and_not_cached(wikipedia, replies, cause):
    wikipedia.scripted = list(replies)
    client = WikipediaClient("en")
    with pytest.raises(SourceError, match=cause):
        client.titles("tarn", 1)
    assert len(wikipedia.requests) == len(replies)
    assert client.titles("tarn", 1) == ["Tarn Bridge"]


def test_without_a_contact_it_keeps_to_ten_requests_a_minute(waits, monkeypatch, caplog):
    monkeypatch.delenv("VERACITY_CONTACT")
    client = WikipediaClient("en")
    for number in range(11):
        client.titles(f"word{number}", 1)
    assert waits == [60]
    assert "VERACITY_CONTACT" in caplog.text


@pytest.mark.parametrize("language", ["", "german", "en/x", "en\n"])
def test_a_language_must_be_a_code(language):
    with pytest.raises(InputError, match="language code"):
        WikipediaClient(language)
