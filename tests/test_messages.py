"""A page has no flags, so a message that a page can show names one only as part of a whole command."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
FLAG, COMMAND = re.compile(r"(?<![\w-])--[a-z][\w-]+"), re.compile(r"`[^`]+ [^`]+`")
# What only a command reaches, and the flags that it may name.
TERMINAL_ONLY = {
    "imports/benchmarks.py": {"--project"},
    "imports/paths.py": {"--join", "--name"},
    "jobs/queues.py": {"--queues"},
    "recordings/service.py": {"--project"},
    "tasks/exports.py": {"--split"},
    "tasks/hard_results.py": {"--hard-by"},
    "tasks/spacewalk/base.py": {"--gt"},
}
INSPECTS_OWN = {"formats/inspect_log.py": {"--no-log-images", "--no-log-samples"}}


def bare_flags(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return {flag for text in texts if isinstance(text, str) for flag in FLAG.findall(COMMAND.sub("", text))}


def test_only_what_a_terminal_shows_names_a_bare_flag():
    found = {
        path.relative_to(package).as_posix(): flags
        for package in (ROOT / "app" / "benchside", ROOT / "workers" / "benchside_workers")
        for path in package.rglob("*.py")
        if path.parent.name != "cli" and (flags := bare_flags(path))
    }
    assert found == TERMINAL_ONLY | INSPECTS_OWN
