"""Compiles LaTeX for the tests, which skip where there is none."""

import re
import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_cleanly(path):
    """Fails on an error or an overfull box."""
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    assert re.findall(r"^(?:!|Overfull|Missing character).*(?:\n.*){0,2}", done.stdout, re.MULTILINE) == []
    assert done.returncode == 0


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return " ".join(subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True).stdout.split())
