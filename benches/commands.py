#!/usr/bin/env python3
"""Times every command on 10, 1,000 and 10,000 of SemEval's sentences, then classifies a million.

The default encoder is a tiny one, so that the times are those of everything around the network.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from contexts import Document
from report import table
from works import as_lines, read

ROOT = Path(__file__).resolve().parent.parent
SIZES = [10, 1_000, 10_000]
STREAMED = [100_000, 1_000_000]
MOST_GROWTH = 1.25
COMMANDS = [
    "convert --from semeval input.txt",
    "align input.jsonl",
    "trim input.jsonl",
    "trim input.jsonl --svg pictures",
    "fit input.jsonl -o model --encoder encoder",
    "classify input.jsonl --model model",
    "evaluate input.jsonl --model model",
    "train input.jsonl -o trained --encoder encoder --epochs 1",
    "experiment plan.json -o results",
    "embed input.jsonl --encoder encoder",
    "index input.jsonl -o index --encoder encoder",
    "retrieve input.jsonl --index index",
    "ask input.jsonl --index index --dry-run",
]
PLAN = {
    "encoder": "encoder",
    "corpora": {"semeval": {"train": "input.jsonl", "test": "input.jsonl"}},
    "targets": ["semeval"],
    "cases": ["baseline", "dep"],
    "shots": [1, 5],
    "seeds": [0, 1],
}


def in_semeval_format(documents: list[Document]) -> str:
    records = []
    for number, document in enumerate(documents, 1):
        text = document["text"]
        for mark, entity in reversed(list(enumerate(document["entities"], 1))):
            start, end = entity["start"], entity["end"]
            text = f"{text[:start]}<e{mark}>{text[start:end]}</e{mark}>{text[end:]}"
        records.append(f'{number}\t"{text}"\n{document["relations"][0]["label"]}\nComment:\n\n')
    return "".join(records)


def run(command: list[str], folder: Path, lines: Iterable[bytes] = ()) -> tuple[float, int]:
    """The seconds that it takes, and its peak memory in MB."""
    # A child of this process would count this one's memory as its own.
    timed = ["/usr/bin/time", "--format=%M", "--output=usage", *command]
    with (folder / "errors").open("w") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            timed, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors
        )
        assert process.stdin
        process.stdin.writelines(lines)
        process.communicate()
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{(folder / 'errors').read_text()}")
    return time.perf_counter() - began, int((folder / "usage").read_text()) * 1024 // 10**6


def numbered(count: int) -> Iterable[bytes]:
    """Documents that all differ."""
    rest = b'"entities": [{"start": 0, "end": 3}, {"start": 7, "end": 10}], '
    rest += b'"relations": [{"head": 0, "tail": 1}]'
    return (b'{"text": "Rum in jar %d", %s}\n' % (number, rest) for number in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("semeval", type=Path, help="a folder of its splits, as documents")
    parser.add_argument("--encoder", type=Path, default=ROOT / "tests/encoders/bert")
    parser.add_argument("--relgraph", type=Path, default=ROOT / "target/release/relgraph")
    args = parser.parse_args()
    relgraph = str(args.relgraph.resolve())
    documents = [each for path in sorted(args.semeval.glob("*.jsonl")) for each in read(path)]

    rows = [["Command"], *([f"`{command}`"] for command in COMMANDS)]
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            folder = Path(scratch, str(size))
            folder.mkdir()
            (folder / "encoder").symlink_to(args.encoder.resolve())
            (folder / "input.jsonl").write_bytes(as_lines(documents[:size]))
            (folder / "input.txt").write_text(in_semeval_format(documents[:size]), "utf-8")
            (folder / "plan.json").write_text(json.dumps(PLAN))
            rows[0] += [f"{size:,}: s", "MB"]
            for row, command in zip(rows[1:], COMMANDS, strict=True):
                seconds, peak = run([relgraph, *command.split()], folder)
                row += [f"{seconds:.2f}", str(peak)]
        print(table(rows), end="\n\n", flush=True)

        classify = [relgraph, "classify", "-", "--model", "model"]
        runs = [run(classify, folder, numbered(count)) for count in STREAMED]
    for count, (seconds, peak) in zip(STREAMED, runs, strict=True):
        print(f"Classifying {count:,} documents from a pipe: {seconds:.1f} s, {peak} MB")
    if runs[-1][1] > MOST_GROWTH * runs[0][1]:
        sys.exit("memory grows with the input")


if __name__ == "__main__":
    main()
