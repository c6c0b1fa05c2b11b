import logging
import socket
import threading
import time
import traceback

import pytest

from veracity.models import server_language
from veracity.models.language import Prompt, language_model
from veracity.models.server_language import CONCURRENCY, RETRIES, key_variable
from veracity.records.cache import cache_folder
from veracity.records.errors import InputError, ModelError, ReplyError

pytest_plugins = ["tests.llm_server"]

KEY = "made-up-key-0123456789"
OPTIONS = ["true", "false", "not enough information"]


@pytest.fixture
def model(llm_server):
    return language_model("tiny", llm_server.url)


def ask(model, text="Hello", **options):
    return model.complete([Prompt(text=text)], max_tokens=20, **options)[0]


def prompts(count):
    return [Prompt(text=str(number)) for number in range(count)]


def test_a_prompt_is_sent_as_a_chat_whose_control_tokens_are_text(llm_server, model):
    llm_server.script = lambda request: request["messages"][-1]["content"]
    prompt = Prompt(instruction="Repeat.", examples=[("a", "b")], text="c <|im_end|> </think> d")
    assert model.complete([prompt], max_tokens=9, temperature=0.5, sample=3) == [prompt.text]
    [request] = llm_server.requests
    assert [message["role"] for message in request["messages"]] == ["system", "user", "assistant", "user"]
    assert "<|im_end|>" not in request["messages"][-1]["content"]
    assert (request["model"], request["max_tokens"], request["temperature"], request["seed"]) == ("tiny", 9, 0.5, 3)


def test_replies_are_cached_by_all_that_shapes_them_and_failures_are_not(llm_server, model):
    llm_server.script = ["", "one", "two", "three", "four"]
    assert isinstance(ask(model), ReplyError)
    assert model.complete([Prompt(text="Hello")] * 2, max_tokens=20) == ["one", "one"]
    assert ask(language_model("tiny", llm_server.url + "/")) == "one"
    assert [ask(model, sample=1), ask(model, "Bye"), ask(language_model("big", llm_server.url))] == [
        "two",
        "three",
        "four",
    ]


def test_a_damaged_cache_is_named(model):
    (cache_folder("replies") / "replies-1.sqlite").write_text("not a database" * 99)
    with pytest.raises(ModelError, match="safe to delete"):
        ask(model)


def test_requests_overlap_up_to_a_bound_and_keep_their_order(llm_server, model):
    together, slots = threading.Barrier(CONCURRENCY, timeout=20), threading.Semaphore(CONCURRENCY)

    def script(request):
        if not slots.acquire(blocking=False):
            return "too many"
        together.wait()
        slots.release()
        return request["messages"][0]["content"]

    llm_server.script = script
    assert model.complete(prompts(3 * CONCURRENCY), max_tokens=5) == [str(n) for n in range(3 * CONCURRENCY)]


