"""The choices that make a prompting strategy. They are independent of each other."""

from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from urllib.parse import urlsplit

from veracity.records.errors import InputError

INSTRUCTIONS = ("vanilla", "task", "cot", "binary")
SELECTIONS = ("grouped", "alternating", "hard", "nearest")
VIEWS = ("source", "comments", "edges", "graph", "graph-example")
LANGUAGES = ("en", "zh")
WORDINGS, MOST_SHOTS = 5, 50


@dataclass(frozen=True, slots=True)
class Label:
    name: str  # in results
    word: str  # in the prompt and the reply
    definition: str = ""


@dataclass(frozen=True, slots=True)
class Prompting:
    llm: str
    llm_url: str | None = None
    instruction: str = "task"
    wording: int | None = None  # from 1; without it, training compares them
    language: str = "en"
    shots: int = 0  # examples for each label
    selection: str = "alternating"
    view: str = "comments"
    refine: bool = False
    refine_llm: str | None = None  # if it is not `llm`
    refine_llm_url: str | None = None
    raw: bool = False  # one order of the labels, as listed, and no correction of the prior
    context: int | None = None  # tokens, if fewer than the model has, or if a server does not tell
    templates: dict[str, str] = field(default_factory=dict)  # those that the user has reworded

    @staticmethod
    def of(llm: "str | Prompting") -> "Prompting":
        """The name of a model stands for the default strategy."""
        return Prompting(llm) if isinstance(llm, str) else llm

    def rehearsed(self) -> "Prompting":
        """For a dry run: a strategy with prompts of the same kind, which takes no calls to set up."""
        selection = "alternating" if self.selection == "hard" else self.selection
        return replace(self, wording=self.wording or 1, selection=selection)

    def served_at(self, url: str | None) -> "Prompting":
        """For a strategy from a file, which may be someone else's: posts leave the machine only for a named server."""
        servers = (self.llm_url, self.refine_llm_url)
        remote = list(dict.fromkeys(server.rstrip("/") for server in servers if server and not is_loopback(server)))
        if len(remote) > 1:
            raise InputError(
                f"A saved detector can use one server on another machine, but this one has {' and '.join(remote)}. "
                "Scan with --llm and --examples instead."
            )
        if not url:
            if remote:
                raise InputError(f"This would send your posts to {remote[0]}. To agree, add: --llm-url {remote[0]}")
            return self
        if not (old := remote[0] if remote else self.llm_url or self.refine_llm_url):
            raise InputError(f"--llm-url does not apply: {self.llm} runs on this machine.")
        own, refining = (url if server and server.rstrip("/") == old.rstrip("/") else server for server in servers)
        return replace(self, llm_url=own, refine_llm_url=refining)

    def check(self) -> None:
        known = {"instruction": INSTRUCTIONS, "selection": SELECTIONS, "view": VIEWS, "language": LANGUAGES}
        for option, values in known.items():
            if getattr(self, option) not in values:
                raise InputError(f"--{option} takes {', '.join(values)}, not {getattr(self, option)!r}.")
        if self.wording is not None and not 1 <= self.wording <= WORDINGS:
            raise InputError(f"--wording must be from 1 to {WORDINGS}.")
        if not 0 <= self.shots <= MOST_SHOTS:
            raise InputError(f"--shots must be from 0 to {MOST_SHOTS}.")
        if self.context is not None and self.context < 1:
            raise InputError("--context must be more than 0.")
        if self.refine and self.view == "source":
            raise InputError("--refine drops replies, but --view source shows none.")
        if self.refine_llm and not self.refine:
            raise InputError("--refine-llm needs --refine.")
        if self.refine_llm_url and not self.refine_llm:
            raise InputError("--refine-llm-url needs --refine-llm, with the name of a model on that server.")


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
