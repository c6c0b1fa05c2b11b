import logging
import signal
import socket
import threading
import time
import traceback

import pytest

from veracity.models import concurrency, server_connection
from veracity.models.concurrency import CONCURRENCY
from veracity.models.language import Prompt, language_model
from veracity.models.server_connection import RETRIES, key_variable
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


def test_replies_are_cached_by_all_that_shapes_them(llm_server, model):
    llm_server.script = [llm_server.error(400, "Oops"), "one", "two", "three", "four"]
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


@pytest.mark.parametrize(("setting", "most"), [("", CONCURRENCY), ("2", 2), ("20", 20)])
def test_requests_overlap_up_to_a_bound_and_keep_their_order(llm_server, monkeypatch, setting, most):
    monkeypatch.setenv("VERACITY_LLM_CONCURRENCY", setting)
    model = language_model("tiny", llm_server.url)
    together, slots = threading.Barrier(most, timeout=20), threading.Semaphore(most)

    def script(request):
        if not slots.acquire(blocking=False):
            return "too many"
        together.wait()
        slots.release()
        return request["messages"][0]["content"]

    llm_server.script = script
    assert model.complete(prompts(3 * most), max_tokens=5) == [str(n) for n in range(3 * most)]


@pytest.mark.parametrize("setting", ["0", "many", "9999"])
def test_an_unusable_concurrency_is_refused(llm_server, monkeypatch, setting):
    monkeypatch.setenv("VERACITY_LLM_CONCURRENCY", setting)
    with pytest.raises(InputError, match="VERACITY_LLM_CONCURRENCY"):
        language_model("tiny", llm_server.url)


