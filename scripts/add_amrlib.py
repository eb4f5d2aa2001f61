"""Adds amrlib's AMR graphs to relgraph documents, from standard input to standard output.

amrlib parses a sentence at a time, so the documents need `conllu`, whose sentences it takes.
"""

import argparse
import json
import re
import sys

import amrlib

SENTENCE = re.compile(r"^# text = (.+)$", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the folder of an amrlib parse model")
    args = parser.parse_args()

    model = amrlib.load_stog_model(args.model)
    with open(sys.stdin.fileno(), encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            document = json.loads(line)
            sentences = SENTENCE.findall(document.get("conllu", ""))
            if not sentences and document["text"].strip():
                sys.exit(f"line {number}: no sentences; run add_spacy.py or add_stanza.py first")
            # Each graph starts with its `# ::snt` line, so a failed parse (None) can be left out.
            graphs = model.parse_sents(sentences, add_metadata=True)
            document["amr"] = "\n\n".join(graph for graph in graphs if graph)
            print(json.dumps(document))


if __name__ == "__main__":
    main()
