"""The tables that speed.py prints, and its checks that all engines did the same work."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np
from engines import PLAIN
from works import Result, Work

LEAST_AGREEMENT = 0.99
MOST_F1_CHANGE = 0.3
# Below this, an engine is running some other model.
LEAST_LIKENESS = 0.7
CORPORA = {"semeval": "SemEval", "mscorpus": "MSCorpus"}


def table(rows: list[list[str]]) -> str:
    rule = "|---" + "|--:" * (len(rows[0]) - 1) + "|"
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], rule, *lines[1:]])


def seconds(rounds: list[Result]) -> float:
    return median(sum(result.seconds) for result in rounds)


def milliseconds(percentile: int) -> Callable[[list[Result]], float]:
    return lambda rounds: 1000 * float(np.percentile([r.seconds for r in rounds], percentile))


@dataclass
class Report:
    jobs: dict[str, Work]
    results: dict[str, dict[str, list[Result]]]
    """Each round's, by job and by engine."""
    references: dict[str, Result]
    ours: list[str]
    peers: list[str]

    def pairs(self, job: str) -> int:
        return sum(request.pair_count() for request in self.jobs[job].requests)

    def times(self, floor: float | None) -> str:
        engines, nothing = self.ours + self.peers, [""] * len(self.peers)

        def race(
            title: str, job: str, target: str, measure: Callable[[list[Result]], float] = seconds
        ) -> list[str]:
            times = {engine: measure(self.results[job][engine]) for engine in engines}
            ratio = min(times[peer] for peer in self.peers) / max(times[our] for our in self.ours)
            title = title.format(f"{self.pairs(job):,}")
            return [title, *(f"{time:.2f}" for time in times.values()), f"{ratio:.2f}", target]

        # The paper's way is timed on a sample.
        paper = seconds(self.results["paper"][PLAIN]) * self.pairs("mscorpus") / self.pairs("paper")
        own = [seconds(self.results["mscorpus"][our]) for our in self.ours]
        papers = [*(f"{time:.2f}" for time in own), *nothing, f"{paper / max(own):.0f}", "20"]

        def runs(our: str, *jobs: str) -> list[Result]:
            return [result for job in jobs for result in self.results[job][our]]

        starts = [
            [run.start_seconds for run in runs(our, "semeval", "singles", "long")]
            for our in self.ours
        ]
        peaks = [
            [run.peak_bytes for run in runs(our, *CORPORA, "singles", "long")] for our in self.ours
        ]
        rows = [
            ["Work", *engines, "Speed-up", "Target"],
            race("SemEval, {} pairs, s", "semeval", "2"),
            race("MSCorpus with the R-GCN, {} pairs, s", "mscorpus", "2"),
            [f"The same, against the paper's way at {paper:.0f} s", *papers],
            race("One sentence, median, ms", "singles", "2", milliseconds(50)),
            race("One sentence, 99th percentile, ms", "singles", "2", milliseconds(99)),
            race("{} contexts of 400 pieces, s", "long", "1.5"),
            race("Embedding {} AMR paths, s", "paths", "2"),
            [
                "Start to first result, s",
                *(f"{median(each):.2f}" for each in starts),
                *nothing,
                "",
                "0.3 s",
            ],
            [
                "Peak memory while classifying, MB",
                *(f"{max(each) / 1e6:.0f}" for each in peaks),
                *nothing,
                "",
                "250 MB",
            ],
            race("The encoder alone, {} sentences, s", "encoder", ""),
        ]
        if floor:
            shares = [f"{floor / seconds(self.results['encoder'][each]):.0%}" for each in engines]
            rows.append([f"The floor of {floor:.2f} s as a share of that", *shares, "", ""])
        return table(rows)

    def f1(self, job: str, result: Result) -> float:
        """Macro-F1 over the labels that the test set has."""
        work = self.jobs[job]
        names = np.array(json.loads((work.model / "classifier.json").read_text())["labels"])
        documents = work.requests[0].documents
        gold = np.array([pair["label"] for each in documents for pair in each["relations"]])
        marks = [(gold == label, names[result.answers] == label) for label in set(gold)]
        return 100 * float(np.mean([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in marks]))

    def likeness(self, job: str, a: Result, b: Result) -> float:
        """The share of equal labels, or the mean cosine of the three parts of paths' vectors."""
        if not self.jobs[job].by:
            return float(np.mean(a.answers == b.answers))
        x, y = (result.answers.reshape(3 * len(result.answers), -1) for result in (a, b))
        lengths = np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=1)
        return float(np.mean((x * y).sum(1)[lengths > 0] / lengths[lengths > 0]))

    def agreement(self) -> str:
        engines = self.ours + self.peers
        rows = [["", *engines, PLAIN]]
        for job, title in CORPORA.items():
            found = [*(self.results[job][engine][0] for engine in engines), self.references[job]]
            shares = [f"{self.likeness(job, result, found[-1]):.1%}" for result in found[:-1]]
            rows.append([f"{title}: labels as in f32", *shares, ""])
            rows.append([f"{title}: macro-F1", *(f"{self.f1(job, each):.1f}" for each in found)])
        found = [self.results["paths"][engine][0] for engine in engines]
        cosines = [f"{self.likeness('paths', result, found[-1]):.3f}" for result in found[:-1]]
        return table([*rows, [f"AMR paths: cosine with {engines[-1]}", *cosines, "", ""]])

    def faults(self) -> Iterator[str]:
        for job, reference in self.references.items():
            for our in self.ours:
                result = self.results[job][our][0]
                change = abs(self.f1(job, result) - self.f1(job, reference))
                if (
                    self.likeness(job, result, reference) < LEAST_AGREEMENT
                    or change > MOST_F1_CHANGE
                ):
                    yield f"{job}: the {our} strays too far from f32"
        for job in [*CORPORA, "singles", "long", "paths"]:
            found = {engine: rounds[0] for engine, rounds in self.results[job].items()}
            for engine, result in found.items():
                if not self.likeness(job, result, found[self.ours[0]]) >= LEAST_LIKENESS:
                    yield f"{job}: {engine} and relgraph do not compute the same"
