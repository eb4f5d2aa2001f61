"""relgraph's work on another engine: tokenise, encode batches sorted by length, apply the head."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

import heads
import numpy as np
from contexts import Context
from engines import ENGINES, PLAIN, Encode, Floats
from tokenizers import Tokenizer
from works import Result, Work

BUDGETS = [256, 512, 1024]
TUNING_CONTEXTS = 96
TUNING_REQUESTS = 20
PAPER_BATCH = 16


@dataclass(frozen=True)
class Setting:
    streams: int
    """How many batches run at once. They share the threads."""
    budget: int
    """The pieces of a batch, with its padding."""


def batches(lengths: list[int], budget: int, least: int) -> Iterator[list[int]]:
    """Indices, longest first, in groups that fit the budget once they are padded."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        count = max(least, budget // lengths[order[start]])
        yield order[start : start + count]
        start += count


@cache
def encoder(engine: str, model: Path, threads: int, streams: int) -> Encode:
    exports = model.with_suffix(".exports")
    exports.mkdir(exist_ok=True)
    return ENGINES[engine](model, exports, threads, streams)


@cache
def tokenizer(model: Path) -> Tokenizer:
    return Tokenizer.from_file(str(model / "tokenizer.json"))


@cache
def head(model: Path, by: str | None, is_plain: bool, threads: int) -> heads.Head:
    if by is None:
        return heads.Classifier(model, is_plain, threads)
    return heads.path_vectors if by == "path" else heads.first_states


class Peer:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads
        self.pools = {streams: ThreadPoolExecutor(streams) for streams in {1, threads}}

    def answer(self, work: Work, contexts: list[Context], setting: Setting) -> tuple[float, Floats]:
        """The time taken, and each pair's scores or vector."""
        encode = encoder(self.engine, work.model, self.threads, setting.streams)
        finish = head(work.model, work.by, self.engine == PLAIN, self.threads // setting.streams)
        split = tokenizer(work.model)
        start = time.perf_counter()
        encodings = split.encode_batch([context.text for context in contexts])
        if work.is_encoder_alone:
            start = time.perf_counter()

        def run(batch: list[int]) -> Floats:
            states = encode([encodings[at].ids for at in batch])
            pieces = [encodings[at].offsets for at in batch]
            return finish([contexts[at] for at in batch], pieces, states)

        least = PAPER_BATCH if self.engine == PLAIN else 1
        groups = list(batches([len(encoding) for encoding in encodings], setting.budget, least))
        spread = self.pools[setting.streams].map if len(groups) > 1 else map
        rows = np.concatenate(list(spread(run, groups)))
        places = [place for batch in groups for at in batch for place in contexts[at].pairs]
        rows = rows[np.argsort(places)]
        return time.perf_counter() - start, rows

    def run(self, work: Work, setting: Setting) -> Result:
        self.answer(work, work.requests[0].contexts[:2], setting)
        answers = [self.answer(work, request.contexts, setting) for request in work.requests]
        rows = np.concatenate([rows for _, rows in answers])
        return Result([seconds for seconds, _ in answers], rows if work.by else rows.argmax(1))

    def fastest(self, work: Work, settings: list[Setting]) -> Setting:
        """Every setting runs once, and then the best three again."""
        times = {setting: sum(self.run(work, setting).seconds) for setting in settings}
        for setting in sorted(times, key=times.__getitem__)[:3]:
            times[setting] = min(times[setting], sum(self.run(work, setting).seconds))
        return min(times, key=times.__getitem__)

    def tune(self, work: Work) -> Setting:
        if self.engine == PLAIN:
            return Setting(self.threads, 0)
        if len(work.requests) > 1:
            sample = replace(work, requests=work.requests[:TUNING_REQUESTS])
            return self.fastest(sample, [Setting(streams, BUDGETS[0]) for streams in self.pools])
        # Contexts of middling length need as little padding as those of a whole sorted file.
        request = work.requests[0]
        ordered = sorted(request.contexts, key=lambda c: len(tokenizer(work.model).encode(c.text)))
        middling = ordered[max(0, len(ordered) - TUNING_CONTEXTS) // 2 :][:TUNING_CONTEXTS]
        settings = [Setting(streams, budget) for streams in self.pools for budget in BUDGETS]
        return self.fastest(replace(work, requests=[replace(request, contexts=middling)]), settings)


def serve(pipe: Connection, engine: str, threads: int) -> None:
    """Runs each work that it is sent. It is tuned on the first with one request, and with many."""
    peer = Peer(engine, threads)
    settings: dict[bool, Setting] = {}
    with suppress(EOFError):
        while work := pipe.recv():
            is_whole = len(work.requests) == 1
            if is_whole not in settings:
                settings[is_whole] = peer.tune(work)
            pipe.send(peer.run(work, settings[is_whole]))
