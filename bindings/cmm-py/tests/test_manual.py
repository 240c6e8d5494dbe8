"""The manual's Python snippets run as they are written."""

import re
from pathlib import Path

import distributed
import pytest

ROOT = Path(__file__).resolve().parents[3]


def test_the_snippets_run_one_after_another(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    text = "".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md")))
    snippets = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    with distributed.LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        names = {"address": cluster}
        for snippet in snippets:
            exec(snippet, names)
        names["client"].close()
    assert len(snippets) >= 4 and len(names["rows"]) > 0
