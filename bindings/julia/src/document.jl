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

function add_to(batch::Pointer, from::Document)::Nothing
    check_indices(from)
    take(:document_free, make(:document_new, Contents(from.text))) do document
        isnothing(from.id) || check(:document_set_id, document, from.id)
        for (; span, type) in from.entities
            start_byte, end_byte = first(span) - 1, nextind(from.text, last(span)) - 1
            check(:document_add_entity, document, start_byte, end_byte, type)
        end
        isnothing(from.relations) || check(:document_clear_relations, document)
        for (; head, tail, label) in something(from.relations, ())
            check(:document_add_relation, document, head - 1, tail - 1, label)
        end
        isnothing(from.conllu) || check(:document_set_conllu, document, Contents(from.conllu))
        isnothing(from.amr) || check(:document_set_amr, document, Contents(from.amr))
        check(:batch_add, batch, document)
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
