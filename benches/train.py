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
from pathlib import Path

import torch
from contexts import Context, Span, of_pairs
from heads import rgcn_layer
from transformers import AutoModel, AutoTokenizer

BATCH = 16
Pair = tuple[Context, list[Span], str]


def time_pytorch(examples: list[Pair], encoder_name: str) -> float:
    labels = sorted({label for *_, label in examples})
    roles = sorted({word.role for context, *_ in examples for word in context.words})
    tokenizer = AutoTokenizer.from_pretrained(encoder_name)
    encoder = AutoModel.from_pretrained(encoder_name).train()
    width = encoder.config.hidden_size
    graph = torch.nn.ModuleList(rgcn_layer(width, len(roles)) for _ in range(4))
    head = torch.nn.Sequential(
        torch.nn.Linear(3 * width, width), torch.nn.Tanh(), torch.nn.Linear(width, len(labels))
    )
    modules = torch.nn.ModuleList([encoder, graph, head])
    optimizer = torch.optim.Adam(modules.parameters(), lr=2e-5, fused=True)

    def step(batch: list[Pair]) -> None:
        inputs = tokenizer(
            [context.text for context, *_ in batch],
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
        for (context, ends, _), rows, places in zip(batch, states, offsets, strict=True):
            spans = torch.tensor(ends + [(word.start, word.end) for word in context.words])
            overlaps = (places[:, 0] < spans[:, 1:]) & (places[:, 1] > spans[:, :1])
            target, source = overlaps.nonzero().T
            index = target[:, None].expand(-1, width)
            empty = rows.new_zeros(len(spans), width)
            pooled.append(empty.scatter_reduce(0, index, rows[source], "amax", include_self=False))
            for node, word in enumerate(context.words, first):
                if word.head >= 0:
                    edges.append((node, first + word.head, roles.index(word.role)))
            for start, end in ends:
                words = enumerate(context.words, first)
                members.append([node for node, w in words if w.start < end and w.end > start])
            first += len(context.words)
        nodes, links = torch.cat([rows[2:] for rows in pooled]), torch.tensor(edges).T
        for layer in graph:
            nodes = layer(nodes, links[:2], links[2]).relu()
        entities = torch.cat([rows[:2] for rows in pooled])
        entities = entities + torch.stack([nodes[member].mean(0) for member in members])
        logits = head(torch.cat([states[:, 0], entities.reshape(len(batch), -1)], 1))
        gold = torch.tensor([labels.index(label) for *_, label in batch])
        torch.autograd.backward(torch.nn.functional.cross_entropy(logits, gold))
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
    documents = [json.loads(line) for line in lines]
    labels = [pair["label"] for document in documents for pair in document["relations"]]
    examples = [
        (c, spans, labels[at]) for c in of_pairs(documents) for at, spans in c.pairs.items()
    ]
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
