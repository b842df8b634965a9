"""Compiles tables with a real TeX, in a paper of two columns."""

import shutil
import subprocess

import pytest
from pypdf import PdfReader

needs_latex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="needs pdflatex, from texlive-latex-base and -recommended"
)
PREAMBLE = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}"


def compiled(folder, tables):
    """The paper's text, without spaces. No table may stick out of its column or its page."""
    paper = [PREAMBLE, r"\begin{document}", *tables, r"\end{document}"]
    (folder / "paper.tex").write_text("\n".join(paper), encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    result = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Overfull" not in result.stdout
    assert "Float too large" not in result.stdout
    return "".join("".join(page.extract_text().split()) for page in PdfReader(folder / "paper.pdf").pages)
