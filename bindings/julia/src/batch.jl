"""
    Batch(documents)
    Batch(path)
    parse(Batch, jsonl)

The documents of a call, which never change. The offsets in JSON Lines count code points from 0.
A line that cannot be read keeps its place, where `batch[index]` throws its error.
"""
struct Batch <: Resource
    length::Int
    handle::Handle
end

Batch(batch::Pointer) = Batch(size_of(:batch_count, batch), Handle(batch, :batch_free))

Batch(path::AbstractString) = Batch(make(:batch_open, path))

function Batch(documents::AbstractVector)
    batch = Handle(make(:batch_new), :batch_free)
    GC.@preserve batch for (index, document) in pairs(documents)
        try
            add_to(batch.pointer, document::Document)
        catch cause
            close(batch)
            cause isa Union{ArgumentError,RelgraphError} || rethrow()
            message = cause isa ArgumentError ? cause.msg : cause.message
            throw(ArgumentError("documents[$index]: $message"))
        end
    end
    Batch(length(documents), batch)
end

Base.parse(::Type{Batch}, jsonl::AbstractString)::Batch =
    Batch(make(:batch_from_jsonl, Contents(jsonl)))

Base.length(batch::Batch)::Int = batch.length

Base.firstindex(::Batch)::Int = 1

Base.lastindex(batch::Batch)::Int = length(batch)

Base.eltype(::Type{Batch}) = Document

Base.iterate(batch::Batch, index::Int=1) =
    index > length(batch) ? nothing : (batch[index], index + 1)

function Base.getindex(batch::Batch, index::Integer)::Document
    index in 1:length(batch) || throw(BoundsError(batch, index))
    take(copy_document, :document_free, make(:batch_document, batch, Int(index) - 1))
end

"Writes the documents as JSON Lines."
jsonl(batch::Batch)::String = text_of(:batch_to_jsonl, batch)

"Reads a corpus in a format such as `\"brat\"` or `\"semeval\"`, and reports what it left out."
convert_corpus(format::AbstractString, path::AbstractString; options...)::Tuple{Batch,Report} =
    with_report(Batch, :convert, format, path, options)

"Copies a batch or a Penman text with its AMR graphs aligned to words, and reports the coverage."
align(batch::Batch; options...)::Tuple{Batch,Report} = with_report(Batch, :align, batch, options)

align(penman::AbstractString)::Tuple{String,Report} =
    with_report(take_text, :align_penman, Contents(penman))

"Finds the `path` between the entities of each pair."
trim(batch::Batch; options...)::Vector{Row} = rows_of(:trim, batch, options)
