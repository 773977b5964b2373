"""The docs' `sh` and `python` blocks, and the notebooks, as they are written. A `console` block is only shown."""

import re
import shutil
import sys

import pytest

from tests.commands import BIN, ROOT, command

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "docs/api.md", *sorted(ROOT.glob("docs/guides/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shell, python = blocks(page, "sh"), blocks(page, "python")
    assert shell or python
    command(tmp_path, "bash", "-euc", "\n".join(shell))
    command(tmp_path, sys.executable, "-c", "\n".join(python))


@pytest.mark.parametrize("notebook", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda notebook: notebook.stem)
def test_a_notebook_runs_and_draws(notebook, tmp_path):
    command(tmp_path, BIN / "jupyter-execute", "--inplace", shutil.copy(notebook, tmp_path))
    assert "image/png" in (tmp_path / notebook.name).read_text()


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
