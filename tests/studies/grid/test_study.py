import json
import re
from dataclasses import fields

import pytest
import typer
from typer.testing import CliRunner

from tests.llm_server import llm_server  # noqa: F401
from veracity.cli.study import study as command
from veracity.detect.prompting.choices import Prompting
from veracity.records.errors import InputError
from veracity.studies.grid import layout
from veracity.studies.grid.api import study, study_costs
from veracity.studies.grid.cells import plans
from veracity.studies.grid.finding import shipped
from veracity.studies.grid.spec import Grid, read_spec

# ruff: noqa: F811

WORDS = "otter basalt quince lantern".split()
DATA = '[data.news]\ntrain = "train"\ntest = "test"\n'


def posts(count, part):
    """A fake post says "hoax". Every third is fake."""
    return [
        {
            "id": f"{part}{at}",
            "text": f"{part}{at} {'bridge' if at % 3 else 'hoax'} " + " ".join(f"{word}{part}{at}" for word in WORDS),
            "label": "real" if at % 3 else "fake",
        }
        for at in range(count)
    ]


def asked(request):
    return request["messages"][-1]["content"].rpartition("Post:")[2]


def knowing(request):
    return "fake" if "hoax" in asked(request) else "real"


@pytest.fixture
def write(tmp_path, llm_server):
    llm_server.script = knowing
    for part, count in (("train", 30), ("test", 12)):
        (tmp_path / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in posts(count, part)))

    def write(rest="", data=DATA, grid="raw = true\nwording = 1"):
        path = tmp_path / "study.toml"
        path.write_text(
            f'{data}[models.big]\nllm = "big"\nllm_url = "{llm_server.url}"\n[grid]\n{grid}\n{rest}', "utf-8"
        )
        return path

    return write


def accuracies(found):
    return [cell.scores and cell.scores.overall["accuracy"].value for cell in found.cells]


def table(found, title):
    return next(
        table for section in layout.sections(found) for table in section.tables if table.title.startswith(title)
    )


