"The entity `text[span]` of its document. `findfirst(\"Zoë\", text)` gives such a span."
struct Entity
    span::UnitRange{Int}
    type::Optional{String}
end

Entity(span::UnitRange{<:Integer}) = Entity(span, nothing)

"An ordered pair of indices of entities: to learn from, or without a label to classify."
struct Relation
    head::Int
    tail::Int
    label::Optional{String}
end

Relation(head::Integer, tail::Integer) = Relation(head, tail, nothing)

"""
    Document(text, entities; id, relations, conllu, amr)

Without `relations`, every pair within a sentence is a candidate. `id` is by default the document's
place in its batch.
"""
struct Document
    text::String
    entities::Vector{Entity}
    id::Optional{String}
    relations::Optional{Vector{Relation}}
    conllu::Optional{String}
    amr::Optional{String}
end

Document(
    text::AbstractString,
    entities::AbstractVector;
    id::Optional{AbstractString}=nothing,
    relations::Optional{AbstractVector}=nothing,
    conllu::Optional{AbstractString}=nothing,
    amr::Optional{AbstractString}=nothing,
) = Document(text, entities, id, relations, conllu, amr)

"The library would refuse the same spans and pairs, but counting from 0."
function check_indices(document::Document)::Nothing
    for (; span) in document.entities
        !isempty(span) && all(at -> isvalid(document.text, at), (first(span), last(span))) ||
            throw(ArgumentError("$span is not a range of the text's characters"))
    end
    for (; head, tail) in something(document.relations, ())
        issubset((head, tail), eachindex(document.entities)) ||
            throw(ArgumentError("$head and $tail are not both entities"))
    end
end

"Like `check`, and much quicker, for arguments that need no lowering."
function check_plain(name::Symbol, arguments::Vararg{Any,N})::Nothing where {N}
    error = native(Pointer, name, arguments...)
    error == C_NULL ? nothing : throw(take(copy_error, :error_free, error))
end

function add_to(batch::Pointer, from::Document)::Nothing
    check_indices(from)
    (; text, id, entities, relations, conllu, amr) = from
    out = Ref(C_NULL)
    check_plain(:document_new, codeunits(text), sizeof(text), out)
    take(:document_free, out[]) do document
        isnothing(id) || check_plain(:document_set_id, document, id)
        for (; span, type) in entities
            start, stop = first(span) - 1, nextind(text, last(span)) - 1
            check_plain(:document_add_entity, document, start, stop, something(type, C_NULL))
        end
        isnothing(relations) || check_plain(:document_clear_relations, document)
        for (; head, tail, label) in something(relations, ())
            name = something(label, C_NULL)
            check_plain(:document_add_relation, document, head - 1, tail - 1, name)
        end
        for (setter, graphs) in ((:document_set_conllu, conllu), (:document_set_amr, amr))
            isnothing(graphs) || check_plain(setter, document, codeunits(graphs), sizeof(graphs))
        end
        check_plain(:batch_add, batch, document)
    end
end

function optional_text_of(name::Symbol, arguments...)::Optional{String}
    text = text_of(name, arguments...)
    isempty(text) ? nothing : text
end

function copy_document(document::Pointer)::Document
    text, one, other = text_of(:document_text, document), Ref(0), Ref(0)
    entities = map(0:size_of(:document_entity_count, document)-1) do index
        check(:document_entity_span, document, index, one, other)
        type = optional_text_of(:document_entity_type, document, index)
        Entity(one[]+1:thisind(text, other[]), type)
    end
    count = size_of(:document_relation_count, document)
    relations = isnothing(count) ? nothing : map(0:count-1) do index
        label = optional_text_of(:document_relation, document, index, one, other)
        Relation(one[] + 1, other[] + 1, label)
    end
    id, conllu, amr = optional_text_of.((:document_id, :document_conllu, :document_amr), document)
    Document(text, entities, id, relations, conllu, amr)
end
