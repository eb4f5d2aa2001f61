# See ../README.md.

using Relgraph

function read_sentences(labelled::Bool)::Batch
    documents = Document[]
    for line in eachline("sentences.tsv")
        id, text, head, tail, label, amr = split(line, '\t')
        isempty(label) == labelled && continue
        entities = [Entity(findfirst(head, text), "PERSON"), Entity(findfirst(tail, text))]
        relations = [labelled ? Relation(1, 2, label) : Relation(1, 2)]
        push!(documents, Document(text, entities; id, relations, amr=isempty(amr) ? nothing : amr))
    end
    Batch(documents)
end

print_cells(cells::Vector)::Nothing = println(join(cells, '\t'))

function scenario(examples::Batch, input::Batch)::Nothing
    println("relgraph ", Relgraph.version())

    Relgraph.save(Relgraph.fit("encoder", examples), "modèle")
    for row in Relgraph.classify(Model("modèle"), input; top=2)
        cells = Any[row.json, row.document - 1, row.id, row.head - 1, row.tail - 1]
        push!(cells, row.head_text, row.tail_text, row.label, row.score)
        foreach(it -> push!(cells, it.label, it.score), row.top)
        print_cells(append!(cells, row.notes))
    end

    aligned, _ = Relgraph.align(input)
    print(Relgraph.jsonl(aligned))
    for document in aligned, entity in document.entities
        println(document.text[entity.span])
    end

    embedder = Embedder("encoder")
    for row in Relgraph.embed(embedder, input)
        print_cells(append!(Any[row.id], row.vector))
    end

    index = Index(embedder)
    close(embedder)
    Relgraph.save(Relgraph.add!(index, examples), "índice")
    for row in Relgraph.retrieve(Index("índice"), input; k=3)
        cells = Any[row.json, row.label]
        foreach(it -> push!(cells, it.id, it.label, it.score), row.neighbours)
        print_cells(cells)
    end

    try
        Model("égaré 🚫")
    catch error
        (error::RelgraphError).code == :model && println("error: ", error.message)
    end
    nothing
end

const examples, input = read_sentences(true), read_sentences(false)
scenario(examples, input)
include("checks.jl")