def run(*arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_grid_becomes_tables_with_a_floor_and_paired_differences(write, llm_server):
    llm_server.script = lambda request: knowing(request) if "train" in json.dumps(request) else "fake"
    found = study(
        write(
            '[models.usual]\nmethod = "majority"\n[[table]]\ngrid = { shots = [0, 1] }\ncolumns = "shots"\n'
            'measure = "accuracy"\nreference = { shots = 0 }\nper_label = true'
        )
    )
    scores = table(found, "Accuracy")
    assert scores.headers == ["", "0-shot", "1-shot"]
    assert [[cell.split(" [")[0] for cell in row] for row in scores.rows] == [
        ["big", "33.3", "100.0"],
        ["usual", "66.7", "66.7"],
        ["Majority floor", "66.7", "66.7"],
    ]
    _, reference, gain = table(found, "Accuracy minus").rows[0]
    assert reference == "reference" and gain.startswith("+66.7 [")
    assert [cell.split(" [")[0] for cell in table(found, "By label").rows[0]] == [
        "big, 0-shot: fake",
        "33.3",
        "100.0",
        "50.0",
    ]


def test_combinations_that_are_the_same_run_are_one_cell(write):
    grid = 'grid = { shots = [0, 1], selection = ["grouped", "hard"], view = ["source", "graph"] }'
    assert [cost.place.get("shots", 0) for cost in study_costs(write(f"[[table]]\n{grid}"))] == [0, 1, 1]


def test_all_cells_see_one_sample_and_examples_come_from_training_rows(write, llm_server):
    found = study(write("[[table]]\ngrid = { shots = [0, 2] }"), sample=6)
    questions = [re.search(r"\w+", asked(request))[0] for request in llm_server.requests]
    assert len(questions) == 12 and sorted(questions[:6]) == sorted(questions[6:])
    assert all(len(set(re.findall(r"test\d+", json.dumps(request)))) == 1 for request in llm_server.requests)
    assert found.data[0].labels == {"fake": 2, "real": 4}


def test_folds_test_every_post_once_and_never_show_it_as_its_own_example(write, llm_server):
    found = study(write("shots = 2", data='[data.news]\nfile = "train"\nfolds = 3\n'))
    assert accuracies(found) == [1] and found.data[0].sample == len(llm_server.requests) == 30
    for request in llm_server.requests:
        assert json.dumps(request).count(re.search(r"otter\w+ ", asked(request))[0]) == 1


def test_an_interrupted_study_resumes_and_a_repeated_one_asks_nothing(write, llm_server, tmp_path, monkeypatch):
    path = write('[[table]]\ngrid = { instruction = ["vanilla", "task"] }')

    def interrupt(stage, done, total):
        if stage.startswith("2 of"):
            raise KeyboardInterrupt

    monkeypatch.setenv("VERACITY_CACHE", str(tmp_path / "cache"))
    with pytest.raises(KeyboardInterrupt):
        study(path, progress=interrupt)
    for reply_file in (tmp_path / "cache" / "replies").iterdir():
        reply_file.unlink()
    assert [cell.kept for cell in study(path).cells] == [True, False]
    again = study(path)
    assert accuracies(again) == [1, 1] and all(cell.kept for cell in again.cells)
    assert len(llm_server.requests) == 24


def test_a_change_to_what_decides_a_cell_runs_it_again(write, tmp_path):
    path = write('templates = "mine.toml"', data=f'{DATA}labels = "labels.csv"\n')
    changes = [
        ("mine.toml", 'answer = "One word."'),
        ("labels.csv", "label,definition\nreal,sound\nfake,made up\n"),
        ("mine.toml", 'answer = "The label."'),
        ("labels.csv", "label,definition\nreal,sound\nfake,invented\n"),
        ("test.jsonl", (tmp_path / "test.jsonl").read_text().replace("test3 ", "other ")),
    ]
    (tmp_path / changes[0][0]).write_text(changes[0][1])
    for name, text in changes[1:]:
        (tmp_path / name).write_text(text)
        assert [study(path).cells[0].kept for _ in range(2)] == [False, True]
    assert not study(path, sample=5).cells[0].kept


def test_failed_rows_are_wrong_and_a_cell_that_cannot_run_stops_no_other(write, llm_server):
    llm_server.script = lambda request: "I cannot say" if "test0 " in asked(request) else knowing(request)
    result = run(write("[[table]]\ngrid = { shots = [40, 0] }"), "--json")
    impossible, partial = json.loads(result.stdout)["cells"]
    assert result.exit_code == 1
    assert impossible["scores"] is None and "40" in impossible["problem"]
    assert partial["failed_rows"] == 1 and partial["scores"]["overall"]["accuracy"]["value"] == 11 / 12


def test_a_server_with_no_quota_is_not_asked_for_every_cell_and_its_cells_run_later(write, llm_server):
    llm_server.script = [llm_server.error(429, "no credit", code="insufficient_quota")]
    path = write('[[table]]\ngrid = { instruction = ["vanilla", "task"] }')
    assert all(cell.problem for cell in study(path, sample=1).cells) and len(llm_server.requests) == 1
    llm_server.script = knowing
    assert study(path, sample=1).complete


def test_llm_replaces_the_language_models_and_keeps_the_trained(write, llm_server):
    path = write('[models.coin]\nmethod = "random"\ntraining_rows = [6, 20]\n[[table]]\nreference = { model = "big" }')
    found = study(path, llm=["one", "two"], llm_url=llm_server.url)
    assert {request["model"] for request in llm_server.requests} == {"one", "two"}
    compared = [(entry.place["model"], bool(entry.against_reference)) for entry in found.tables[0].entries]
    assert compared == [("coin", True), ("coin", True), ("one", False), ("two", True)]


@pytest.mark.parametrize("key", ['[models.far]\nllm = "x"\nllm_url', 'refine = true\nrefine_llm = "x"\nrefine_llm_url'])
def test_a_server_beyond_loopback_must_be_named_by_the_user(write, tmp_path, key):
    url = "https://localhost.example.invalid/v1"
    spec = read_spec(write(f'{key} = "{url}"'))  # planning connects to nothing
    with pytest.raises(InputError, match="give the same address as --llm-url"):
        plans(spec, tmp_path, (), None)
    assert plans(spec, tmp_path, (), url)


def test_a_dry_run_asks_nothing_and_counts_what_a_run_asks(write, llm_server):
    path = write('[[table]]\ngrid = { instruction = ["task", "binary"] }')
    costs = json.loads(run(path, "--dry-run", "--json").stdout)
    costly = write('selection = "hard"\nshots = 1\n[[table]]\norder_audit = true', grid="")
    shown = run(costly, "--dry-run")
    assert shown.exit_code == 0 and "order audit" in shown.stdout and not llm_server.requests
    llm_server.script = lambda request: "yes" if "yes or no" in json.dumps(request) else "real"
    study(write('[[table]]\ngrid = { instruction = ["task", "binary"] }'))
    assert sum(cost["calls"] for cost in costs) == len(llm_server.requests) == 36


def test_the_page_holds_plots_and_audits_and_keeps_text_as_text(write, tmp_path):
    hostile = "<script>$x$ [/red]"
    tables = (
        f'[models."{hostile}"]\nmethod = "majority"\n[[table]]\ntitle = "{hostile}"\nplot = "bars"\n'
        "order_audit = true\n"
        '[[table]]\ngrid = { shots = [0, 1] }\ncolumns = "shots"\nplot = "lines"'
    )
    result = run(write(tables), "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert result.exit_code == 0 and hostile in result.stdout
    assert "<script" not in page and "&lt;script&gt;$x$" in page
    assert page.count("<svg") == 5 and "Preference by position" in page and "big@http://127.0.0.1" in page


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("[[table]]\ngrid = { shot = 1 }", "table 1.grid: there is no key 'shot'. The keys are instruction"),
        ("[[table]]\n[[table]]\ngrid = { view = ['tree'] }", "table 2.grid: view takes source, comments"),
        ("shots = 'two'", "grid.shots: this should be a valid integer, not 'two'"),
        ("shots = []", "grid: the list shots is empty"),
        ("[models.x]\nmethod = 'bigcn'\nencoder = 'e'", "models.x: encoder does not apply to the method bigcn"),
        ("[[table]]\nmodels = 'small'", "table 1.models: there is no 'small', only big"),
        ("[[table]]\nreference = { shots = 3 }", "table 1: No cell fits the reference"),
        ("[[table]]\nplot = 'lines'", "table 1: lines are drawn over"),
        ("[data.more]\ntest = 'absent'", "data.more: .*absent does not exist"),
        ("[data.more]\ntest = 'test'\nlabels = 'rumour'", "data.more: Posts are labelled"),
        ("templates = 'absent.toml'", "absent.toml does not exist"),
        (f"shots = {list(range(50))}\ncontext = {list(range(1, 100))}", "more than 2,000 cells"),
        ("shots = ", "is not a TOML file"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_before_any_work(write, llm_server, rest, message):
    with pytest.raises(InputError, match=message):
        study(write(rest))
    assert not llm_server.requests


def test_a_data_file_may_have_any_ending_but_only_one(write, tmp_path):
    (tmp_path / "Test.CSV").write_text("text,label\nsome hoax,Fake\nsome bridge,REAL\n")
    with pytest.raises(InputError, match=r"could be Test\.CSV or test\.jsonl"):
        study(write())
    (tmp_path / "test.jsonl").unlink()
    assert accuracies(study(write())) == [1]


def test_the_grid_has_every_choice_of_a_strategy():
    assert {*Grid.model_fields, "llm", "llm_url"} == {field.name for field in fields(Prompting)}


def test_every_shipped_study_is_valid_and_listed():
    listing = run().stdout
    assert len(shipped()) == 11
    for name, path in shipped().items():
        assert all(plan.entries for plan in plans(read_spec(path), path.parent, ["mine"], None))
        assert f"{name}: " in listing
    assert "threads/pheme/sydneysiege" in listing


def test_a_shipped_study_runs_by_name_on_the_users_model(write, llm_server, tmp_path):
    (folder := tmp_path / "posts" / "politifact").mkdir(parents=True)
    for part in ("train", "test"):
        (folder / f"{part}.json").write_text(json.dumps(posts(12, part)))
    found = study("table-4", data=tmp_path, llm="mine", llm_url=llm_server.url, sample=1)
    assert found.complete and len(found.cells) == 9
    assert list(layout.sections(found))[1].text == ["Throughout: politifact, grouped, raw."]
    assert table(found, "Published").rows[0] == ["GPT-3.5-turbo, vanilla", "88.95", "68.8", "70.37"]


def test_a_post_that_met_an_error_is_asked_about_again_and_no_other(write, llm_server):
    error = llm_server.error(400, "Try later.")
    llm_server.script = lambda request: error if "test0 " in asked(request) else knowing(request)
    assert not study(write()).complete
    llm_server.script = knowing
    llm_server.requests.clear()
    assert accuracies(study(write())) == [1] and len(llm_server.requests) == 1


def test_the_posts_may_spell_a_ready_label_otherwise(write, llm_server, tmp_path):
    for file in tmp_path.glob("*.jsonl"):
        file.write_text(file.read_text().replace('"fake"', '"rumor"').replace('"real"', '"non-rumor"'))
    llm_server.script = lambda request: "rumour" if knowing(request) == "fake" else "non-rumour"
    found = study(write("[[table]]\norder_audit = true", data=f'{DATA}labels = "rumour"\n'))
    assert accuracies(found) == [1]
    assert found.tables[0].audits[0].audit.scores
