"""Documents as the texts that an encoder reads, for the programs that relgraph is compared with."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

Span = tuple[int, int]
Document = dict[str, Any]


@dataclass
class Word:
    start: int
    end: int
    head: int
    """Its parent's index, or -1."""
    role: str


@dataclass
class Context:
    text: str
    words: list[Word] = field(default_factory=list)
    pairs: dict[int, list[Span]] = field(default_factory=dict)
    """The spans to pool for each pair, by its place among all pairs."""


def sentences(document: Document) -> Iterator[list[Word]]:
    at = 0
    for block in document["conllu"].strip("\n").split("\n\n"):
        words = []
        for fields in (line.split("\t") for line in block.split("\n")):
            if fields[0].isdigit():
                start = document["text"].index(fields[1], at)
                at = start + len(fields[1])
                words.append(Word(start, at, int(fields[6]) - 1, fields[7]))
        yield words


def of_pairs(documents: list[Document]) -> Iterator[Context]:
    """Each pair with the sentences that hold it or, if they are not parsed, its whole text."""
    place = 0
    for document in documents:
        text = document["text"]
        whole = [[Word(0, len(text), -1, "root")]]
        parsed = list(sentences(document)) if "conllu" in document else whole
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
            yield Context(text[shift : run[-1][-1].end], joined, {place: spans})
            place += 1


def shared(contexts: Iterator[Context]) -> list[Context]:
    """One context for each distinct text."""
    by_text: dict[str, Context] = {}
    for context in contexts:
        by_text.setdefault(context.text, context).pairs |= context.pairs
    return list(by_text.values())


def of_paths(trimmed: list[Document]) -> Iterator[Context]:
    """The lines of `relgraph trim` in the words that relgraph embeds: head, inside and tail."""
    source = (Path(__file__).parent.parent / "src/model/amr_words.rs").read_text()
    tables = dict(re.findall(r"const (\w+): [^=]*= (.*?);", source, re.DOTALL))
    glosses, silent = (ast.literal_eval(tables[name]) for name in ("GLOSSES", "SILENT_ROLES"))

    def of_role(written: str) -> str:
        is_inverted = written.endswith("-of") and written != "consist-of"
        role = written.removesuffix("-of") if is_inverted else written
        if role.rstrip("0123456789") in silent:
            return ""
        plain = role.removeprefix("prep-").replace("-", " ")
        return str(dict(glosses).get(role, [plain, f"{plain} of"])[is_inverted])

    def of_concept(concept: str) -> str:
        special = {"name": "", "multi-sentence": "", "amr-unknown": "what"}
        return special.get(concept, re.sub(r"-\d\d+$", "", concept).replace("-", " "))

    for place, line in enumerate(trimmed):
        steps = re.findall(r" :(\S+) (?:\(\S+ / )?([^\s)]+)", line["path"])
        words = [word for role, to in steps for word in (of_role(role.lower()), of_concept(to))]
        text = " ".join([line["head_text"], *words[:-1], line["tail_text"]])
        bounds = [0, len(line["head_text"]), len(text) - len(line["tail_text"]), len(text)]
        yield Context(text, pairs={place: list(pairwise(bounds))})
