"A label and its probability."
struct LabelScore
    label::String
    score::Float32
end

"""
One line of results: a pair, or a bad document with its `error`. What it lacks is nothing, NaN or an
empty vector. Unless it has a `vector`, `json` is the line that the command line prints, and so
counts from 0. `score` is a probability, a share of the vote, or a neighbour's similarity.
"""
struct Row
    document::Optional{Int}
    id::Optional{String}
    json::Optional{String}
    error::Optional{RelgraphError}
    head::Optional{Int}
    tail::Optional{Int}
    head_text::Optional{String}
    tail_text::Optional{String}
    label::Optional{String}
    score::Float32
    top::Vector{LabelScore}
    notes::Vector{String}
    path::Optional{String}
    edges::Optional{Int}
    vector::Vector{Float32}
    neighbours::Vector{Row}
    context::Optional{String}
    prompt::Optional{String}
    system_prompt::Optional{String}
end

function copy_row(row::Pointer)::Row
    top = list_of(copy_string, String, :row_top_label, row)
    vector = Ptr{Float32}(native(Pointer, :row_vector, row))
    Row(
        size_of(:row_document, row; first=1),
        string_of(:row_id, row),
        vector == C_NULL ? string_of(:row_json, row) : nothing,  # Spelling one out is slow.
        copy_error(native(Pointer, :row_error, row)),
        size_of(:row_head, row; first=1),
        size_of(:row_tail, row; first=1),
        string_of(:row_head_text, row),
        string_of(:row_tail_text, row),
        string_of(:row_label, row),
        native(Float32, :row_score, row),
        [LabelScore(top[i], native(Float32, :row_top_score, row, i - 1)) for i in eachindex(top)],
        list_of(copy_string, String, :row_note, row),
        string_of(:row_path, row),
        size_of(:row_edges, row),
        [unsafe_load(vector, i) for i in 1:size_of(:row_vector_length, row)],
        list_of(copy_row, Row, :row_neighbour, row),
        string_of(:row_context, row),
        string_of(:row_prompt, row),
        string_of(:row_system_prompt, row),
    )
end

rows_of(name::Symbol, arguments...)::Vector{Row} =
    take(:results_free, make(name, arguments...)) do results
        list_of(copy_row, Row, :results_row, results)
    end

"""
A call's figures as a `json` object, and the `errors` that it went on after, for which the command
line would exit with status 1. A key names a value, such as `"macro_f1"` or `"labels/0/recall"`.
"""
struct Report <: Resource
    json::String
    errors::Vector{RelgraphError}
    handle::Handle
end

function Report(report::Pointer)
    errors = list_of(copy_error, RelgraphError, :report_error, report)
    Report(string_of(:report_json, report), errors, Handle(report, :report_free))
end

Base.show(io::IO, report::Report) = print(io, "Report(", report.json, ")")

"Reads a number. False is 0, true is 1, and null is NaN."
number(report::Report, key::AbstractString)::Float64 =
    make(:report_number, report, key; type=Float64)

"Reads a string. Null is an empty one."
text(report::Report, key::AbstractString)::String = text_of(:report_text, report, key)

"Reads the length of a list."
list_length(report::Report, key::AbstractString)::Int = make(:report_length, report, key; type=Int)

"Runs a call that gives something for `take` and a report."
function with_report(take::Union{Function,Type}, name::Symbol, arguments...)::Tuple{Any,Report}
    out = Ref(C_NULL)
    report = Report(make(name, arguments..., out))
    take(out[]), report
end
