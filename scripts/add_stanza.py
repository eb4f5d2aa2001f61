"""Adds Stanza's dependency trees to relgraph documents, from standard input to standard output."""

import argparse
import json
import sys
from itertools import islice

import stanza

BATCH_DOCUMENTS = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", default="en", help="Stanza's code for the language")
    args = parser.parse_args()

    # Stanza adds `mwt` itself for the languages that need it.
    pipeline = stanza.Pipeline(args.language, processors="tokenize,pos,lemma,depparse")
    with open(sys.stdin.fileno(), encoding="utf-8-sig") as lines:
        documents = (json.loads(line) for line in lines if line.strip())
        while batch := list(islice(documents, BATCH_DOCUMENTS)):
            parses = pipeline.bulk_process([document["text"] for document in batch])
            for document, parsed in zip(batch, parses, strict=True):
                document["conllu"] = f"{parsed:C}\n"
                print(json.dumps(document))


if __name__ == "__main__":
    main()
