"""Runs the manual's examples. A shown output's lines must appear, in order, in the real one."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from rich.text import Text
from support import ROOT, SAMPLES, on_terminal, run

from bowcli.cli.help import COMMANDS, OVERVIEW

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def _samples(_own_folder):
    shutil.copytree(SAMPLES, "sample_corpora")
    os.chdir("sample_corpora")


def check(command, shown=""):
    status, real = on_terminal(command, columns=100)
    assert status == 0, f"{command}\n{real}"
    lines = iter(line.split() for line in Text.from_ansi(real).plain.splitlines())
    for line in shown.splitlines():
        assert line.split()[:1] in ([], ["time"]) or line.split() in lines, f"{line}\n{real}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_and_links(page):
    os.chdir(".." if page.name == "README.md" else ".")
    text = page.read_text("utf-8")
    for language, block in re.findall(r"(?ms)^```(console|python)\n(.*?)^```", text):
        if language == "python":
            assert run(block, command=[sys.executable, "-c"]).out
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            check(*step.split("\n", 1))
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert Path(page.parent, target).exists()


@pytest.mark.parametrize("name", ["bowcli", *COMMANDS])
def test_the_examples_in_the_help(name):
    for example in COMMANDS.get(name, OVERVIEW).examples:
        check(example)


@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("make_reference.py", "docs/reference.md"),
        ("make_parameters.py", "bowcli/api/parameters.py"),
    ],
)
def test_the_generated_files_are_current(script, file):
    generated = run(ROOT / "scripts" / script, command=[sys.executable]).out
    assert generated == (ROOT / file).read_text("utf-8"), "run `make reference`"
