"""A BERT checkpoint on each of the engines that relgraph is compared with.

Each is imported only where it runs, so that their thread pools never share a process.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Encode = Callable[[list[list[int]]], Floats]
"""Piece ids to states, as (sequence, piece, channel)."""


def padded(batch: list[list[int]]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The ids as a rectangle, and their lengths."""
    lengths = np.array([len(ids) for ids in batch], np.int32)
    rectangle = np.zeros((len(batch), lengths.max()), np.int32)
    for row, ids in zip(rectangle, batch, strict=True):
        row[: len(ids)] = ids
    return rectangle, lengths


def fused_graph(model: Path) -> Any:
    """BERT in the fused operators that ONNX Runtime's transformer optimiser makes of it.

    It is built directly, since the optimiser finds attention in some exports and not in others.
    """
    from onnx import TensorProto, helper, numpy_helper
    from safetensors.numpy import load_file

    config = json.loads((model / "config.json").read_text())
    weights = load_file(model / "model.safetensors")
    epsilon = config.get("layer_norm_eps", 1e-12)
    nodes: list[Any] = []
    constants: list[Any] = []

    def node(operator: str, *inputs: str | Floats, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array, value = value.astype(np.float32), f"constant{len(constants)}"
                constants.append(numpy_helper.from_array(array, value))
            names.append(value)
        output = f"{operator}{len(nodes)}"
        domain = "" if operator == "MatMul" else "com.microsoft"
        outputs = [output, "unread_mask"] if operator.startswith("Embed") else [output]
        nodes.append(helper.make_node(operator, names, outputs, output, None, domain, **attributes))
        return output

    def parts(name: str) -> tuple[Floats, Floats]:
        return weights[f"{name}.weight"].T, weights[f"{name}.bias"]

    def project(x: str, residual: str, name: str) -> str:
        (weight, bias), norm = parts(f"{name}.dense"), parts(f"{name}.LayerNorm")
        update = node("MatMul", x, weight)
        return node("SkipLayerNormalization", update, residual, *norm, bias, epsilon=epsilon)

    kinds = ("word", "position", "token_type")
    tables = [weights[f"embeddings.{kind}_embeddings.weight"] for kind in kinds]
    norm = parts("embeddings.LayerNorm")
    x = node("EmbedLayerNormalization", "ids", "types", *tables, *norm, epsilon=epsilon)
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        qkv = [parts(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        weight, bias = (np.concatenate(arrays, -1) for arrays in zip(*qkv, strict=True))
        heads = config["num_attention_heads"]
        attended = node("Attention", x, weight, bias, "lengths", num_heads=heads)
        x = project(attended, x, f"{layer}.attention.output")
        weight, bias = parts(f"{layer}.intermediate.dense")
        x = project(node("BiasGelu", node("MatMul", x, weight), bias), x, f"{layer}.output")

    describe, shape = helper.make_tensor_value_info, ["sequence", "piece"]
    shapes = {"ids": shape, "types": shape, "lengths": shape[:1]}
    inputs = [describe(name, TensorProto.INT32, size) for name, size in shapes.items()]
    output = describe(x, TensorProto.FLOAT, [*shape, config["hidden_size"]])
    graph = helper.make_graph(nodes, "bert", inputs, [output], constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=9)


def onnx_runtime(model: Path, cache: Path, threads: int, streams: int) -> Encode:
    import onnxruntime

    export = cache / "int8.onnx"
    if not export.exists():
        from onnx import TensorProto
        from onnxruntime.quantization import quantize_dynamic

        quantize_dynamic(
            fused_graph(model),
            cache / "partial.onnx",
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
        (cache / "partial.onnx").rename(export)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads // streams
    session = onnxruntime.InferenceSession(export, options, ["CPUExecutionProvider"])

    def encode(batch: list[list[int]]) -> Floats:
        ids, lengths = padded(batch)
        inputs = {"ids": ids, "types": np.zeros_like(ids), "lengths": lengths}
        return np.asarray(session.run(None, inputs)[0])

    return encode


def ctranslate(model: Path, cache: Path, threads: int, streams: int) -> Encode:
    import ctranslate2

    export = cache / "ctranslate2"
    if not export.exists():
        converter = ctranslate2.converters.TransformersConverter(str(model))
        converter.convert(str(cache / "partial"), quantization="int8", force=True)
        (cache / "partial").rename(export)
    encoder = ctranslate2.Encoder(
        str(export), compute_type="int8", intra_threads=threads // streams, inter_threads=streams
    )
    return lambda batch: np.array(encoder.forward_batch(batch).last_hidden_state)


def pytorch(precision: str, model: Path, _cache: Path, threads: int, streams: int) -> Encode:
    import torch
    import transformers

    bert = transformers.AutoModel.from_pretrained(
        model, dtype=getattr(torch, precision), add_pooling_layer=False
    )

    def encode(batch: list[list[int]]) -> Floats:
        torch.set_num_threads(threads // streams)
        ids, lengths = map(torch.from_numpy, padded(batch))
        with torch.inference_mode():
            states = bert(ids, torch.arange(ids.shape[1]) < lengths[:, None]).last_hidden_state
        return np.asarray(states.float())

    return encode


PLAIN = "PyTorch f32"
ENGINES: dict[str, Callable[[Path, Path, int, int], Encode]] = {
    "ONNX Runtime int8": onnx_runtime,
    "CTranslate2 int8": ctranslate,
    "PyTorch bf16": partial(pytorch, "bfloat16"),
    PLAIN: partial(pytorch, "float32"),
}
