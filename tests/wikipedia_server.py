"""A loopback server that answers as MediaWiki does, and the `wikipedia` fixture that points the client at it."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

import pytest


class WikipediaServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}  # title: text
        self.requests = []  # the parameters of each, with its "language" and "agent"
        self.scripted = []  # (status, headers, body) to give first; a status of None drops the connection
        self.hits_per_reply = 500
        self.defer_extracts = False  # give each extract only on continuation

    def answer(self, request):
        if request.get("list") == "search":
            return self._search(request)
        pages, reply = {}, {}
        for number, title in enumerate(request["titles"].split("|"), 1):
            if title not in self.pages:
                pages[-number] = {"ns": 0, "title": title, "missing": ""}
                continue
            pages[number] = {"pageid": number, "ns": 0, "title": title}
            if "excontinue" not in request:
                name = quote(title.replace(" ", "_"))
                pages[number]["fullurl"] = f"https://{request['language']}.wikipedia.org/wiki/{name}"
            due = int(request.get("excontinue", -1 if self.defer_extracts else 0))
            if number - 1 == due:
                pages[number]["extract"] = self.pages[title]
            elif number - 1 > due:
                reply["continue"] = {"excontinue": due + 1, "continue": "||info"}
        return reply | {"query": {"pages": pages}}

    def _search(self, request):
        query = request["srsearch"]
        if len(query) > 300:
            return {"error": {"code": "request_too_long", "info": "Search request is longer than the maximum."}}
        choices = [choice.lower().split() for choice in query.split(" OR ")]

        def matches(text):
            def has(word):
                return re.search(rf"\b{re.escape(word)}\b" if word.isascii() else re.escape(word), text.lower())

            return sum(all(map(has, choice)) for choice in choices)

        scores = {title: matches(f"{title} {text}") + matches(title) for title, text in self.pages.items()}
        titles = sorted(filter(scores.get, scores), key=scores.get, reverse=True)
        start = int(request.get("sroffset", 0))
        end = start + min(int(request.get("srlimit", 10)), self.hits_per_reply)
        reply = {"query": {"search": [{"ns": 0, "title": title} for title in titles[start:end]]}}
        return reply | ({"continue": {"sroffset": end, "continue": "-||"}} if end < len(titles) else {})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = dict(parse_qsl(url.query), language=url.path.split("/")[1], agent=self.headers["User-Agent"])
        server = self.server
        server.requests.append(request)
        status, headers, body = server.scripted.pop(0) if server.scripted else (200, {}, server.answer(request))
        if status is None:
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wikipedia(monkeypatch):
    with WikipediaServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("VERACITY_WIKIPEDIA_URL", f"http://127.0.0.1:{server.server_port}/{{language}}/w/api.php")
        monkeypatch.setenv("VERACITY_CONTACT", "operator@example.org")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()
