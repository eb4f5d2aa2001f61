"""Makes the tiny encoders beside this file, and what `transformers` computes with each.

With `pretrained`, it records the same for four real encoders instead.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

HERE = Path(__file__).parent
PIECES = 600
TEXTS = [
    "Pour the rum into a bottle.",
    "Zoë's CAFÉ in Kraków sold 1,024 naïve   crêpes (東京) -- didn't it?",
    "Salt",
]
PRETRAINED = [
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "distilbert/distilbert-base-uncased",
]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def corpus() -> list[str]:
    files = sorted((HERE / "../../examples-c/data").glob("*.jsonl"))
    lines = [line for file in files for line in file.read_text().splitlines()]
    alphabet = " ".join(map(chr, range(33, 127)))
    return [json.loads(line)["text"] for line in lines] + [alphabet]


def word_pieces(lowercase: bool) -> dict[str, int]:
    trained = tokenizers.BertWordPieceTokenizer(lowercase=lowercase)
    trained.train_from_iterator(corpus(), PIECES, min_frequency=1, show_progress=False)
    return dict(trained.get_vocab())


def byte_pairs() -> Any:
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(
        corpus(), PIECES, special_tokens=ROBERTA_SPECIALS, show_progress=False
    )
    model = json.loads(trained.to_str())["model"]
    merges: Any = [tuple(merge) for merge in model["merges"]]
    return transformers.RobertaTokenizer(vocab=model["vocab"], merges=merges)


def unigrams() -> Any:
    trained = tokenizers.SentencePieceUnigramTokenizer()
    trained.train_from_iterator(
        corpus(), PIECES, False, special_tokens=ROBERTA_SPECIALS, unk_token="<unk>"
    )
    vocabulary = json.loads(trained.to_str())["model"]["vocab"]
    return transformers.XLMRobertaTokenizer(vocab=[tuple(row) for row in vocabulary])


def randomised(model: Any) -> Any:
    """Freshly initialised weights are so small and even that they hide mistakes."""
    for name, weight in model.named_parameters():
        if "norm" in name.lower() and name.endswith("weight"):
            torch.nn.init.uniform_(weight, 0.6, 1.4)
        elif name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.2)
        elif "embeddings" in name:
            torch.nn.init.normal_(weight, std=1.0 if "word" in name else 0.3)
        else:
            sharp = any(part in name for part in ("query", "key", "q_lin", "k_lin"))
            gain = 1.2 if sharp else 0.7
            torch.nn.init.normal_(weight, std=gain / weight.shape[1] ** 0.5)
    return model


def reference(source: str, texts: list[str], columns: int, **options: Any) -> str:
    """For each text, its ids and the first columns of the two top layers' states."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32).eval()
    lines = []
    for text in texts:
        ids = tokenizer(text, return_tensors="pt")["input_ids"]
        with torch.no_grad():
            layers = model(ids, output_hidden_states=True).hidden_states
        below, top = (
            [round(value, 6) for value in layer[0, :, :columns].flatten().tolist()]
            for layer in layers[-2:]
        )
        record = {"text": text, "ids": ids[0].tolist(), "top": top, "below": below}
        lines.append(json.dumps(record, ensure_ascii=False, separators=(",", ":")))
    return "\n".join(lines) + "\n"


def fresh(name: str) -> Path:
    shutil.rmtree(HERE / name, ignore_errors=True)
    (HERE / name).mkdir()
    return HERE / name


def record(name: str, lines: str) -> None:
    (HERE / "references").mkdir(exist_ok=True)
    (HERE / "references" / f"{name}.jsonl").write_text(lines)


def save(name: str, model: Any, tokenizer: Any) -> None:
    folder = fresh(name)
    randomised(model).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    record(name, reference(str(folder), TEXTS, 32))


def shape(tokenizer: Any, layers: int, positions: int) -> dict[str, Any]:
    return {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_attention_heads": 2,
        "num_hidden_layers": layers,
        "max_position_embeddings": positions,
    }


def save_legacy() -> None:
    """A cased BERT as it was published in 2019, without a word about its letter case."""
    folder = fresh("bert-legacy")
    vocabulary = word_pieces(lowercase=False)
    ordered = sorted(vocabulary, key=vocabulary.__getitem__)
    (folder / "vocab.txt").write_text("".join(f"{piece}\n" for piece in ordered))
    config: dict[str, Any] = shape(vocabulary, 2, 64) | {"model_type": "bert"}
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    model = randomised(transformers.BertForPreTraining(transformers.BertConfig(**config)))
    weights = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value
        for name, value in model.state_dict().items()
    }
    weights["bert.embeddings.position_ids"] = torch.arange(64)[None]
    torch.save(weights, folder / "pytorch_model.bin")
    record("bert-legacy", reference(str(folder), TEXTS, 32, do_lower_case=False))


def save_tiny() -> None:
    torch.manual_seed(1)
    tokenizer: Any = transformers.BertTokenizer(vocab=word_pieces(lowercase=True))
    config: Any = transformers.BertConfig(**shape(tokenizer, 4, 128))
    save("bert", transformers.BertModel(config), tokenizer)

    config = transformers.DistilBertConfig(
        vocab_size=len(tokenizer),
        dim=32,
        hidden_dim=40,
        n_heads=4,
        n_layers=2,
        max_position_embeddings=64,
    )
    save("distilbert", transformers.DistilBertForMaskedLM(config), tokenizer)

    roberta: dict[str, Any] = {"type_vocab_size": 1, "layer_norm_eps": 1e-5}
    tokenizer = byte_pairs()
    config = transformers.RobertaConfig(**shape(tokenizer, 3, 130), **roberta)
    save("roberta", transformers.RobertaForMaskedLM(config), tokenizer)

    tokenizer = unigrams()
    config = transformers.XLMRobertaConfig(
        **shape(tokenizer, 2, 66), **roberta, hidden_act="gelu_new"
    )
    model: Any = transformers.XLMRobertaModel(config)
    save("xlm-roberta", model.half(), tokenizer)

    save_legacy()


if __name__ == "__main__":
    if sys.argv[1:] == ["pretrained"]:
        for source in PRETRAINED:
            record(source.split("/")[1], reference(source, TEXTS[:2], 8))
    else:
        save_tiny()
