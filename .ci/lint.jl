# What Julia's standard library can check: the syntax of the files given, and the package's methods.

using Relgraph, Test

is_broken(code)::Bool =
    code isa Expr && (code.head in (:error, :incomplete) || any(is_broken, code.args))

globals(code::Expr)::Vector{GlobalRef} = mapreduce(globals, vcat, code.args; init=GlobalRef[])
globals(code)::Vector{GlobalRef} = code isa GlobalRef ? [code] : []

"The names that the package's methods use, and that nothing defines."
function undefined_globals()::Vector{GlobalRef}
    used = GlobalRef[]
    Base.visit(Core.methodtable) do method
        method.module == Relgraph && !isdefined(method, :generator) || return
        append!(used, globals(Expr(:block, Base.uncompressed_ast(method).code...)))
    end
    @assert GlobalRef(Relgraph, :make) in used
    filter(name -> !isdefined(name.mod, name.name), used)
end

@testset "Julia" begin
    @test filter(file -> is_broken(Meta.parseall(read(file, String))), ARGS) == []
    @test undefined_globals() == []
    @test filter(name -> !isdefined(Relgraph, name), names(Relgraph)) == []
    @test Docs.undocumented_names(Relgraph) == []
    @test detect_ambiguities(Relgraph) == []
    @test detect_unbound_args(Relgraph) == []
end
