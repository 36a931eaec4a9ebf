import re
from pathlib import Path

NOTEBOOK_DOC_PATH = Path(__file__).parents[1] / "docs/notebook.md"


def test_the_examples_print_the_output_in_their_comments(server, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    blocks = re.findall(r"```python\n(.*?)```", NOTEBOOK_DOC_PATH.read_text(encoding="utf-8"), re.DOTALL)
    namespace = {}
    for block in blocks:
        exec(block.replace("http://127.0.0.1:8000", server), namespace)
        assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", block, re.MULTILINE)
    assert {trace.name for trace in namespace["figure"].data} == {"boundary", "plus", "minus"}
    assert [trace.name for trace in namespace["chart"].data] == ["boundary", "margins", "1", "-1", "support vectors"]
    assert namespace["chart"].layout.xaxis.title.text == "length"
    assert namespace["link"].startswith(f"{server}/#v1=")
