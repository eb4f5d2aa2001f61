# Included by scenario.jl.

using Random: Xoshiro

const PENMAN = """
    # ::snt Zoë pours rum
    (p / pour-01 :ARG1 (r / rum))

    # ::snt Chloé drinks tea
    (d / drink-01 :ARG1 (t / tea))
    """

function fails(@nospecialize(call::Function), type::Type, cause::String)::Nothing
    try
        call()
    catch thrown
        thrown isa type && contains(sprint(showerror, thrown), cause) && return
        rethrow()
    end
    error("nothing was thrown")
end

let unlisted = Document("é\0🎉", [Entity(4:4, "É")]; id="a")
    conllu = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n"
    batch = Batch([unlisted, Document("Go", []; relations=[], conllu), Document("", [])])
    @assert batch[1].text == unlisted.text && batch[1].entities == unlisted.entities
    @assert isnothing(batch[1].relations) && isempty(batch[2].relations)
    @assert batch[1].id == "a" && batch[2].conllu == conllu
    @assert batch[begin].id == "a" && batch[end].text == ""
    fails(() -> batch[0], BoundsError, "")
    fails(() -> Batch([Document("🎉", [Entity(1:2)])]), ArgumentError, "documents[1]: 1:2 is not")
    fails(() -> Batch([Document("a", []; relations=[Relation(0, 1)])]), ArgumentError, "0 and 1")
    fails(() -> Batch([Document("\xff", [])]), ArgumentError, "UTF-8")
    fails(() -> Batch("examples.jsonl\0"), ArgumentError, "NUL")
end

# Any span is its substring. The letters are the first and last of each length in UTF-8, or near them.
let letters = collect("a~\ua1\u7ff\u800\ufffd\U10000\U10ffff"), random = Xoshiro(0)
    for _ in 1:200
        before, head, tail = (String(rand(random, letters, rand(random, n:4))) for n in (0, 1, 1))
        text, middle = before * head * tail, sizeof(before * head)
        spans = (sizeof(before)+1:thisind(text, middle), middle+1:lastindex(text))
        entities = [Entity(span) for span in spans]
        batch = Batch([Document(text, entities; relations=[Relation(1, 2)])])
        row = only(Relgraph.trim(batch))
        @assert (row.head_text, row.tail_text) == (head, tail) && batch[1].entities == entities
    end
end

let bad = parse(Batch, "\n{\n")
    row = only(Relgraph.trim(bad))
    @assert row.error.line == 2 && isnothing(row.head)
    @assert length(Relgraph.align(bad)[2].errors) == 1
    fails(() -> bad[1], RelgraphError, "line 2")
    @assert Batch("examples.jsonl")[1].relations == [Relation(1, 2, "a_fondé")]
    @assert length(Relgraph.convert_corpus("documents", "examples.jsonl")[1]) == 6
end

let row = Relgraph.trim(input)[1], (aligned, report) = Relgraph.align(PENMAN)
    @assert row.edges == 2 && contains(row.path, "found-01")
    @assert contains(aligned, "rum~e.2") && Relgraph.number(report, "graphs") == 2
end

let ends = Relgraph.Progress[], progress = it -> it.ends_epoch && push!(ends, it)
    options = (epochs=1, learning_rate=1e-3, no_types=true)
    model = Relgraph.train("encoder", examples; dev=examples, progress, options...)
    (; epoch, done, loss, dev_f1) = only(ends)
    @assert epoch == 1 && done == 6 && loss > 0 && dev_f1 >= 0
    @assert Relgraph.labels(model) == ["a_fondé", "né_à_🏠"]
    @assert Relgraph.text(Relgraph.describe(model), "labels/0") == "a_fondé"
    @assert contains(Relgraph.evaluate(model, examples).json, "macro_f1")
    @assert Relgraph.number(Relgraph.evaluate(["é", "é"], ["é", nothing]), "labels/0/recall") == 50
    results = Relgraph.experiment("plan.json", "runs"; encoder="encoder")
    @assert Relgraph.list_length(results, "runs") == 1
    Relgraph.check_destination(Model, "modèle")
end

let brief = (epochs=1, by=:graph)
    Relgraph.save(Relgraph.train_embedder("encoder", examples; brief...), "embedder")
    embedder = Relgraph.train_embedder("embedder", PENMAN; brief...)
    @assert Relgraph.text(Relgraph.describe(embedder), "by") == "graph"
    @assert length(Relgraph.embed(embedder, PENMAN)[2].vector) == Relgraph.width(embedder)
end

let index = Index("índice"), prompter = Prompter(index)
    Relgraph.check_destination(Index, "índice")
    @assert length(index) == 6 && Relgraph.number(Relgraph.describe(index), "pairs") == 6
    row = Relgraph.prompt(prompter, index, input)[1]
    @assert contains(row.prompt, "Café Lumen") && !isnothing(row.neighbours[1].context)
    @assert Relgraph.read_answer(prompter, "a_fondé").label == "a_fondé"
    @assert isnothing(Relgraph.read_answer(prompter, ""; cut_off=true).label)
    progress = _ -> Relgraph.add!(index, examples)
    fails(() -> Relgraph.retrieve(index, input; progress), ArgumentError, "reports on")
end

let model = Model("modèle")
    fails(() -> Relgraph.classify(model, input; cancel=() -> true), RelgraphError, "cancelled")
    fails(() -> Relgraph.classify(model, input; progress=_ -> error("mine")), Exception, "mine")
    fails(() -> Relgraph.classify(model, input; tpo=1), RelgraphError, "tpo")
end

let model = Model("modèle"), batch = parse(Batch, Relgraph.jsonl(input))
    expected = Relgraph.classify(model, input)[3].json
    progress = _ -> foreach(close, (model, deepcopy(model), batch))
    @assert Relgraph.classify(model, batch; progress)[3].json == expected && !isopen(model)
    fails(() -> Relgraph.classify(model, input), ArgumentError, "Model is closed")
    fails(() -> Relgraph.jsonl(batch), ArgumentError, "Batch is closed")
    @assert Relgraph.classify(Model("modèle"), input; progress=_ -> GC.gc())[3].json == expected
end

let index = Index("índice"), added = Channel{Nothing}(4)
    tasks = map(1:4) do number
        entities, relations = [Entity(1:3), Entity(9:11)], [Relation(1, 2, "met")]
        example = Batch([Document("Ann met Bob $number", entities; relations)])
        Threads.@spawn fails(ArgumentError, "closed") do
            try
                Relgraph.add!(index, example; progress=_ -> yield())
            finally
                put!(added, nothing)
            end
            while true
                @assert length(Relgraph.retrieve(index, input)) == 3
                yield()
            end
        end
    end
    foreach(_ -> take!(added), tasks)
    @assert length(index) == 10
    close(index)
    foreach(wait, tasks)
end
