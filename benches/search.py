#!/usr/bin/env python3
"""Times relgraph's exact search beside faiss's flat index, and checks that they agree.

Build relgraph's side first: cargo build --release --example search

faiss's OpenBLAS may not recognise a recent processor. With AVX-512, set OPENBLAS_CORETYPE=SkylakeX.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]

# Two f32 sums of the same products differ by less than this, so closer neighbours may swap.
TIE = 1e-6


def made_up(kind: str, count: int, width: int) -> Vectors:
    random = np.random.default_rng(0)
    vectors: Vectors = random.standard_normal((count, width), dtype=np.float32)
    if kind == "clustered":
        centres = 2 * random.standard_normal((20, width), dtype=np.float32)
        centres += 2 * random.standard_normal(width, dtype=np.float32)
        vectors += centres[random.integers(len(centres), size=count)]
    elif kind == "crowded":
        # Closer together than 8-bit products can tell apart, and most of them at one centre.
        centres = 10 * random.standard_normal((6, width), dtype=np.float32)
        vectors += centres[random.choice(len(centres), size=count, p=[0.8] + 5 * [0.04])]
    faiss.normalize_L2(vectors)
    return vectors


def count_ties(pool: Vectors, queries: Vectors, ours: Rows, theirs: Rows) -> int:
    """Exits unless the neighbours differ only where their similarities tie."""
    exact = queries.astype(np.float64)
    found, expected = (np.einsum("qw,qkw->qk", exact, pool[rows]) for rows in (ours, theirs))
    gap = np.abs(found - expected).max()
    if gap > TIE or any(len(set(rows)) < len(rows) for rows in ours):
        sys.exit(f"the neighbours differ, by up to {gap:.2g} in similarity")
    return int((ours != theirs).sum())


def compare(name: str, vectors: Vectors, options: argparse.Namespace) -> None:
    queries, pool = vectors[: options.queries], vectors[options.queries :]
    index = faiss.IndexFlatIP(pool.shape[1])
    start = time.perf_counter()
    index.add(pool)
    their_adding = time.perf_counter() - start

    our_times, their_times = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "pool"), Path(folder, "queries")]
        pool.tofile(files[0])
        queries.tofile(files[1])
        command = [options.program, *files, str(pool.shape[1]), str(options.k)]
        # Rayon and OpenMP get the same number of threads.
        environment = os.environ | {"RAYON_NUM_THREADS": str(options.threads)}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as program:
            assert program.stdin and program.stdout
            our_adding = float(program.stdout.readline())
            for _ in range(options.rounds):
                start = time.perf_counter()
                _, theirs = index.search(queries, options.k)
                their_times.append(time.perf_counter() - start)
                print(file=program.stdin, flush=True)
                seconds, ours = json.loads(program.stdout.readline())
                our_times.append(seconds)

    ties = count_ties(pool, queries, np.array(ours), theirs)
    our_time, their_time = statistics.median(our_times), statistics.median(their_times)
    print(
        f"{name}: {len(pool):,} vectors of {pool.shape[1]}, {len(queries):,} queries, "
        f"k {options.k}, {options.threads} threads\n"
        f"  relgraph  search {our_time:.3f} s  add {our_adding:.3f} s\n"
        f"  faiss     search {their_time:.3f} s  add {their_adding:.3f} s\n"
        f"  {their_time / our_time:.1f} times as fast; the same neighbours, "
        f"but for {ties} of {theirs.size:,} that tie within {TIE}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="target/release/examples/search")
    parser.add_argument("--npy", type=Path, help="real vectors, of which the first are the queries")
    parser.add_argument("--vectors", type=int, default=200_000)
    parser.add_argument("--width", type=int, default=768)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    faiss.omp_set_num_threads(options.threads)
    if options.npy:
        compare(options.npy.name, np.load(options.npy), options)
    else:
        for kind in ("uniform", "clustered", "crowded"):
            compare(kind, made_up(kind, options.queries + options.vectors, options.width), options)


if __name__ == "__main__":
    main()
