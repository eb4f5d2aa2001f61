#!/usr/bin/env python3
"""Times relgraph beside other engines that run the same models. See README.md."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import works
from engines import ENGINES, PLAIN
from peer import tokenizer
from report import Report
from runners import Program, Worker, compiled, programs
from works import Result, Work

ROOT = Path(__file__).resolve().parent.parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("semeval", type=Path, help="a folder with train.jsonl and test.jsonl")
    parser.add_argument("mscorpus", type=Path, help="likewise")
    parser.add_argument("--rounds", type=int, default=2, help="how often each job is timed")
    parser.add_argument("--share", type=float, default=1, help="how much of each job to run")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--precision", default="auto", help="relgraph's")
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased", help="a BERT")
    parser.add_argument("--relgraph", type=Path, default=ROOT / "target/release/relgraph")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/bench")
    return parser.parse_args()


def f32_labels(work: Work, plain: Worker) -> Result:
    path = work.model.with_suffix(f".{work.requests[0].pair_count()}-labels.npy")
    if not path.exists():
        np.save(path, plain.run(work).answers)
    return Result([], np.load(path))


def floor_seconds(work: Work, cache: Path, threads: int) -> float | None:
    """How long the encoder's matrix products take at the processor's highest 8-bit rate."""
    rate = float(subprocess.check_output([compiled("peak", cache, "-march=native")]))
    config = json.loads((work.model / "config.json").read_text())
    width, inner = config["hidden_size"], config["intermediate_size"]
    pieces = sum(len(tokenizer(work.model).encode(c.text)) for c in work.requests[0].contexts)
    products = pieces * config["num_hidden_layers"] * (4 * width + 2 * inner) * width
    return products / (rate * threads) if rate else None


def main() -> None:
    args = parse_arguments()
    relgraph, cache = args.relgraph.resolve(), args.cache.resolve() / Path(args.encoder).name
    cache.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        RAYON_NUM_THREADS=str(args.threads),
        OPENBLAS_NUM_THREADS="1",
        TRANSFORMERS_VERBOSITY="error",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
    )
    corpora = {"semeval": args.semeval, "mscorpus": args.mscorpus}
    models = [works.trained(relgraph, *corpus, args.encoder, cache) for corpus in corpora.items()]
    jobs = works.build(relgraph, models, list(corpora.values()), args.share)

    ours = programs(relgraph, cache, args.threads, args.precision)
    peers = {engine: Worker(engine, args.threads) for engine in ENGINES}
    plain = peers.pop(PLAIN)
    references = {name: f32_labels(jobs[name], plain) for name in corpora}
    results: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for number in range(1, args.rounds + 1):
        for name, work in jobs.items():
            print(f"Round {number} of {args.rounds}: {name}", file=sys.stderr)
            runners: dict[str, Program | Worker] = {**ours, **peers}
            for engine, runner in ({PLAIN: plain} if name == "paper" else runners).items():
                results[name][engine].append(runner.run(work))

    floor = floor_seconds(jobs["encoder"], cache, args.threads)
    report = Report(jobs, results, references, list(ours), list(peers))
    print(report.times(floor), report.agreement(), sep="\n\n")
    sys.exit("\n".join(report.faults()) or None)


if __name__ == "__main__":
    main()