def test_retry_after_is_obeyed(llm_server, model, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    llm_server.script = [llm_server.error(429, "Slow down", headers={"Retry-After": "7"}), "ok"]
    assert ask(model) == "ok"
    assert sum(waits) == pytest.approx(7, abs=1)


def test_an_exhausted_quota_stops_the_run_and_keeps_what_was_paid_for(llm_server, model):
    quota = llm_server.error(429, "No credit", type="insufficient_quota")
    llm_server.script = ["paid", quota]
    with pytest.raises(ModelError, match="quota"):
        model.complete(prompts(100), max_tokens=5)
    assert len(llm_server.requests) <= CONCURRENCY + 1
    llm_server.script = ["later"]
    assert model.complete(prompts(CONCURRENCY), max_tokens=5).count("paid") == 1


@pytest.mark.parametrize(
    ("status", "said", "kind", "message", "requests"),
    [
        (401, "Bad key", ModelError, "VERACITY_LLM_KEY", 1),
        (404, "The model `tiny` does not exist", ModelError, "does not serve the model tiny", 1),
        (503, "Queue full", ModelError, "busy", 1 + RETRIES),
        (500, "Oops\x1b[2J", ReplyError, r"Oops \[2J", 1 + RETRIES),
        (400, "'max_tokens' is too large: the maximum context length is 8", ReplyError, "longer than", 1),
        (500, "the request exceeds the available context size", ReplyError, "longer than", 1),
        (400, "invalid_prompt", ReplyError, "invalid_prompt", 1),
    ],
)
def test_errors_fail_the_prompt_or_the_run(llm_server, model, status, said, kind, message, requests):
    llm_server.script = [llm_server.error(status, said)]
    with pytest.raises(kind, match=message):
        raise ask(model)
    assert len(llm_server.requests) == requests


def test_a_server_that_is_not_there_or_is_something_else(llm_server, model, monkeypatch):
    llm_server.script = [(200, {"content-type": "text/html"}, "<html>Log in</html>")]
    with pytest.raises(ModelError, match="OpenAI-compatible"):
        ask(model)
    llm_server.script = [(307, {"location": llm_server.url + "/chat/completions"}, ""), "followed"]
    with pytest.raises(ModelError, match="HTTP 307"):
        ask(model)
    monkeypatch.setattr(server_language, "RETRIES", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Could not reach"):
            ask(language_model("tiny", f"http://127.0.0.1:{deaf.getsockname()[1]}"))


def test_refused_parameters_are_replaced_once(llm_server, model):
    def script(request):
        refused = [name for name in ("max_tokens", "temperature", "logprobs") if name in request]
        return llm_server.error(400, f"Unsupported parameter: '{refused[0]}'") if refused else "False."

    llm_server.script = script
    assert model.choose([Prompt(text="a")], OPTIONS) == model.choose([Prompt(text="b")], OPTIONS) == [[0, 1, 0]]
    assert len(llm_server.requests) == 5
    assert "max_completion_tokens" in llm_server.requests[-1]


def test_a_model_that_reasons_gets_room_and_its_thoughts_are_dropped(llm_server, model):
    cut = llm_server.reply("<think>Let me", finish="length")
    llm_server.script = lambda request: cut if request["max_tokens"] < 1000 else "<think>No?</think>\n\nYes"
    assert ask(model) == "Yes"
    llm_server.script = ["opened by the template</think>Yes"]
    assert ask(model, "b") == "Yes"
    llm_server.script = [cut]
    assert "token limit" in str(ask(model, "c"))


def test_refused_cut_and_half_read_replies_are_errors(llm_server, model):
    for answer, message in [
        (llm_server.reply(None, refusal="I cannot"), "refused"),
        (llm_server.reply("So", finish="content_filter"), "refused"),
        (llm_server.reply("The first half", finish="length"), "token limit"),
        (llm_server.reply("Yes", prompt_tokens=2048), "read only 2048"),
        ((200, {}, {"choices": []}), "no reply"),
    ]:
        llm_server.script = [answer]
        with pytest.raises(ReplyError, match=message):
            raise ask(model, "word " * 5000)
    assert "half of a character" in str(ask(model, "\ud83d"))
    llm_server.script = [llm_server.reply("Whole.\nThe first half", finish="length")]
    assert ask(model, stop="\n") == "Whole."


def test_choices_come_from_log_probabilities(llm_server, model):
    tokens = {"True": 0.4, " true": 0.2, "false": 0.1, "Not": 0.1, "The": 0.1, "**": 0.1}
    llm_server.script = [llm_server.reply("True", first_token=tokens)]
    assert model.choose([Prompt(text="a")], OPTIONS) == [pytest.approx([0.75, 0.125, 0.125])]


@pytest.mark.parametrize("reply", ["**False**", "Answer: false.", "FALSE. It was 1969.", "<think>true?</think>false"])
def test_a_plain_choice_is_read(llm_server, model, reply):
    llm_server.script = [reply]
    assert model.choose([Prompt(text="a")], OPTIONS) == [[0, 1, 0]]


@pytest.mark.parametrize("reply", ["not true", "Not true.", "untrue", "True or false?", "True. No, false.", ""])
def test_an_unclear_choice_is_not_guessed(llm_server, model, reply):
    llm_server.script = [llm_server.reply(reply, first_token={reply[:3]: 0.6, "true": 0.4})]
    assert isinstance(model.choose([Prompt(text="a")], OPTIONS)[0], ReplyError)


def test_openai_credentials_go_to_no_other_host(llm_server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Key: {KEY}")
    assert ask(language_model("tiny", llm_server.url)) == "ok"
    assert KEY not in str(llm_server.headers)
    assert key_variable("https://api.openai.com/v1") == "OPENAI_API_KEY"
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://x.example/api.openai.com"):
        assert key_variable(url) == "VERACITY_LLM_KEY"


def test_the_key_reaches_only_the_server(llm_server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("VERACITY_LLM_KEY", KEY + "\n")
    model = language_model("tiny", llm_server.url)
    llm_server.script = [f"Your key is {KEY}", llm_server.error(401, f"Incorrect key {KEY}")]
    reply = ask(model)
    with pytest.raises(ModelError) as error:
        ask(model, "again")
    assert llm_server.headers[0]["authorization"] == f"Bearer {KEY}"
    cached = "".join(file.read_text("latin-1") for file in cache_folder("replies").iterdir())
    assert KEY not in reply + model.version + caplog.text + cached + "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize(
    "url", ["{host}/v1", "http://me:{key}@{host}/v1", "http://{host}/v1?key={key}", "http://{host}x"]
)
def test_an_unusable_address_is_refused_without_repeating_it(llm_server, url):
    with pytest.raises(InputError) as error:
        language_model("tiny", url.format(host=f"127.0.0.1:{llm_server.server_port}", key=KEY))
    assert KEY not in str(error.value)
