#!/usr/bin/env python3
"""Times an epoch of `relgraph train` beside the way of Gururaja et al. (2023).

That way is PyTorch and PyTorch Geometric in f32, with one forward pass for each pair. Both sides
train the same encoder with a four-layer R-GCN over the dependency trees, with full matrices and no
inverse edges, at 16 pairs a step. relgraph is timed as a whole process, and PyTorch's steps alone.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

# PyTorch Geometric calls this as it loads, and recent versions of PyTorch have no TorchScript.
vars(torch.jit).setdefault("script", lambda function: function)
from torch_geometric.nn import RGCNConv

BATCH = 16


@dataclass
class Word:
    start: int
    end: int
    head: int
    role: str


@dataclass
class Pair:
    context: str
    words: list[Word]
    spans: list[tuple[int, int]]
    label: str


def sentences(document: dict[str, Any]) -> Iterator[list[Word]]:
    at = 0
    for block in document["conllu"].strip("\n").split("\n\n"):
        words = []
        for fields in (line.split("\t") for line in block.split("\n")):
            if fields[0].isdigit():
                start = document["text"].index(fields[1], at)
                at = start + len(fields[1])
                words.append(Word(start, at, int(fields[6]) - 1, fields[7]))
        yield words


def pairs(document: dict[str, Any]) -> Iterator[Pair]:
    parsed = list(sentences(document))
    for relation in document["relations"]:
        ends = [document["entities"][relation[end]] for end in ("head", "tail")]
        low, high = min(end["start"] for end in ends), max(end["end"] for end in ends)
        run = [words for words in parsed if words[0].start < high and words[-1].end > low]
        shift = run[0][0].start
        joined: list[Word] = []
        for words in run:
            first = len(joined)
            for word in words:
                head = word.head + first if word.head >= 0 else -1
                joined.append(Word(word.start - shift, word.end - shift, head, word.role))
        spans = [(end["start"] - shift, end["end"] - shift) for end in ends]
        yield Pair(document["text"][shift : run[-1][-1].end], joined, spans, relation["label"])


def time_pytorch(examples: list[Pair], encoder_name: str) -> float:
    labels = sorted({pair.label for pair in examples})
    roles = sorted({word.role for pair in examples for word in pair.words})
    tokenizer = AutoTokenizer.from_pretrained(encoder_name)
    encoder = AutoModel.from_pretrained(encoder_name).train()
    width = encoder.config.hidden_size
    graph = torch.nn.ModuleList(RGCNConv(width, width, len(roles)) for _ in range(4))
    head = torch.nn.Sequential(
        torch.nn.Linear(3 * width, width), torch.nn.Tanh(), torch.nn.Linear(width, len(labels))
    )
    modules = torch.nn.ModuleList([encoder, graph, head])
    optimizer = torch.optim.Adam(modules.parameters(), lr=2e-5, fused=True)

    def step(batch: list[Pair]) -> None:
        inputs = tokenizer(
            [pair.context for pair in batch],
            padding=True,
            truncation=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping")
        states = encoder(**inputs).last_hidden_state
        # Each pair's two entities and then its words, as the maximum over their pieces.
        pooled, edges, members = [], [], []
        first = 0
        for pair, rows, places in zip(batch, states, offsets, strict=True):
            spans = torch.tensor(pair.spans + [(word.start, word.end) for word in pair.words])
            overlaps = (places[:, 0] < spans[:, 1:]) & (places[:, 1] > spans[:, :1])
            target, source = overlaps.nonzero().T
            index = target[:, None].expand(-1, width)
            empty = rows.new_zeros(len(spans), width)
            pooled.append(empty.scatter_reduce(0, index, rows[source], "amax", include_self=False))
            for node, word in enumerate(pair.words, first):
                if word.head >= 0:
                    edges.append((node, first + word.head, roles.index(word.role)))
            for start, end in pair.spans:
                words = enumerate(pair.words, first)
                members.append([node for node, w in words if w.start < end and w.end > start])
            first += len(pair.words)
        nodes, links = torch.cat([rows[2:] for rows in pooled]), torch.tensor(edges).T
        for layer in graph:
            nodes = layer(nodes, links[:2], links[2]).relu()
        entities = torch.cat([rows[:2] for rows in pooled])
        entities = entities + torch.stack([nodes[member].mean(0) for member in members])
        logits = head(torch.cat([states[:, 0], entities.reshape(len(batch), -1)], 1))
        gold = torch.tensor([labels.index(pair.label) for pair in batch])
        torch.nn.functional.cross_entropy(logits, gold).backward()
        optimizer.step()
        optimizer.zero_grad()

    step(examples[:BATCH])
    began = time.perf_counter()
    for start in range(0, len(examples), BATCH):
        step(examples[start : start + BATCH])
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="labelled documents with `conllu`")
    parser.add_argument("--documents", type=int, help="use only this many")
    parser.add_argument("--encoder", default="google-bert/bert-base-uncased")
    parser.add_argument("--relgraph", default="target/release/relgraph")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    lines = args.train.read_text(encoding="utf-8").splitlines()[: args.documents]
    examples = [pair for line in lines for pair in pairs(json.loads(line))]
    random.Random(0).shuffle(examples)
    torch.set_num_threads(args.threads)
    theirs = time_pytorch(examples, args.encoder)
    print(f"{len(examples)} pairs\nPyTorch and PyG: {theirs:.1f} s", flush=True)
    for name, preset in [("--paper", ["--paper", f"--batch-size={BATCH}"]), ("defaults", [])]:
        with tempfile.TemporaryDirectory() as folder:
            command = [args.relgraph, "train", "-", "-o", f"{folder}/model", *preset]
            command += ["--epochs=1", "--graph=dep", "--no-types"]
            command += [f"--encoder={args.encoder}", f"--threads={args.threads}"]
            began = time.perf_counter()
            subprocess.run(command, input="\n".join(lines).encode(), check=True)
            ours = time.perf_counter() - began
        print(f"relgraph, {name}: {ours:.1f} s, {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
