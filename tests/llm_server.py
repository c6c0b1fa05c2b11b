"""The `llm_server` fixture: a scripted OpenAI-compatible server on the loopback interface.

Set `llm_server.script` to a list of answers (the last one repeats) or to a function of the request's JSON body.
An answer is the reply's text, `llm_server.reply(...)` or `llm_server.error(...)`.
`llm_server.pages` maps paths to what a GET finds there, and `llm_server.paths` lists the paths of all requests.
"""

import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = ["ok"]
        self.requests = []
        self.headers = []
        self.pages = {}
        self.paths = []

    def answer(self, request):
        if callable(self.script):
            answer = self.script(request)
        else:
            answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return self.reply(answer) if isinstance(answer, str) else answer

    @staticmethod
    def reply(content, *, finish="stop", first_token=None, prompt_tokens=0, **message):
        """`first_token` maps tokens to probabilities, the one that was written first."""
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
        if first_token:
            top = [{"token": token, "logprob": math.log(chance)} for token, chance in first_token.items()]
            choice["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
        return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}

    @staticmethod
    def error(status, message, *, headers=None, **fields):
        return status, headers or {"retry-after-ms": "1"}, {"error": {"message": message, **fields}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(200 if page else 404, {}, page or "404 page not found")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        found = self.path in ("/v1/chat/completions", "/api/chat")
        self._send(*self.server.answer(request) if found else (404, {}, "404 page not found"))

    def _send(self, status, headers, body):
        self.server.paths.append(self.path)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def llm_server(monkeypatch):
    monkeypatch.delenv("VERACITY_LLM_KEY", raising=False)
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
