"""
How far a call has come. `done` counts pairs when learning, runs in an experiment, else documents;
`total` is 0 if it is not known. `epoch`, `loss` and `dev_f1` are 0 or NaN outside training.
"""
struct Progress
    done::Int
    total::Int
    epoch::Int
    ends_epoch::Bool
    loss::Float32
    dev_f1::Float32
end

"What a call's arguments hold while it runs."
mutable struct Call
    const cleanups::Vector{Function}
    observer::Optional{Function}  # Takes a `Progress`, and returns whether to stop.
    cancel::Pointer
    thrown::Optional{Some{Any}}
end

"Text that is passed as a pointer and a length. A plain string is a name, ending in a NUL."
struct Contents
    text::String
end

"Ctrl-C waits until the library reports progress, where it cannot unwind through C."
function with_call(body::Function)
    call = Call(Function[], nothing, C_NULL, nothing)
    disable_sigint() do
        try
            body(call)
        finally
            foreach(cleanup -> cleanup(), Iterators.reverse(call.cleanups))
        end
    end
end

"Runs a call that can fail."
function check(name::Symbol, @nospecialize(arguments...))::Nothing
    with_call() do call
        converted = Any[part for argument in arguments for part in lower(call, argument)]
        error = native(Pointer, name, converted...)
        error == C_NULL && return
        failure = take(copy_error, :error_free, error)
        throw(something(call.thrown, failure))
    end
end

"Runs a call whose last parameter gives a value, by default a new handle."
function make(name::Symbol, @nospecialize(arguments...); type::Type{T}=Pointer)::T where {T}
    out = Ref{T}(0)
    check(name, arguments..., out)
    out[]
end

text_of(name::Symbol, arguments...)::String = take_text(make(name, arguments...))

# `lower` gives the C arguments that stand for a Julia one.
lower(::Call, argument::Union{Pointer,Int,Bool,Ref,Vector{Pointer}})::Tuple = (argument,)
lower(::Call, ::Nothing)::Tuple = (C_NULL,)
lower(::Call, name::AbstractString)::Tuple = (String(name),)
lower(::Call, contents::Contents)::Tuple = (codeunits(contents.text), sizeof(contents.text))
lower(call::Call, resource::Resource)::Tuple = (use(call, resource),)

"Lends the pointer until the call ends."
function use(call::Call, resource::Resource)::Pointer
    acquire(resource.handle) || throw(ArgumentError("the $(typeof(resource)) is closed"))
    push!(call.cleanups, () -> release(resource.handle))
    resource.handle.pointer
end

function lower(call::Call, @nospecialize(options::Base.Pairs))::Tuple
    converted = make(:options_new)
    push!(call.cleanups, () -> native(Cvoid, :options_free, converted))
    settings = Dict{Symbol,Any}(name => value for (name, value) in options if !isnothing(value))
    progress, cancel = pop!(settings, :progress, identity), pop!(settings, :cancel, Returns(false))
    for (name, value) in settings
        check(:options_set, converted, replace(string(name), '_' => '-'), string(value))
    end
    watch(at -> (progress(at); cancel()), call, converted)
    (converted,)
end

function observe(call::Call, progress::Ptr{Progress})::Nothing
    try
        reenable_sigint(() -> call.observer(unsafe_load(progress))::Bool) || return
    catch thrown
        call.thrown = Some{Any}(thrown)
    end
    native(Cvoid, :cancel_trigger, call.cancel)
end

function watch(observer::Function, call::Call, options::Pointer)::Nothing
    call.observer, call.cancel = observer, make(:cancel_new)
    # An observer that yields must come back on the thread that holds the library's frames.
    task = current_task()
    was_sticky, task.sticky = task.sticky, true
    push!(call.cleanups, () -> (task.sticky = was_sticky; native(Cvoid, :cancel_free, call.cancel)))
    check(:options_set_cancel, options, call.cancel)
    trampoline = @cfunction(observe, Cvoid, (Ref{Call}, Ptr{Progress}))
    check(:options_set_observer, options, trampoline, pointer_from_objref(call))
end
