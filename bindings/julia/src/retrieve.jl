"""
    Embedder(folder; options...)

Turns pairs and graphs into vectors of length 1. `folder` is a Hugging Face checkpoint or any
relgraph model.
"""
struct Embedder <: Resource
    width::Int
    handle::Handle
end

Embedder(embedder::Pointer) =
    Embedder(size_of(:embedder_width, embedder), Handle(embedder, :embedder_free))

Embedder(folder::AbstractString; options...) = Embedder(make(:embedder_open, folder, options))

"Learns from the AMR graphs of a batch or a Penman text, without labels."
train_embedder(encoder::AbstractString, batch::Batch; options...)::Embedder =
    Embedder(make(:train_embedder, encoder, batch, options))

train_embedder(encoder::AbstractString, penman::AbstractString; options...)::Embedder =
    Embedder(make(:train_embedder_penman, encoder, Contents(penman), options))

save(embedder::Embedder, folder::AbstractString)::Nothing = check(:embedder_save, embedder, folder)

describe(embedder::Embedder)::Report = Report(make(:embedder_describe, embedder))

"The number of floats in a vector."
width(embedder::Embedder)::Int = embedder.width

"Gives a `vector` to each pair of a batch, or to each graph of a Penman text."
embed(embedder::Embedder, batch::Batch; options...)::Vector{Row} =
    rows_of(:embed, embedder, batch, options)

embed(embedder::Embedder, penman::AbstractString; options...)::Vector{Row} =
    rows_of(:embed_penman, embedder, Contents(penman), options)

"""
    Index(embedder)
    Index(folder; options...)

Labelled pairs to retrieve. Its calls take turns, so `progress` may not use the index that it
reports on.
"""
mutable struct Index <: Resource
    const handle::Handle
    const turn::ReentrantLock
    in_call::Bool
end

Index(index::Pointer) = Index(Handle(index, :index_free), ReentrantLock(), false)

# A copy would share the handle, but not the lock.
Base.deepcopy_internal(index::Index, ::IdDict) = index

Index(embedder::Embedder) = Index(make(:index_new, embedder))

Index(folder::AbstractString; options...) = Index(make(:index_open, folder, options))

function use(call::Call, index::Index)::Pointer
    lock(index.turn)
    push!(call.cleanups, () -> unlock(index.turn))
    index.in_call && throw(ArgumentError("`progress` used the index that it reports on"))
    index.in_call = true
    push!(call.cleanups, () -> index.in_call = false)
    @invoke use(call, index::Resource)
end

"Embeds and keeps the labelled pairs of a batch."
function add!(index::Index, examples::Batch; options...)::Index
    check(:index_add, index, examples, options)
    index
end

save(index::Index, folder::AbstractString)::Nothing = check(:index_save, index, folder)

check_destination(::Type{Index}, folder::AbstractString)::Nothing =
    check(:index_check_destination, folder)

describe(index::Index)::Report = Report(make(:index_describe, index))

Base.length(index::Index)::Int = with_call(call -> size_of(:index_count, use(call, index)))

"Finds each pair's `neighbours`, and labels it with their vote."
retrieve(index::Index, batch::Batch; options...)::Vector{Row} =
    rows_of(:retrieve, index, batch, options)

"""
    Prompter(index; options...)

Writes prompts that ask a language model for one of the index's labels, and reads its answers.
"""
struct Prompter <: Resource
    handle::Handle
end

Prompter(index::Index; options...) =
    Prompter(Handle(make(:prompter_new, index, options), :prompter_free))

"Like `retrieve`, with a `prompt` in each row unless the neighbours' vote is to stand."
prompt(prompter::Prompter, index::Index, batch::Batch; options...)::Vector{Row} =
    rows_of(:prompt, prompter, index, batch, options)

"""
Finds the `label` in an answer. It is nothing if the answer names none, and `found` says why.
`cut_off` says that the answer ended at the server's length limit.
"""
read_answer(prompter::Prompter, answer::AbstractString; cut_off::Bool=false)::NamedTuple =
    with_call() do call
        label, found = Ref(C_NULL), Ref(C_NULL)
        check(:prompter_read, use(call, prompter), Contents(answer), cut_off, label, found)
        (label=copy_string(label[]), found=copy_string(found[]))
    end
