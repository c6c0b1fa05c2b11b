import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.formats.test_documents import PICTURE, pdf
from veracity import VeracityError
from veracity.remote import pages, polite
from veracity.verify.articles.reading import read_article

STORY = "Мост через гавань открыли в 1932 году, после шести лет работы. " * 6
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def serve(monkeypatch):
    """Gives the address of a server that sends these replies in turn, and then the last one again."""
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(polite.time, "sleep", lambda seconds: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield lambda *given: replies.extend(given) or f"http://127.0.0.1:{server.server_port}/story"
        server.shutdown()


def test_a_page_gives_its_main_text_after_a_wait_and_a_redirect(serve):
    page = f"<html><body><nav><a href='/'>Home</a></nav><article><p>{STORY}</p></article></body></html>"
    url = serve(
        (503, {}, b""),
        (301, {"Location": "/moved"}, b""),
        (200, {"Content-Type": "text/html; charset=koi8-r"}, page.encode("koi8-r")),
    )
    document = read_article(url).document
    assert (document.text, document.url) == (STORY.strip(), url.replace("story", "moved"))


def test_a_pdf_is_known_by_its_content_and_its_scans_are_reported(serve):
    url = serve((200, {"Content-Type": "application/octet-stream"}, pdf("It opened.", PICTURE).encode()))
    article = read_article(url)
    assert (article.document.text, article.document.page) == ("It opened.", 1)
    assert f"pages of {url} are pictures" in article.unread[0].failure


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((404, HTML, b"<p>Gone.</p>"), "HTTP 404"),
        ((500, HTML, b""), "HTTP 500"),
        ((402, HTML, b""), "paywall"),
        ((200, HTML, b"<body><p>The bridge opened. Subscribe now to continue reading.</p></body>"), "paywall"),
        ((200, HTML, b'<script type="application/ld+json">{"isAccessibleForFree": false}</script>'), "paywall"),
        ((200, HTML, b"<body><div id=app></div></body>"), "story has no text. It may need JavaScript"),
        ((200, {"Content-Type": "image/png"}, b"x"), "is image/png"),
        ((302, {"Location": "/story"}, b""), "redirects more than"),
        ((200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b" " * 5000)), "larger than the limit"),
    ],
)
def test_a_page_that_cannot_be_read_names_the_cause(serve, monkeypatch, reply, message):
    monkeypatch.setattr(pages, "LARGEST", 1000)
    with pytest.raises(VeracityError, match=message):
        read_article(serve(reply))


def test_a_download_has_a_time_limit(serve, monkeypatch):
    monkeypatch.setattr(pages, "SLOWEST", -1)
    with pytest.raises(VeracityError, match="took more than"):
        read_article(serve((200, HTML, b"<p>Late.</p>")))


def test_only_web_addresses_and_single_documents_are_read(serve, tmp_path):
    table = tmp_path / "news.csv"
    table.write_text("text\nOne story.\nAnother story.\n")
    for where, message in (
        (table.as_uri(), "not an http or https address"),
        (table, "several documents"),
        (tmp_path / "gone.md", "does not exist"),
    ):
        with pytest.raises(VeracityError, match=message):
            read_article(where)
