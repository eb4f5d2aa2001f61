"""Runs a work in a process of its own: relgraph's command, its C ABI, or another engine."""

import json
import multiprocessing
import re
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import peer
from works import Result, Work, as_lines

FLOAT_BYTES = 4


class Worker:
    def __init__(self, engine: str, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        context.Process(target=peer.serve, args=(far_end, engine, threads), daemon=True).start()
        far_end.close()

    def run(self, work: Work) -> Result:
        self.pipe.send(work)
        result: Result = self.pipe.recv()
        return result


@dataclass
class Program:
    """Answers documents on standard input. It is started anew for each work."""

    command: Callable[[Work], list[str]]
    npy: Path | None = None
    """Where it leaves vectors, unless it prints them as raw floats."""

    def run(self, work: Work) -> Result:
        config = json.loads((work.model / "config.json").read_text())
        width = config["hidden_size"] * (3 if work.by == "path" else 1)
        first = work.requests[0].documents[0]
        opening = as_lines([first | {"relations": first["relations"][:1]}])
        requests = [(as_lines(each.documents), each.pair_count()) for each in work.requests]
        pipe, output, times = subprocess.PIPE, [], []

        with ThreadPoolExecutor(1) as writer:
            start = time.perf_counter()
            process = subprocess.Popen(
                self.command(work), stdin=pipe, stdout=pipe, pipesize=1 << 20
            )
            assert process.stdin and process.stdout

            def send(lines: bytes) -> None:
                assert process.stdin
                process.stdin.write(lines + b"\n")
                process.stdin.flush()

            for lines, count in [(opening, 1), *requests]:
                # A long request is answered in parts, which must be read while it is being written.
                if count > 1:
                    writer.submit(send, lines)
                else:
                    send(lines)
                if work.by and not self.npy:
                    output.append(process.stdout.read(count * width * FLOAT_BYTES))
                else:
                    output += [process.stdout.readline() for _ in range(count)]
                times.append(time.perf_counter() - start)
                start = time.perf_counter()
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        process.communicate()
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)

        if not work.by:
            labels = json.loads((work.model / "classifier.json").read_text())["labels"]
            answers = np.array([labels.index(json.loads(line)["label"]) for line in output])
        elif self.npy:
            answers = np.load(self.npy)
        else:
            answers = np.frombuffer(b"".join(output), np.float32).reshape(-1, width)
        return Result(times[1:], answers[1:], times[0], 1024 * int(peak[0]))


def compiled(name: str, cache: Path, *arguments: str) -> str:
    source, program = Path(__file__).with_name(f"{name}.c"), str(cache / name)
    subprocess.run(["cc", "-O2", str(source), *arguments, "-o", program], check=True)
    return program


def programs(relgraph: Path, cache: Path, threads: int, precision: str) -> dict[str, Program]:
    include, npy = Path(__file__).parent.parent / "include", cache / "vectors.npy"
    library = str(relgraph.with_name("librelgraph.a"))
    driver = compiled("driver", cache, f"-I{include}", library, "-lm", "-ldl", "-lpthread")

    def command(work: Work) -> list[str]:
        job = ["embed", f"--by={work.by}", f"--npy={npy}"] if work.by else ["classify"]
        runtime = ["--device=cpu", f"--threads={threads}", f"--precision={precision}"]
        return [str(relgraph), *job, "-", f"--model={work.model}", *runtime]

    def through_c(work: Work) -> list[str]:
        return [driver, str(work.model), str(threads), precision, *filter(None, [work.by])]

    return {"CLI": Program(command, npy), "C ABI": Program(through_c)}
