"""Classifies a corpus of JSON Lines on Spark, with one loaded model per task."""

import argparse
import ctypes
import json
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_size_t, c_void_p
from itertools import groupby, islice
from typing import Any

from pyspark import TaskContext
from pyspark.sql import SparkSession

BATCH_DOCUMENTS = 1024

Block = tuple[str, int]  # A file, and the byte where Spark split it.
Line = tuple[int, bytes]  # With its number in its file.


class Library:
    """The C API, by names without their prefix."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(os.environ.get("RELGRAPH_LIBRARY", "librelgraph.so"))

    def get(self, result: Any, name: str, *arguments: object) -> Any:
        function = getattr(self.library, f"relgraph_{name}")
        function.restype = result
        return function(*arguments)

    def check(self, name: str, *arguments: object) -> None:
        if error := c_void_p(self.get(c_void_p, name, *arguments)):
            message = self.get(c_char_p, "error_message", error).decode()
            self.get(None, "error_free", error)
            raise RuntimeError(message)

    @contextmanager
    def make(self, kind: str, name: str, *arguments: object) -> Iterator[c_void_p]:
        handle = c_void_p()
        self.check(name, *arguments, byref(handle))
        try:
            yield handle
        finally:
            self.get(None, f"{kind}_free", handle)


def answer(c: Library, model: c_void_p, lines: list[Line]) -> Iterator[dict[str, Any]]:
    jsonl = b"\n".join(line for _, line in lines)
    with (
        c.make("batch", "batch_from_jsonl", jsonl, c_size_t(len(jsonl))) as batch,
        c.make("results", "classify", model, batch, None) as results,
    ):
        for index in range(c.get(c_size_t, "results_count", results)):
            row = c_void_p(c.get(c_void_p, "results_row", results, c_size_t(index)))
            record = json.loads(c.get(c_char_p, "row_json", row))
            place = c.get(c_size_t, "row_document", row)
            # The library counts lines within the batch.
            number, line = lines[place]
            if record["id"] == place + 1 and not has_id(line):
                record["id"] = number
            yield record | {"line": number}


def has_id(line: bytes) -> bool:
    try:
        return json.loads(line).get("id") is not None
    except (ValueError, AttributeError, RecursionError):
        return False


def classify(
    rows: Iterable[tuple[str, int, bytes]], first_lines: dict[Block, int], folder: str
) -> Iterator[dict[str, Any]]:
    """One task: the rows of a partition, which come block by block."""
    c, task = Library(), TaskContext.get()
    assert task is not None
    with c.make("options", "options_new") as options:
        c.check("options_set", options, b"threads", b"%d" % task.cpus())
        with c.make("model", "model_open", os.fsencode(folder), options) as model:
            for block, group in groupby(rows, key=lambda row: (row[0], row[1])):
                numbered = enumerate((bytes(row[2]) for row in group), first_lines[block])
                documents = (line for line in numbered if line[1].removeprefix(BOM_UTF8).strip())
                while lines := list(islice(documents, BATCH_DOCUMENTS)):
                    yield from (record | {"file": block[0]} for record in answer(c, model, lines))


def number_blocks(line_counts: Iterable[tuple[str, int, int]]) -> dict[Block, int]:
    """The number of each block's first line in its file."""
    first_lines, lines_before = {}, dict[str, int]()
    for file, start, count in sorted(line_counts):
        first_lines[file, start] = lines_before.get(file, 0) + 1
        lines_before[file] = lines_before.get(file, 0) + count
    return first_lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a file, a folder or a glob of documents")
    parser.add_argument("output", help="a new folder for the results")
    parser.add_argument("--model", required=True, help="a model's folder, as the executors see it")
    args = parser.parse_args()

    with SparkSession.builder.appName("relgraph classify").getOrCreate() as spark:
        # As bytes, so that the library reports bad UTF-8 and nothing replaces it.
        rows = spark.read.text(args.input, lineSep="\n", recursiveFileLookup=True).selectExpr(
            "_metadata.file_path", "_metadata.file_block_start", "cast(value as binary)"
        )
        first_lines = number_blocks(rows.groupBy("file_path", "file_block_start").count().collect())
        failures = spark.sparkContext.accumulator(0)

        def write(record: dict[str, Any]) -> str:
            failures.add("error" in record)
            return json.dumps(record, ensure_ascii=False, separators=(",", ":"))

        records = rows.rdd.mapPartitions(lambda part: classify(part, first_lines, args.model))
        records.map(write).saveAsTextFile(args.output)
        if failures.value:
            print(f'error: bad documents; look for "error" in {args.output}', file=sys.stderr)
        return 1 if failures.value else 0


if __name__ == "__main__":
    sys.exit(main())
