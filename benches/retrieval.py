#!/usr/bin/env python3
"""Trains each retriever, and scores the vote of its nearest neighbours and its graph similarity.

Prints the tables of docs/accuracy.md and draws its plot. Models and neighbours are kept in the
work folder, so a second run does only what is missing.
"""

import argparse
import json
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

KS = (1, 3, 5, 10, 15, 20, 30)


@dataclass(frozen=True)
class Retriever:
    title: str
    by: str
    # The options of `train`, if it is trained, and the retriever that it starts from.
    training: str = ""
    start: str = ""
    is_plotted: bool = False

    def reads_labels(self) -> bool:
        return self.by == "relation"


RETRIEVERS = {
    "sentence": Retriever("Sentence", "sentence", is_plotted=True),
    "entities": Retriever("Entity-prompted", "entities", is_plotted=True),
    "path": Retriever("Path, untrained", "path", is_plotted=True),
    "tagsim": Retriever("TAGSim", "path", "--arch tagsim", is_plotted=True),
    "tension": Retriever("TAGSim, tension", "path", "--arch tagsim --objective tension"),
    "amrsim-paper": Retriever("AMRSim as in the paper", "path", "--arch amrsim --paper"),
    "tagsim-paper": Retriever(
        "TAGSim as in the paper", "path", "--arch tagsim --paper", "amrsim-paper"
    ),
    "amrsim": Retriever("AMRSim", "graph", "--arch amrsim"),
    "graph": Retriever("FTSim without text", "relation", "--arch graph", "tagsim"),
    "pure": Retriever("PURE", "relation", "--arch markers --graph none", is_plotted=True),
    "ftsim": Retriever("FTSim", "relation", "--arch markers --graph amr", "tagsim", True),
}


@dataclass(frozen=True)
class Corpus:
    title: str
    none_label: str
    epochs: int


CORPORA = {"semeval": Corpus("SemEval", "Other", 4), "scierc": Corpus("SciERC", "none", 2)}


@dataclass(frozen=True)
class Bench:
    relgraph: Path
    data: Path
    work: Path
    encoder: str
    split: str

    def run(self, *arguments: str | Path) -> str:
        return subprocess.check_output([self.relgraph, *arguments], text=True)

    def kept(self, name: str, *arguments: str | Path) -> Path:
        """The file of a command's output."""
        path = self.work / name
        if not path.exists():
            path.write_text(self.run(*arguments))
        return path

    def documents(self, corpus: str, split: str) -> Path:
        """In Han et al.'s form, where a pair's order gives its direction."""
        source = self.data / "corpora" / corpus / f"{split}.jsonl"
        options = ["--from", "documents", "--direction", "given"]
        return self.kept(f"{corpus}-{split}.jsonl", "convert", source, *options)

    def model(self, corpus: str, name: str, option: str = "--model") -> list[str | Path]:
        """The options that name the retriever's network, which is trained first if need be."""
        retriever = RETRIEVERS.get(name)
        if not retriever or not retriever.training:
            return ["--encoder", self.encoder]
        folder = self.work / f"{corpus}-{name}"
        if not folder.exists():
            options = [*retriever.training.split(), *self.model(corpus, retriever.start, "--from")]
            if retriever.reads_labels():
                options += ["--no-types", "--epochs", str(CORPORA[corpus].epochs)]
                options += ["--dev", self.documents(corpus, "dev")]
            self.run("train", self.documents(corpus, "train"), "-o", folder, *options)
        return [option, folder]

    def neighbours(self, corpus: str, name: str, *options: str) -> list[list[str]]:
        """The labels of each query's neighbours, nearest first."""
        index = self.work / f"{corpus}-{name}.index"
        if not index.exists():
            network = [*self.model(corpus, name), "--by", RETRIEVERS[name].by]
            self.run("index", self.documents(corpus, "train"), "-o", index, *network)
        queries = self.documents(corpus, self.split)
        file = f"{corpus}-{name}-{self.split}{''.join(options)}.jsonl"
        lines = self.kept(file, "retrieve", queries, "--index", index, *options).open()
        return [[near["label"] for near in json.loads(line)["neighbours"]] for line in lines]

    def micro_f1(self, corpus: str, neighbours: list[list[str]], k: int) -> float:
        """Of the vote of `k`, without "no relation". A tie goes to the nearest, as in relgraph."""
        documents = map(json.loads, self.documents(corpus, self.split).open())
        gold = np.array([pair["label"] for each in documents for pair in each["relations"]])
        votes = np.array([Counter(labels[:k]).most_common(1)[0][0] for labels in neighbours])
        is_real, is_found = (labels != CORPORA[corpus].none_label for labels in (gold, votes))
        return float(200 * (is_real & (gold == votes)).sum() / (is_real.sum() + is_found.sum()))

    def pearson(self, name: str, task: str) -> float:
        """Of the cosines of BAMBOO's pairs of graphs with people's scores."""
        folder = self.data / "amr" / "bamboo" / task
        scores, vectors = np.loadtxt(folder / f"{self.split}.y"), []
        for side in ("src", "tgt"):
            graphs, file = folder / "main" / f"{side}.{self.split}.amr", self.work / "graphs.npy"
            self.run("embed", graphs, "--by", "graph", "--npy", file, *self.model("semeval", name))
            # A dummy graph follows the last score.
            vectors.append(np.load(file)[: len(scores)])
        # SICK's first row is its table's header.
        rows = slice(task == "sick", None)
        cosines = (vectors[0] * vectors[1]).sum(axis=1)
        return float(100 * np.corrcoef(cosines[rows], scores[rows])[0, 1])


