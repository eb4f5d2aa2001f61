# The functions of relgraph.h, by their names without the prefix.

const Pointer = Ptr{Cvoid}
const Optional{T} = Union{Nothing,T}

const library = OncePerProcess{Pointer}() do
    try
        Libc.Libdl.dlopen(get(ENV, "RELGRAPH_LIBRARY", "librelgraph"))
    catch cause
        error(sprint(showerror, cause), "\nSet RELGRAPH_LIBRARY to the path of librelgraph.so.")
    end
end

const functions = Base.Lockable(Dict{Symbol,Pointer}(), Threads.SpinLock())

function address(name::Symbol)::Pointer
    loaded = library()
    @lock functions get!(() -> Libc.Libdl.dlsym(loaded, "relgraph_$name"), functions[], name)
end

c_type(::Type{Int}) = Csize_t
c_type(::Type{Bool}) = UInt32
c_type(::Type{String}) = Cstring  # Refuses a NUL.
c_type(::Type{<:Base.CodeUnits}) = Ptr{UInt8}
c_type(::Type) = Pointer

"Calls a function whose signature its arguments give. Other threads may collect garbage meanwhile."
@generated function native(::Type{Result}, name::Symbol, arguments...) where {Result}
    typed = [:(arguments[$i]::$(c_type(type))) for (i, type) in enumerate(arguments)]
    :(@ccall gc_safe = true $(Expr(:$, :(address(name))))($(typed...))::$Result)
end

copy_string(string::Pointer)::Optional{String} =
    string == C_NULL ? nothing : unsafe_string(Ptr{UInt8}(string))

string_of(name::Symbol, arguments...)::Optional{String} =
    copy_string(native(Pointer, name, arguments...))

"`RELGRAPH_NONE` becomes nothing."
function size_of(name::Symbol, owner::Pointer; first::Int=0)::Optional{Int}
    size = native(Csize_t, name, owner)
    size == typemax(Csize_t) ? nothing : Int(size) + first
end

"Copies the items that an indexed accessor gives before its first NULL."
function list_of(copy::Function, ::Type{T}, name::Symbol, owner::Pointer)::Vector{T} where {T}
    items = T[]
    while (item = native(Pointer, name, owner, length(items))) != C_NULL
        push!(items, copy(item))
    end
    items
end

"Returns `read(pointer)`, and frees the pointer."
function take(read::Function, free::Symbol, pointer::Pointer)
    try
        read(pointer)
    finally
        native(Cvoid, free, pointer)
    end
end

take_text(text::Pointer)::String =
    take(:text_free, text) do _
        unsafe_string(Ptr{UInt8}(native(Pointer, :text_data, text)), size_of(:text_length, text))
    end

"The version of the library that is running."
version()::VersionNumber = VersionNumber(string_of(:version))

const CODES = (:argument, :input, :limit, :model, :device, :io, :cancelled, :internal)

"""
A failure that the library reports. `code` is one of `$CODES`, or `:other` from a later library.
`line` is the line at fault, if there is one.
"""
struct RelgraphError <: Exception
    code::Symbol
    message::String
    line::Optional{Int}
end

Base.showerror(io::IO, error::RelgraphError) = print(io, "RelgraphError: ", error.message)

function copy_error(error::Pointer)::Optional{RelgraphError}
    error == C_NULL && return nothing
    code, line = get(CODES, native(UInt32, :error_code, error), :other), size_of(:error_line, error)
    RelgraphError(code, string_of(:error_message, error), line == 0 ? nothing : line)
end
