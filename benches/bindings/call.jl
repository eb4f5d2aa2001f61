# See ../bindings.py.

using Relgraph

function main(model::Model, documents::Vector{Document})::Nothing
    for _ in eachline(stdin)
        start = time_ns()
        batch = Batch(documents)
        rows = Relgraph.classify(model, batch)
        close(batch)
        println(time_ns() - start, " ", sum(row -> Float64(row.score), rows))
        flush(stdout)
    end
end

main(Model("model"), collect(Batch("batch.jsonl")))