def plot(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "relgraph"})
    figure, panels = plt.subplots(1, len(curves), figsize=(9, 3.4), squeeze=False)
    for panel, (corpus, by_name) in zip(panels[0], curves.items(), strict=True):
        for name, curve in by_name.items():
            if RETRIEVERS[name].is_plotted:
                panel.plot(KS, curve, marker=".", label=RETRIEVERS[name].title)
        panel.set(title=CORPORA[corpus].title, xlabel="Neighbours, k", xticks=KS)
    panels[0][0].set_ylabel("Micro-F1 of the vote")
    panels[0][-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None, "Creator": None})


def row(title: str, figures: list[float]) -> None:
    print(f"| {title} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("relgraph", type=Path)
    parser.add_argument("data", type=Path, help="holds corpora/NAME/SPLIT.jsonl and amr/bamboo")
    parser.add_argument("work", type=Path)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--only", nargs="+", choices=RETRIEVERS, default=list(RETRIEVERS))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.relgraph, args.data, args.work, args.encoder, args.split)

    print("| Retriever |", " | ".join(CORPORA[corpus].title for corpus in args.corpora), "|")
    drawn = {each: bench.neighbours(each, "sentence", "--random") for each in args.corpora}
    row("Random", [bench.micro_f1(corpus, labels, 10) for corpus, labels in drawn.items()])
    curves: dict[str, dict[str, list[float]]] = {corpus: {} for corpus in args.corpora}
    for name in (name for name in args.only if RETRIEVERS[name].by != "graph"):
        for corpus, by_name in curves.items():
            neighbours = bench.neighbours(corpus, name, "-k", str(KS[-1]))
            by_name[name] = [bench.micro_f1(corpus, neighbours, k) for k in KS]
        row(RETRIEVERS[name].title, [by_name[name][KS.index(10)] for by_name in curves.values()])
    plot(curves, args.work / "retrieval.svg")

    print("\n| Encoder | STS | SICK |")
    for name in (name for name in ("path", "amrsim", "amrsim-paper") if name in args.only):
        row(RETRIEVERS[name].title, [bench.pearson(name, task) for task in ("sts", "sick")])


if __name__ == "__main__":
    main()
