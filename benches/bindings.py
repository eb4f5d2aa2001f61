#!/usr/bin/env python3
"""Times one call from each language beside the same call from Rust: classifying 64 sentences.

Each program in bindings/ loads the same model. For each line on its standard input it makes a batch
of documents that it holds, classifies it and reads the rows, then prints the nanoseconds that took
and the sum of the scores. Rust's documents are ready beforehand. The programs take turns in a
shuffled order, and a second copy of Rust's shows the noise. Two processes of one program can differ
by 2% for as long as they run, so all are launched several times.
"""

import argparse
import itertools
import math
import os
import random
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from subprocess import PIPE

ROOT = Path(__file__).resolve().parent.parent
SENTENCES = 64
WARM_UP = 3

Round = dict[str, float]  # Each program's milliseconds.

BUILD = """
ln -s "$BUILT/deps/librelgraph.so" .
sources=$ROOT/benches/bindings
rustc --edition 2024 -C opt-level=3 -D warnings "$sources/call.rs" -o rust \\
    --extern relgraph="$BUILT/deps/librelgraph.rlib" -L "$BUILT/deps"
cc -O2 "$sources/call.c" -o c -lrelgraph
c++ -O2 -std=c++17 "$sources/call.cpp" -o cpp -lrelgraph
cp -R "$ROOT/bindings/go" module && mkdir module/call && cp "$sources/call.go" module/call
PKG_CONFIG=true CGO_LDFLAGS=-lrelgraph go -C module build -o ../go ./call
javac -d classes "$ROOT"/bindings/java/relgraph/*.java "$sources/Call.java"
"""
PROGRAMS = {
    "Rust": ["./rust"],
    "Rust again": ["./rust"],
    "C": ["./c"],
    "C++": ["./cpp"],
    "Go": ["./go"],
    "Java": ["java", "--enable-native-access=ALL-UNNAMED", "-cp", "classes", "Call"],
    "Julia": ["julia", f"--project={ROOT}/bindings/julia", f"{ROOT}/benches/bindings/call.jl"],
}


def prepare(documents: Path, encoder: str, built: Path, work: Path) -> None:
    lines = itertools.cycle(documents.read_bytes().splitlines())
    (work / "batch.jsonl").write_bytes(b"\n".join(itertools.islice(lines, SENTENCES)))
    fit = ["fit", f"{work}/batch.jsonl", "-o", f"{work}/model", "--encoder", encoder]
    subprocess.run([built / "relgraph", *fit], check=True)
    os.environ.update(ROOT=str(ROOT), BUILT=str(built), CPATH=f"{ROOT}/include")
    os.environ.update(LIBRARY_PATH=str(work), LD_LIBRARY_PATH=str(work))
    os.environ["RELGRAPH_LIBRARY"] = f"{work}/librelgraph.so"
    subprocess.run(["sh", "-ec", BUILD], cwd=work, check=True)


def call(program: subprocess.Popen[str]) -> tuple[float, float]:
    """The milliseconds of one call, and the sum of its scores."""
    assert program.stdin and program.stdout
    print(file=program.stdin, flush=True)
    nanoseconds, scores = map(float, program.stdout.readline().split())
    return nanoseconds / 1e6, scores


def take_turns(programs: dict[str, subprocess.Popen[str]]) -> Round:
    times, sums = {}, {}
    for name in random.sample(list(programs), len(programs)):
        times[name], sums[name] = call(programs[name])
    if not all(math.isclose(it, sums["Rust"], rel_tol=1e-6) for it in sums.values()):
        raise SystemExit(f"the programs' scores differ: {sums}")
    return times


def launch(work: Path, rounds: int, java_warm_up: int) -> list[Round]:
    with ExitStack() as running:
        programs = {}
        for name in random.sample(list(PROGRAMS), len(PROGRAMS)):
            program = subprocess.Popen(PROGRAMS[name], cwd=work, stdin=PIPE, stdout=PIPE, text=True)
            programs[name] = running.enter_context(program)
            for _ in range(java_warm_up if name == "Java" else WARM_UP):
                call(program)
        return [take_turns(programs) for _ in range(rounds)]


def report(launches: list[list[Round]]) -> None:
    print("| Caller | Milliseconds | Time / Rust's | Quartiles |\n|---|--:|--:|--:|")
    for name in PROGRAMS:
        ratios = sorted(median(it[name] / it["Rust"] for it in rounds) for rounds in launches)
        milliseconds = median(it[name] for rounds in launches for it in rounds)
        quarter = len(ratios) // 4
        quartiles = f"{ratios[quarter]:.3f} to {ratios[-1 - quarter]:.3f}"
        print(f"| {name} | {milliseconds:.1f} | {median(ratios):.3f} | {quartiles} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "documents",
        nargs="?",
        type=Path,
        default=ROOT / "examples-c/data/train.jsonl",
        help="labelled sentences, of which it takes 64, starting over if there are fewer",
    )
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    parser.add_argument("--launches", type=int, default=15)
    parser.add_argument("--rounds", type=int, default=15, help="in each launch")
    parser.add_argument("--java-warm-up", type=int, default=100, help="calls that are not counted")
    parser.add_argument("--built", type=Path, default=ROOT / "target/release", help="Cargo's files")
    args = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        prepare(args.documents, args.encoder, args.built.resolve(), work)
        report([launch(work, args.rounds, args.java_warm_up) for _ in range(args.launches)])


if __name__ == "__main__":
    main()
