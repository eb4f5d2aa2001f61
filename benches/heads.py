"""What follows the encoder in a relgraph model, in NumPy and PyTorch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from contexts import Context, Span
from engines import Floats
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

Indices = NDArray[np.int64]
Head = Callable[[list[Context], list[list[Span]], Floats], Floats]
"""Contexts, the spans of their pieces and their states, to a row for each pair."""

TOP_TYPE = 1
GRAPH_LAYERS = 4


def overlapping(parts: list[Span], spans: list[Span]) -> Indices:
    """For each span, the range of the ordered parts that it touches."""
    (starts, ends), (lows, highs) = np.array(parts).T, np.array(spans).T
    return np.stack([ends.searchsorted(lows, "right"), starts.searchsorted(highs)], 1)


def rows_of(spans: list[list[Span]], pieces: list[list[Span]], states: Floats) -> Indices:
    """The range of each context's spans among all the rows of the states."""
    each = enumerate(zip(spans, pieces, strict=True))
    length = states.shape[1]
    return np.concatenate([overlapping(at[1:-1], own) + 1 + n * length for n, (own, at) in each])


def pool(rows: Floats, ranges: Indices, combine: np.ufunc) -> Floats:
    """Combines each range of rows. An empty one gives zeros."""
    starts, lengths = ranges[:, 0], ranges[:, 1] - ranges[:, 0]
    pooled = rows.take(starts, 0, mode="clip")
    pooled[lengths <= 0] = 0
    for step in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > step)
        pooled[longer] = combine(pooled[longer], rows[starts[longer] + step])
    return pooled


def pair_spans(context: Context) -> list[Span]:
    return [span for spans in context.pairs.values() for span in spans]


def path_vectors(contexts: list[Context], pieces: list[list[Span]], states: Floats) -> Floats:
    ranges = rows_of([pair_spans(context) for context in contexts], pieces, states)
    sums = pool(states.reshape(-1, states.shape[2]), ranges, np.add)
    sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)
    return sums.reshape(-1, 3 * states.shape[2])


def first_states(contexts: list[Context], _pieces: list[list[Span]], states: Floats) -> Floats:
    """Next to no work, for timing an encoder alone."""
    return states[:, 0].repeat([len(context.pairs) for context in contexts], 0)


