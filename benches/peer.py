"""A relation classifier on another engine: tokenise, encode, pool both entities, apply a layer."""

import json
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from engines import ENGINES, Floats
from tokenizers import Tokenizer

BUDGETS = [128, 256, 512, 1024, 2048]
TUNING_DOCUMENTS = 192


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def batches(pieces: list[list[int]], budget: int) -> Iterator[list[int]]:
    """Indices, longest first, in groups that fit the budget once they are padded."""
    order = sorted(range(len(pieces)), key=lambda index: -len(pieces[index]))
    start = 0
    while start < len(order):
        count = max(1, budget // len(pieces[order[start]]))
        yield order[start : start + count]
        start += count


class Peer:
    """`streams` batches run at once, and share the threads between them."""

    def __init__(self, engine: str, model: Path, cache: Path, threads: int, streams: int) -> None:
        self.encode = ENGINES[engine](model, cache, threads, streams)
        self.streams, self.pool = streams, ThreadPoolExecutor(streams)
        self.tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
        self.labels = json.loads((model / "classifier.json").read_text())["labels"]
        width = json.loads((model / "config.json").read_text())["hidden_size"]
        # Only the layer's cost matters here.
        self.layer = np.random.default_rng(0).random((2 * width, len(self.labels)), np.float32)

    def vectors(self, documents: list[Any], budget: int) -> Floats:
        encodings = self.tokenizer.encode_batch([document["text"] for document in documents])
        pieces = [encoding.ids for encoding in encodings]

        def pool(index: int, states: Floats) -> Floats:
            starts, ends = np.array(encodings[index].offsets).T
            means = [
                states[: len(starts)][(starts < entity["end"]) & (ends > entity["start"])].mean(0)
                for entity in documents[index]["entities"]
            ]
            pairs = documents[index]["relations"]
            rows = [(means[pair["head"]], means[pair["tail"]]) for pair in pairs]
            return np.array(rows, np.float32).reshape(len(rows), len(self.layer))

        def run(batch: list[int]) -> list[tuple[int, Floats]]:
            states = self.encode([pieces[index] for index in batch])
            return [(index, pool(index, own)) for index, own in zip(batch, states, strict=True)]

        groups = batches(pieces, budget)
        done = self.pool.map(run, groups) if self.streams > 1 else map(run, groups)
        pooled = dict(item for batch in done for item in batch)
        return np.concatenate([pooled[index] for index in range(len(documents))])

    def classify(self, lines: list[str], budget: int) -> list[str]:
        scores = self.vectors([json.loads(line) for line in lines], budget) @ self.layer
        return [self.labels[best] for best in scores.argmax(1)]


def tune(peers: list[Peer], lines: list[str]) -> tuple[Peer, int]:
    """The fastest peer and budget on documents of middling length. This is also the warm-up."""
    lengths = [len(peers[0].tokenizer.encode(json.loads(line)["text"])) for line in lines]
    ordered = [line for _, line in sorted(zip(lengths, lines, strict=True))]
    sample = ordered[max(0, len(lines) - TUNING_DOCUMENTS) // 2 :][:TUNING_DOCUMENTS]
    times = {(peer, budget): math.inf for peer in peers for budget in BUDGETS}
    # Every setting runs once, and then the best three again.
    for count in (len(times), 3):
        for peer, budget in sorted(times, key=times.__getitem__)[:count]:
            taken = seconds(partial(peer.classify, sample, budget))
            times[peer, budget] = min(times[peer, budget], taken)
    return min(times, key=times.__getitem__)


def serve(
    pipe: Connection, engine: str, model: Path, cache: Path, threads: int, lines: list[str]
) -> None:
    """Sends its best setting and some vectors, then times each list of lines that it is sent."""
    peers = [Peer(engine, model, cache, threads, streams) for streams in sorted({1, threads})]
    best, budget = tune(peers, lines)
    quickest = min(
        peers, key=lambda peer: seconds(lambda: [peer.classify([line], 1) for line in lines[:10]])
    )
    probe = best.vectors([json.loads(line) for line in lines[:32]], budget)
    pipe.send((f"{best.streams} at a time, of {budget} pieces", probe))
    with suppress(EOFError):
        while lines := pipe.recv():
            peer = quickest if len(lines) == 1 else best
            pipe.send(seconds(partial(peer.classify, lines, budget)))
