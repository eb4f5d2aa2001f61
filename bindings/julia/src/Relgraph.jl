"""
Names the relations between entities in text. The manual is docs/julia.md.

Everything counts from 1, and an entity is `text[entity.span]`. Keyword arguments are the command
line's options, with `_` for `-`, and two more that are called between batches: `progress` gets a
[`Progress`](@ref), and `cancel` returns whether to stop.
"""
module Relgraph

export Batch, Document, Embedder, Entity, Index, Model, Prompter, Relation, RelgraphError
public LabelScore, Progress, Report, Row
public add!, align, check_destination, classify, convert_corpus, describe, embed, evaluate
public experiment, fit, jsonl, labels, list_length, number, prompt, read_answer, retrieve, save
public text, train, train_embedder, trim, version, width

include("native.jl")
include("handle.jl")
include("call.jl")
include("results.jl")
include("document.jl")
include("batch.jl")
include("model.jl")
include("retrieve.jl")

end
