"""Adds spaCy's dependency trees to relgraph documents, from standard input to standard output.

A document without `entities` gets spaCy's named entities.
"""

import argparse
import json
import sys
from typing import Any

import spacy
from spacy.tokens import Doc, Span, Token


def conllu(sentence: Span) -> str:
    """One sentence, without spaCy's whitespace tokens: a line break would split a row."""
    words = [token for token in sentence if not token.is_space]
    numbers = {word.i: number for number, word in enumerate(words, 1)}

    def row(word: Token) -> str:
        head = next((numbers[above.i] for above in word.ancestors if above.i in numbers), 0)
        tags = [word.lemma_, word.pos_, word.tag_, "", head, word.dep_, ""]
        joined = not word.whitespace_ and word.i + 1 in numbers
        fields = [numbers[word.i], word.text, *tags, "SpaceAfter=No" if joined else ""]
        return "\t".join(str(field) or "_" for field in fields) + "\n"

    return f"# text = {' '.join(sentence.text.split())}\n" + "".join(map(row, words))


def annotate(document: dict[str, Any], parsed: Doc, types: list[str]) -> None:
    if "entities" not in document:
        document["entities"] = [
            {"start": entity.start_char, "end": entity.end_char, "type": entity.label_}
            for entity in parsed.ents
            if not types or entity.label_ in types
        ]
    document["conllu"] = "\n".join(conllu(s) for s in parsed.sents if s.text.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en_core_web_md", help="an installed spaCy pipeline")
    parser.add_argument("--raw", action="store_true", help="read plain text, a document a line")
    parser.add_argument("--types", nargs="+", default=[], help="entity types to find (default all)")
    args = parser.parse_args()

    with open(sys.stdin.fileno(), encoding="utf-8-sig") as lines:
        documents = (
            {"id": str(number), "text": line.strip()} if args.raw else json.loads(line)
            for number, line in enumerate(lines, 1)
            if line.strip()
        )
        texts = ((document["text"], document) for document in documents)
        for parsed, document in spacy.load(args.model).pipe(texts, as_tuples=True):
            annotate(document, parsed, args.types)
            print(json.dumps(document))


if __name__ == "__main__":
    main()
