"""The server client against `transformers serve`, on the loopback interface."""

import os
import socket
import subprocess
import sys
import time

import pytest
import transformers

from veracity.models.hub import from_pretrained, model_file
from veracity.models.language import Prompt, language_model
from veracity.records.errors import ReplyError

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 256


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    from_pretrained(transformers.AutoTokenizer, CHAT)  # downloads, if need be
    model_file(CHAT, "model.safetensors")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", CHAT, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32", "--max-model-len", str(CONTEXT)]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 180
            while not listening(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()  # which lets it stop the process that holds the model


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_server_replies_chooses_and_overflows(url):
    model = language_model(CHAT, url)
    [reply] = model.complete([Prompt(text="What is the capital of France?")], max_tokens=16, stop=r"\.")
    assert "Paris" in reply
    examples = [("dog", "animal"), ("rose", "plant"), ("cat", "animal"), ("oak", "plant")]
    prompts = [
        Prompt(instruction="Reply animal or plant.", examples=examples, text=text)
        for text in ("dog", "rose " * CONTEXT)
    ]
    dog, long = model.choose(prompts, ["plant", "animal"])
    assert dog[1] > dog[0]
    assert isinstance(long, ReplyError) and "longer than the model's context" in str(long)
    again = language_model(CHAT, url)
    assert again.choose(prompts[:1], ["plant", "animal"]) == [dog]
    assert (model.calls, again.calls) == (2, 0)


@pytest.mark.parametrize(
    "text",
    [
        "The council said on Tuesday that the bridge would stay closed. ",
        "网传某地自来水含有致癌物质，专家表示该消息不实，请勿转发。",
        "https://a.example/x7QzK9aLpW?id=20417 ",
        "😂🇫🇷👨‍👩‍👧🙏",
    ],
)
def test_the_size_for_a_server_is_cautious(text):
    prompt = Prompt(text=text * 30)
    exact = language_model(CHAT).size(prompt)
    assert exact <= language_model(CHAT, "http://127.0.0.1").size(prompt) <= 2 * exact