def test_ctrl_c_keeps_the_replies_on_their_way_and_leaves_a_stalled_one(llm_server, model, monkeypatch):
    monkeypatch.setattr(concurrency, "GRACE", 1.5)
    interrupted, over = threading.Event(), threading.Event()

    def interrupt(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def script(request):
        if together.wait() == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            over.wait(20)
        interrupted.wait(20)
        return "paid"

    together, llm_server.script = threading.Barrier(CONCURRENCY, timeout=20), script
    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.complete(prompts(50), max_tokens=5)
    finally:
        signal.signal(signal.SIGINT, usual)
        over.set()
    assert len(llm_server.requests) == CONCURRENCY
    llm_server.script = ["later"]
    assert model.complete(prompts(50), max_tokens=5).count("paid") == CONCURRENCY - 1


def test_an_unusable_reply_is_paid_for_once_but_a_passing_fault_is_asked_again(llm_server, model):
    answers = [
        llm_server.reply(None, refusal="No"),
        llm_server.reply("Half", finish="length"),
        llm_server.error(400, "Flagged", code="content_filter"),
        "",
        llm_server.error(400, "maximum context length"),
        llm_server.error(400, "Oops"),
    ]
    llm_server.script = lambda request: answers[int(request["messages"][0]["content"])]
    first = model.complete(prompts(6), max_tokens=9000)
    llm_server.script = ["ok"]
    again = language_model("tiny", llm_server.url)
    second = again.complete(prompts(6), max_tokens=9000)
    assert all(isinstance(reply, ReplyError) for reply in first + second[:4])
    assert list(map(str, second)) == [*map(str, first[:4]), "ok", "ok"]
    assert (model.calls, again.calls) == (4, 2)
    llm_server.paths.clear()
    language_model("tiny", llm_server.url).complete(prompts(6), max_tokens=9000)
    assert not llm_server.paths


@pytest.mark.parametrize(
    ("served", "context"),
    [
        ([{"id": "big", "max_model_len": 9}, {"id": "tiny", "max_model_len": 4096}], 4096),
        ([{"id": "tiny.gguf", "meta": {"n_ctx": 2048, "n_ctx_train": 8192}}], 2048),
        ([{"id": "tiny", "meta": {"n_ctx_train": 8192}}], None),
    ],
)
def test_the_context_is_learnt_when_wanted(llm_server, model, served, context):
    llm_server.pages["/v1/models"] = {"data": served}
    assert not llm_server.paths
    assert model.context == context


def test_a_context_follows_a_restart_and_outlasts_the_server(llm_server):
    for context in (512, 1024):
        llm_server.pages["/v1/models"] = {"data": [{"id": "tiny", "max_model_len": context}]}
        assert language_model("tiny", llm_server.url).context == context
    llm_server.shutdown()
    llm_server.server_close()
    assert language_model("tiny", llm_server.url).context == 1024


def test_a_server_that_tells_no_context_is_asked_once(llm_server, model):
    assert model.context is None
    llm_server.paths.clear()
    assert language_model("tiny", llm_server.url).context is None
    assert not llm_server.paths


def test_a_reply_cut_by_the_context_is_asked_again(llm_server, model):
    llm_server.pages["/v1/models"] = {"data": [{"id": "tiny", "max_model_len": 512}]}
    llm_server.script = [llm_server.reply("Half", finish="length", prompt_tokens=511), "Whole"]
    assert "context (512)" in str(ask(model))
    assert ask(model) == "Whole"


def test_reasoning_is_given_no_more_room_than_the_context_has(llm_server, model):
    def script(request):
        if request.get("max_tokens", 0) > 4096:
            return llm_server.error(400, "maximum context length")
        return llm_server.reply(None, finish="length", reasoning="Hm") if "max_tokens" in request else "Yes"

    llm_server.pages["/v1/models"] = {"data": [{"id": "tiny", "max_model_len": 4096}]}
    llm_server.script = script
    assert ask(model) == "Yes"


def test_prompts_that_overflow_a_shared_context_together_are_sent_one_by_one(llm_server, model):
    together, context = threading.Barrier(CONCURRENCY, timeout=20), threading.Lock()
    full = llm_server.error(500, "Context size has been exceeded.")

    def script(request):
        if len(llm_server.requests) <= CONCURRENCY:
            together.wait()
            return full
        if not context.acquire(blocking=False):
            return full
        time.sleep(0.01)
        context.release()
        return "ok"

    llm_server.script = script
    assert model.complete(prompts(12), max_tokens=5) == ["ok"] * 12
    llm_server.script = [full]
    assert "longer than" in str(ask(model))


def test_ollama_is_told_not_to_cut(llm_server, model):
    def script(request):
        if len(request["messages"]) > 1 and request["truncate"] is request["shift"] is False:
            return 400, {}, {"error": "the input length exceeds the context length"}
        text = '{"answer": "false"}' if "format" in request else "Well"
        return 200, {}, {"message": {"content": text}, "done_reason": "stop"}

    llm_server.pages["/api/ps"] = {"models": [{"name": "tiny:latest", "context_length": 4096}]}
    llm_server.script = script
    short, long = model.choose([Prompt(text="a"), Prompt(examples=[("b", "true")], text="c")], OPTIONS)
    assert short == [0, 1, 0]
    assert "longer than" in str(long)
    assert model.context == 4096


@pytest.mark.parametrize("example", ["word " * 300, "文字" * 300])
def test_examples_that_ollama_dropped_behind_a_gateway_fail_the_prompt(llm_server, model, example):
    status, headers, body = llm_server.reply("true", prompt_tokens=17)
    llm_server.script = [(status, headers, body | {"system_fingerprint": "fp_ollama"})]
    assert "read only 17" in str(model.choose([Prompt(examples=[(example, "true")], text="a")], OPTIONS))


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
    monkeypatch.setattr(server_connection, "RETRIES", 0)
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
    cases = [
        (llm_server.reply(None, refusal="I cannot"), "refused"),
        (llm_server.reply("So", finish="content_filter"), "refused"),
        (llm_server.reply("The first half", finish="length"), "token limit"),
        (llm_server.reply("Yes", prompt_tokens=2048), "read only 2048"),
        ((200, {}, {"choices": []}), "no reply"),
    ]
    for sample, (answer, message) in enumerate(cases):
        llm_server.script = [answer]
        with pytest.raises(ReplyError, match=message):
            raise ask(model, "word " * 5000, sample=sample)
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


def constrained(free, answer='{"answer": "true"}'):
    return lambda request: answer if "response_format" in request else free


@pytest.mark.parametrize(("free", "requests"), [("True", 1), ("The post seems", 2), ("not false", 2)])
def test_only_an_unreadable_reply_is_constrained(llm_server, model, free, requests):
    llm_server.script = constrained(free)
    assert model.choose([Prompt(text="a")], OPTIONS) == [[1, 0, 0]]
    assert len(llm_server.requests) == requests


@pytest.mark.parametrize("free", ["I'm sorry, but", "I can’t help with that.", "抱歉，我不能", "It isn't true", ""])
def test_a_constraint_overrides_no_refusal_or_denial(llm_server, model, free):
    llm_server.script = constrained(free)
    assert isinstance(model.choose([Prompt(text="a")], OPTIONS)[0], ReplyError)


@pytest.mark.parametrize(("answer", "tries"), [((400, {}, {"error": "No grammars"}), 1), ("Well", 3)])
def test_a_server_that_refuses_or_ignores_constraints_is_spared_them(llm_server, model, answer, tries):
    llm_server.script = constrained("Well", answer)
    for prompt in prompts(5):
        assert "not one of" in str(model.choose([prompt], OPTIONS))
    assert len(llm_server.requests) == 5 + tries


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