class Classifier:
    """The `pooled` architecture. Its R-GCN is PyTorch Geometric's in f32 if it `is_plain`."""

    def __init__(self, model: Path, is_plain: bool, threads: int) -> None:
        with safe_open(model / "model.safetensors", "np") as file:
            names = [name for name in file.offset_keys() if name.startswith("pairs.")]
            self.weights = {name.removeprefix("pairs."): file.get_tensor(name) for name in names}
        self.weights |= load_file(model / "classifier.safetensors")
        graph = json.loads((model / "config.json").read_text())["relgraph"]["pairs"]["graph"]
        self.types = {role: 2 + at for at, role in enumerate(graph["roles"])} if graph else {}
        self.rgcn = (PlainRgcn if is_plain else QuickRgcn)(self.weights) if graph else None
        self.threads = threads

    def __call__(self, contexts: list[Context], pieces: list[list[Span]], states: Floats) -> Floats:
        rows = states.reshape(-1, states.shape[2])
        spans = [pair_spans(context) for context in contexts]
        entities = pool(rows, rows_of(spans, pieces, states), np.maximum)
        if self.rgcn:
            import torch

            torch.set_num_threads(self.threads)
            # Each context's words, and then a top node that stands for all its text.
            nodes = [[(w.start, w.end) for w in c.words] + [(0, len(c.text))] for c in contexts]
            firsts = np.cumsum([0, *map(len, nodes)])
            each = list(zip(contexts, nodes, spans, firsts, strict=False))
            members = np.concatenate([overlapping(n[:-1], own) + at for _, n, own, at in each])
            edges = np.concatenate([self.edges(context, first) for context, *_, first in each]).T
            x = self.rgcn(pool(rows, rows_of(nodes, pieces, states), np.maximum), edges, members)
            counts = np.diff(members).clip(1).astype(np.float32)
            entities += np.asarray(pool(x, members, np.add) / counts, np.float32)
        openings = first_states(contexts, pieces, states)
        joined = np.concatenate([openings, entities.reshape(len(openings), -1)], 1)
        return self.linear(np.tanh(self.linear(joined, "hidden")), "head")

    def linear(self, x: Floats, name: str) -> Floats:
        return np.asarray(x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"])

    def edges(self, context: Context, first: int) -> Indices:
        """Rows of sender, receiver and type, in both directions."""
        edges = []
        for node, word in enumerate(context.words, first):
            kind = self.types.get(word.role.split(":")[0].lower(), 0)
            head, kind = (word.head, kind) if word.head >= 0 else (len(context.words), TOP_TYPE)
            edges += [(node, first + head, 2 * kind), (first + head, node, 2 * kind + 1)]
        return np.array(edges)


def graph_layers(weights: dict[str, Floats]) -> list[list[Any]]:
    import torch

    parts = ["own.weight", "own.bias", "mixes", "bases.weight"]
    layers = range(GRAPH_LAYERS)
    return [[torch.from_numpy(weights[f"graph.{at}.{part}"]) for part in parts] for at in layers]


class QuickRgcn:
    """Two products a layer in bf16, for only the nodes that an entity hears from."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.layers = [
            (own.bfloat16(), bias.bfloat16(), mixes, bases.bfloat16())
            for own, bias, mixes, bases in graph_layers(weights)
        ]

    def __call__(self, nodes: Floats, edges: Indices, members: Indices) -> Floats:
        import torch
        from torch.nn.functional import embedding_bag, linear

        edges = edges[:, edges[1].argsort()]
        _, bundle, sizes = np.unique(edges[1] << 16 | edges[2], False, True, True)
        shares = torch.from_numpy(1 / sizes[bundle].astype(np.float32))
        is_read, plans = np.zeros(len(nodes), bool), []
        for start, end in members:
            is_read[start:end] = True
        for _ in self.layers:
            plans.append((np.flatnonzero(is_read), is_read[edges[1]]))
            is_read[edges[0, plans[-1][1]]] = True

        x = torch.from_numpy(nodes)
        for (own, bias, mixes, bases), (targets, kept) in zip(
            self.layers, plans[::-1], strict=True
        ):
            senders, receivers, types = edges[:, kept]
            bags = torch.from_numpy(senders), x, torch.from_numpy(receivers.searchsorted(targets))
            scales = (mixes[types] * shares[kept, None]).T.contiguous()
            sums = [embedding_bag(*bags, mode="sum", per_sample_weights=each) for each in scales]
            received = linear(torch.cat(sums, 1).bfloat16(), bases)
            x[targets] = (linear(x[targets].bfloat16(), own, bias) + received).relu().float()
        return np.asarray(x)


class PlainRgcn:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self.layers = []
        for own, bias, mixes, bases in graph_layers(weights):
            # The paper has a whole matrix for each type.
            matrices = (mixes @ bases.T.reshape(mixes.shape[1], -1)).reshape(-1, *own.shape)
            layer = rgcn_layer(len(own), len(mixes)).requires_grad_(False)
            layer.load_state_dict({"weight": matrices, "root": own.T, "bias": bias})
            self.layers.append(layer)

    def __call__(self, nodes: Floats, edges: Indices, _members: Indices) -> Floats:
        import torch

        x, links = torch.from_numpy(nodes), torch.from_numpy(edges)
        for layer in self.layers:
            x = layer(x, links[:2], links[2]).relu()
        return np.asarray(x)


def rgcn_layer(width: int, types: int) -> Any:
    import torch

    # PyTorch Geometric calls this as it loads, and recent versions of PyTorch have no TorchScript.
    vars(torch.jit).setdefault("script", lambda function: function)
    from torch_geometric.nn import RGCNConv

    return RGCNConv(width, width, types)
