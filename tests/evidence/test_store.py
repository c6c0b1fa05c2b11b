from veracity.evidence import store


def publish(folder, text):
    with store.drafting(folder) as draft:
        (draft / "data").write_text(text)
        store.publish(draft)


def test_a_generation_that_is_replaced_while_it_is_opened_is_not_used(tmp_path):
    publish(tmp_path, "old")

    def read(generation):
        text = (generation / "data").read_text()
        if text == "old":
            publish(tmp_path, "new")
        return text

    assert store.load(tmp_path, read) == "new"
