"""Records the outputs and gradients of PyTorch Geometric's RGCNConv in references/rgcn.json."""

import json
from pathlib import Path
from typing import Any

import torch

# PyTorch Geometric calls this as it loads, and recent versions of PyTorch have no TorchScript.
vars(torch.jit).setdefault("script", lambda function: function)
from torch_geometric.nn import RGCNConv

LAYERS, WIDTH, TYPES, NODES = 4, 5, 4, 14
WANTED = [0, 1, 9, 13]
# Type, sender, receiver: a chain longer than the layers reach, senders that share a type, a
# repeated edge, a loop, a cycle, and a wanted node (13) that hears nothing.
EDGES = [(node % TYPES, node + 1, node) for node in range(7)] + [
    (0, 8, 0), (0, 9, 0), (2, 8, 0), (1, 10, 9), (1, 10, 9), (1, 11, 9),
    (3, 9, 9), (2, 0, 10), (3, 13, 1), (0, 1, 12),
]  # fmt: skip


def record(values: Any, gradient: Any) -> dict[str, Any]:
    def numbers(tensor: Any) -> list[float]:
        return [float(f"{value:.7g}") for value in tensor.flatten().tolist()]

    return {"width": values.shape[-1], "values": numbers(values), "gradient": numbers(gradient)}


def case(bases: int) -> dict[str, Any]:
    torch.manual_seed(bases)
    layers = [RGCNConv(WIDTH, WIDTH, TYPES, num_bases=bases or None) for _ in range(LAYERS)]
    nodes = torch.randn(NODES, WIDTH, requires_grad=True)
    edges, x = torch.tensor(EDGES).T, nodes
    for layer in layers:
        torch.nn.init.uniform_(layer.bias, 0.0, 0.5)
        x = layer(x, edges[1:], edges[0]).relu()
    slopes = torch.randn(len(WANTED), WIDTH)
    torch.autograd.backward(x[WANTED], slopes)

    tensors = {"nodes": record(nodes, nodes.grad), "output": record(x[WANTED], slopes)}
    for index, layer in enumerate(layers):
        # relgraph's matrices have a row for each output.
        parts = {
            "own.weight": record(layer.root.T, layer.root.grad.T),
            "own.bias": record(layer.bias, layer.bias.grad),
        }
        weights = [layer.weight, layer.weight.grad]
        if bases:
            parts["mixes"] = record(layer.comp, layer.comp.grad)
            parts["bases.weight"] = record(*(weight.flatten(0, 1).T for weight in weights))
        else:
            for kind in range(TYPES):
                parts[f"type.{kind}.weight"] = record(*(weight[kind].T for weight in weights))
        tensors |= {f"pairs.graph.{index}.{name}": part for name, part in parts.items()}
    return {"bases": bases, "edges": EDGES, "wanted": WANTED, "tensors": tensors}


if __name__ == "__main__":
    cases = json.dumps([case(0), case(3)], separators=(",", ":"))
    (Path(__file__).parent / "references/rgcn.json").write_text(cases + "\n")
