#!/usr/bin/env python3
"""Measures `relgraph align`: accuracy against marked Penman, coverage and speed on documents.

    alignment.py RELGRAPH FILE...

Marks are stripped first. A `.jsonl` file is documents; any other is Penman with reference marks.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

SYMBOL = re.compile(r'("(?:[^"\\]|\\.)*"|[()/]|[^\s()/~"]+)(?:~(?:e\.)?([\d,]+))?')
TIMED_GRAPHS = 100_000
TIMED_RUNS = 5


def strip_marks(penman: str) -> str:
    lines = penman.splitlines()
    return "\n".join(line if line.startswith("#") else SYMBOL.sub(r"\1", line) for line in lines)


def node_marks(penman: str) -> Iterator[set[int]]:
    """The tokens of each concept and constant, in written order."""
    for record in re.split(r"\n\s*\n", penman):
        graph = "\n".join(line for line in record.splitlines() if not line.startswith("#"))
        symbols = SYMBOL.findall(graph)
        steps = [(before, *after) for (before, _), after in pairwise(symbols)]
        not_constants = {"("} | {symbol for before, symbol, _ in steps if before == "("}
        for before, symbol, marks in steps:
            is_value = before.startswith(":") and before != ":wiki"
            if before == "/" or (is_value and symbol not in not_constants):
                yield {int(token) for token in marks.split(",") if token}


def align(relgraph: str, text: str) -> subprocess.CompletedProcess[str]:
    command = [relgraph, "align", "-"]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)


def accuracy(relgraph: str, reference: str) -> str:
    run = align(relgraph, strip_marks(reference))
    right = proposed = wanted = 0
    for truth, ours in zip(node_marks(reference), node_marks(run.stdout), strict=True):
        proposed += bool(ours)
        wanted += bool(truth)
        if ours & truth:
            right += min(truth) - 1 <= min(ours) and max(ours) <= max(truth) + 1
    return (
        f"precision {100 * right / proposed:.1f}  recall {100 * right / wanted:.1f}  "
        f"F1 {200 * right / (proposed + wanted):.1f}"
    )


def processor_seconds(command: list[str]) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    quiet = subprocess.DEVNULL
    subprocess.run([*command, "--threads=1"], stdout=quiet, stderr=quiet, check=True)
    return used() - before


def coverage_and_speed(relgraph: str, lines: list[str]) -> str:
    documents = [json.loads(line) for line in lines]
    for document in documents:
        document["amr"] = strip_marks(document.get("amr", ""))
    text = "".join(json.dumps(document) + "\n" for document in documents)
    report = align(relgraph, text).stderr.strip()
    graphs = int(re.findall(r"^graphs: (\d+)", report, re.MULTILINE)[0])
    copies = max(1, TIMED_GRAPHS // graphs)
    for label, left_out in [("with CoNLL-U", ""), ("AMR alone", "conllu")]:
        kept = ({key: it[key] for key in it if key != left_out} for it in documents)
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("".join(json.dumps(document) + "\n" for document in kept) * copies)
            file.flush()
            command = [relgraph, "trim", "--graph", "amr", file.name]
            seconds = min(processor_seconds(command) for _ in range(TIMED_RUNS))
        report += f"\nread, align and trim, {label}: {graphs * copies / seconds:,.0f} graphs/s"
    return report


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    relgraph, *paths = sys.argv[1:]
    for path in map(Path, paths):
        text = path.read_text(encoding="utf-8")
        print(f"== {path}")
        if path.suffix == ".jsonl":
            print(coverage_and_speed(relgraph, text.strip().split("\n")))
        else:
            print(accuracy(relgraph, text))


if __name__ == "__main__":
    main()
