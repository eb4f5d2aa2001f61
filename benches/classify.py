#!/usr/bin/env python3
"""Times `relgraph classify` beside other engines that run the same BERT. See README.md."""

import argparse
import hashlib
import json
import multiprocessing
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
import peer
from engines import ENGINES, Floats

ROOT = Path(__file__).resolve().parent.parent
LATENCY_DOCUMENTS = 50
WARM_UP_DOCUMENTS = 5
LEAST_COSINE = 0.8


@dataclass
class Program:
    """A relgraph process. Its command lacks only the documents' path."""

    name: str
    command: list[str]
    setting: str = "its own"
    peak_bytes: int = 0
    times: list[float] = field(default_factory=list)

    def run(self, path: Path, lines: list[str]) -> None:
        start = time.perf_counter()
        with subprocess.Popen([*self.command, path], stdout=subprocess.PIPE) as process:
            answers = sum(b'"label"' in line for line in process.stdout or [])
            _, status, usage = os.wait4(process.pid, 0)
        self.times.append(time.perf_counter() - start)
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * 1024)
        if status != 0 or answers != sum(map(pair_count, lines)):
            sys.exit(f"{self.name} did not answer every pair")

    def latencies(self, lines: list[str]) -> list[float]:
        pipe, times = subprocess.PIPE, []
        with subprocess.Popen([*self.command, "-"], stdin=pipe, stdout=pipe) as process:
            assert process.stdin and process.stdout
            for line in lines:
                pairs, start = pair_count(line), time.perf_counter()
                process.stdin.write(f"{line}\n".encode())
                process.stdin.flush()
                for _ in range(pairs):
                    process.stdout.readline()
                times.append(time.perf_counter() - start)
        return times


class Worker:
    """A peer in a process of its own, loaded and tuned before any timing."""

    peak_bytes = 0

    def __init__(self, name: str, model: Path, cache: Path, threads: int, lines: list[str]) -> None:
        print(f"Loading and tuning {name}", file=sys.stderr)
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        arguments = (far_end, name, model, cache, threads, lines)
        context.Process(target=peer.serve, args=arguments, daemon=True).start()
        far_end.close()
        self.name, (self.setting, self.vectors) = name, self.pipe.recv()
        self.times: list[float] = []

    def seconds(self, lines: list[str]) -> float:
        self.pipe.send(lines)
        return float(self.pipe.recv())

    def run(self, _path: Path, lines: list[str]) -> None:
        self.times.append(self.seconds(lines))

    def latencies(self, lines: list[str]) -> list[float]:
        return [self.seconds([line]) for line in lines]


def pair_count(line: str) -> int:
    return len(json.loads(line)["relations"])


def cosine(a: Floats, b: Floats) -> float:
    return float(np.mean((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)))


def programs(relgraph: Path, model: Path, cache: Path, threads: int) -> list[Program]:
    options = ["--model", str(model), "--device", "cpu", "--threads", str(threads)]
    found = [Program("relgraph classify", [str(relgraph), "classify", *options])]
    library, program = relgraph.with_name("librelgraph.a"), cache / "classify"
    if not library.exists():
        print(f"Leaving out the C ABI: there is no {library}", file=sys.stderr)
        return found
    sources = ["-I", ROOT / "include", ROOT / "benches/classify.c", library]
    subprocess.run(
        ["cc", "-O2", *map(str, sources), "-lm", "-ldl", "-lpthread", "-o", program], check=True
    )
    return [*found, Program("relgraph, C ABI", [str(program), str(model), str(threads)])]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="one sentence each, with listed pairs")
    parser.add_argument("model", type=Path, help="a relgraph model on a BERT encoder")
    parser.add_argument("--relgraph", type=Path, default=ROOT / "target/release/relgraph")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    config = json.loads((args.model / "config.json").read_text())
    if (config.get("model_type", "bert"), config.get("hidden_act", "gelu")) != ("bert", "gelu"):
        sys.exit("the model's encoder must be a BERT with GELU")
    lines = [line for line in args.documents.read_text("utf-8-sig").split("\n") if line.strip()]
    # The manifest has the checksum of every file.
    key = hashlib.sha256((args.model / "manifest.json").read_bytes()).hexdigest()[:12]
    cache = ROOT / "target/bench" / key
    cache.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        RAYON_NUM_THREADS=str(args.threads),
        OPENBLAS_NUM_THREADS="1",
        TRANSFORMERS_VERBOSITY="error",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
    )

    ours = programs(args.relgraph.resolve(), args.model, cache, args.threads)
    workers = [Worker(name, args.model, cache, args.threads, lines) for name in ENGINES]
    for worker in workers[:-1]:
        agreement = cosine(worker.vectors, workers[-1].vectors)
        print(f"{worker.name}: cosine {agreement:.3f} with {workers[-1].name}", file=sys.stderr)
        if not agreement >= LEAST_COSINE:
            sys.exit("they do not compute the same encoder")

    runners: list[Program | Worker] = [*ours, *workers]
    singles = [line for line in lines if pair_count(line)][:LATENCY_DOCUMENTS]
    latencies: dict[str, list[float]] = {runner.name: [] for runner in runners}
    for repeat in range(args.repeats):
        print(f"Round {repeat + 1} of {args.repeats}", file=sys.stderr)
        for runner in runners:
            runner.run(args.documents, lines)
            taken = runner.latencies(singles[:WARM_UP_DOCUMENTS] + singles)
            latencies[runner.name] += taken[-len(singles) :]

    layers = config["num_hidden_layers"]
    print(f"{len(lines)} documents, {layers} layers, {args.threads} threads\n")
    print(f"| Engine | Seconds, median of {args.repeats} (range) | Time / relgraph's ", end="")
    print("| One sentence, ms | Peak MB | Batches |\n|---|--:|--:|--:|--:|---|")
    for runner in runners:
        times = runner.times
        cells = [
            runner.name,
            f"{median(times):.2f} ({min(times):.2f} to {max(times):.2f})",
            f"{median(times) / median(ours[0].times):.2f}",
            f"{1000 * median(latencies[runner.name]):.1f}",
            f"{runner.peak_bytes / 1e6:.0f}" if runner.peak_bytes else "",
            runner.setting,
        ]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
