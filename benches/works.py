"""The jobs that speed.py times, and the models that they run on."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import contexts
from contexts import Context, Document
from numpy.typing import NDArray
from tokenizers import Tokenizer

SINGLE_SENTENCES = 300
LONG_CONTEXTS = 24
LONG_PIECES = 400
PAPER_PAIRS = 256
ENCODED_SENTENCES = 900
# Short training is enough to time a model, and leaves it more easily swayed by rounding.
TRAINING = {
    "semeval": (None, "--graph none --shots 100 --batch-size 16"),
    "mscorpus": (40, "--graph dep --no-types --batch-size 48"),
}


@dataclass
class Request:
    """The same pairs as relgraph gets them, and as the others do."""

    documents: list[Document]
    contexts: list[Context]

    def pair_count(self) -> int:
        return sum(len(context.pairs) for context in self.contexts)


@dataclass
class Work:
    model: Path
    requests: list[Request]
    by: str | None = None
    """What to embed by, unless the work is to classify."""

    @property
    def is_encoder_alone(self) -> bool:
        return self.by == "sentence"


@dataclass
class Result:
    seconds: list[float]
    """For each request."""
    answers: NDArray[Any]
    """Each pair's vector, or the index of its label."""
    start_seconds: float = 0
    peak_bytes: int = 0


def read(path: Path) -> list[Document]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def as_lines(documents: list[Document]) -> bytes:
    return "".join(f"{json.dumps(document)}\n" for document in documents).encode()


def without(documents: list[Document], *keys: str) -> list[Document]:
    return [{key: value for key, value in each.items() if key not in keys} for each in documents]


def request(documents: list[Document]) -> Request:
    return Request(documents, contexts.shared(contexts.of_pairs(documents)))


def trained(relgraph: Path, name: str, corpus: Path, encoder: str, cache: Path) -> Path:
    model, (count, options) = cache / name, TRAINING[name]
    if not model.exists():
        command = [str(relgraph), "train", "-", "-o", str(model), "--encoder", encoder]
        command += ["--epochs=1", "--learning-rate=1e-4", *options.split()]
        subprocess.run(command, input=as_lines(read(corpus / "train.jsonl")[:count]), check=True)
    return model


def long_documents(documents: list[Document], model: Path) -> Iterator[Document]:
    """Runs of sentences, each with a pair that spans it."""
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    text, first = "", documents[0]["entities"][0]
    for document in documents:
        first = first if text else document["entities"][0]
        last = {key: len(text) + document["entities"][1][key] for key in ("start", "end")}
        text += f"{document['text']} "
        if len(tokenizer.encode(text)) >= LONG_PIECES - 10:
            pair = {"head": 0, "tail": 1}
            yield {"text": text.strip(), "entities": [first, last], "relations": [pair]}
            text = ""


def paths(relgraph: Path, documents: list[Document]) -> Request:
    """Of documents with one pair each, those whose pair has a path."""
    command = [str(relgraph), "trim", "-", "--graph=amr"]
    output = subprocess.run(command, input=as_lines(documents), capture_output=True, check=True)
    lines = map(json.loads, output.stdout.splitlines())
    kept = [both for both in zip(documents, lines, strict=True) if both[1]["edges"]]
    found = contexts.shared(contexts.of_paths([line for _, line in kept]))
    return Request([document for document, _ in kept], found)


def build(relgraph: Path, models: list[Path], corpora: list[Path], share: float) -> dict[str, Work]:
    """`share` is how much of each job to keep."""

    def some(count: int) -> int:
        return max(2, round(count * share))

    tests = [read(corpus / "test.jsonl") for corpus in corpora]
    parsed, papers = (test[: some(len(test))] for test in tests)
    sentences, papers, (model, graph_model) = without(parsed, "amr"), without(papers, "amr"), models
    singles = [request([document]) for document in sentences[: some(SINGLE_SENTENCES)]]
    long = list(islice(long_documents(tests[0], model), some(LONG_CONTEXTS)))
    alone = list(contexts.of_pairs(papers))
    return {
        "semeval": Work(model, [request(sentences)]),
        "mscorpus": Work(graph_model, [request(papers)]),
        "paper": Work(
            graph_model, [Request([], alone[:: max(1, len(alone) // some(PAPER_PAIRS))])]
        ),
        "singles": Work(model, singles),
        "long": Work(model, [request(long)]),
        "paths": Work(model, [paths(relgraph, without(parsed, "conllu"))], "path"),
        "encoder": Work(model, [request(sentences[: some(ENCODED_SENTENCES)])], "sentence"),
    }
