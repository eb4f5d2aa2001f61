"""
    Model(folder; options...)

A loaded classifier, with its own pool of threads.
"""
struct Model <: Resource
    labels::Vector{String}
    handle::Handle
end

Model(model::Pointer) =
    Model(list_of(copy_string, String, :model_label, model), Handle(model, :model_free))

Model(folder::AbstractString; options...) = Model(make(:model_open, folder, options))

"Learns in closed form, on a frozen encoder. `unlabelled` shows how common each relation is."
fit(
    encoder::AbstractString, examples::Batch; unlabelled::Optional{Batch}=nothing, options...
)::Model = Model(make(:fit, encoder, examples, unlabelled, options))

"Learns by gradient descent. `dev` chooses the best epoch."
train(encoder::AbstractString, examples::Batch; dev::Optional{Batch}=nothing, options...)::Model =
    Model(make(:train, encoder, examples, dev, options))

"Writes to a new or empty folder, or in place of an earlier one of its kind."
save(model::Model, folder::AbstractString)::Nothing = check(:model_save, model, folder)

"Throws if `save` would refuse the folder."
check_destination(::Type{Model}, folder::AbstractString)::Nothing =
    check(:model_check_destination, folder)

"The labels in sorted order."
labels(model::Model)::Vector{String} = copy(model.labels)

"Reports what a model, an embedder or an index holds."
describe(model::Model)::Report = Report(make(:model_describe, model))

"Names the relation of each pair. A bad document gets a row with its error."
classify(model::Model, batch::Batch; options...)::Vector{Row} =
    rows_of(:classify, model, batch, options)

"Tests a model on labelled documents, or compares labels. A predicted one may be nothing."
evaluate(model::Model, batch::Batch; options...)::Report =
    Report(make(:evaluate, model, batch, options))

function evaluate(gold::AbstractVector, predicted::AbstractVector; options...)::Report
    length(gold) == length(predicted) ||
        throw(DimensionMismatch("$(length(gold)) gold labels, but $(length(predicted)) predicted"))
    names = [convert(Vector{Optional{String}}, collect(it)) for it in (gold, predicted)]
    point(name::Optional{String})::Pointer =
        isnothing(name) ? C_NULL : pointer(Base.unsafe_convert(Cstring, name))
    GC.@preserve names begin
        right, given = (Pointer[point(name) for name in it] for it in names)
        Report(make(:evaluate_labels, right, given, length(gold), options))
    end
end

"""
Does the runs of a plan that `folder` does not hold yet, and reports its results.json.
`encoder` is the folder of the encoder that the plan names.
"""
experiment(
    plan::AbstractString,
    folder::AbstractString;
    encoder::Optional{AbstractString}=nothing,
    options...,
)::Report = Report(make(:experiment, plan, encoder, folder, options))
