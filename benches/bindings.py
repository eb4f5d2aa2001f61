#!/usr/bin/env python3
"""Times one call from each language beside the same call from Rust: classifying 64 sentences.

Each program in bindings/ loads the same model. For each line on its standard input it makes a batch
of documents that it holds, classifies it and reads the rows, then prints the nanoseconds that took
and the sum of the scores. Rust's documents are ready beforehand. The programs take turns in a
shuffled order, and a second copy of Rust's shows the noise.
"""

import argparse
import itertools
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SENTENCES = 64
WARM_UP_ROUNDS = 5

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


def take_turns(
    programs: dict[str, subprocess.Popen[str]], shuffler: random.Random
) -> dict[str, float]:
    """The milliseconds of one call from each program."""
    times, sums = {}, {}
    for name in shuffler.sample(list(programs), len(programs)):
        program = programs[name]
        assert program.stdin and program.stdout
        print(file=program.stdin, flush=True)
        nanoseconds, sums[name] = map(float, program.stdout.readline().split())
        times[name] = nanoseconds / 1e6
    if not all(math.isclose(it, sums["Rust"], rel_tol=1e-6) for it in sums.values()):
        raise SystemExit(f"the programs' scores differ: {sums}")
    return times


def measure(work: Path, seconds: float) -> list[dict[str, float]]:
    with ExitStack() as running:
        programs = {
            name: running.enter_context(
                subprocess.Popen(
                    command, cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
                )
            )
            for name, command in PROGRAMS.items()
        }
        shuffler = random.Random(0)
        for _ in range(WARM_UP_ROUNDS):
            take_turns(programs, shuffler)
        end = time.monotonic() + seconds
        rounds = [take_turns(programs, shuffler)]
        while time.monotonic() < end:
            rounds.append(take_turns(programs, shuffler))
        return rounds


def report(rounds: list[dict[str, float]]) -> None:
    print(f"Medians of {len(rounds)} rounds. Each time is divided by Rust's in the same round.\n")
    print("| Caller | Milliseconds | Time / Rust's | 95% interval |\n|---|--:|--:|--:|")
    # The ranks between which the true median lies, by the sign test.
    margin = max(0, math.floor(len(rounds) / 2 - 0.98 * math.sqrt(len(rounds))) - 1)
    for name in PROGRAMS:
        ratios = sorted(times[name] / times["Rust"] for times in rounds)
        milliseconds = statistics.median(times[name] for times in rounds)
        interval = f"{ratios[margin]:.3f} to {ratios[-1 - margin]:.3f}"
        print(f"| {name} | {milliseconds:.1f} | {statistics.median(ratios):.3f} | {interval} |")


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
    parser.add_argument("--seconds", type=float, default=100, help="how long to measure")
    parser.add_argument("--built", type=Path, default=ROOT / "target/release", help="Cargo's files")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        prepare(args.documents, args.encoder, args.built.resolve(), Path(folder))
        report(measure(Path(folder), args.seconds))


if __name__ == "__main__":
    main()
