"""Runs the `cipherlens` on the PATH."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent

# One line of a table, under its headings.
Row = dict[str, str]


def output(*command: object, given: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def cipherlens(command: str) -> Any:
    return json.loads(output("cipherlens", *command.split(), "--json"))


def table_rows() -> list[dict[str, Any]]:
    """The NeuralCPA table, with the paper's figures."""
    return json.loads((ROOT / "static/results.json").read_text())


def times(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2f}x"
