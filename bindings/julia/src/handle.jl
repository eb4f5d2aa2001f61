"A pointer, and its users: the calls in progress, and its owner until that is closed."
mutable struct Handle
    const pointer::Pointer
    const free::Pointer  # Looked up beforehand, since a finalizer must not wait for a lock.
    @atomic users::Int
    @atomic closed::Bool

    Handle(pointer::Pointer, free::Symbol) = finalizer(close, new(pointer, address(free), 1, false))
end

function acquire(handle::Handle)::Bool
    (@atomic handle.closed) && return false
    users, _ = @atomic handle.users ((users, one) -> users == 0 ? 0 : users + one) 1
    users > 0
end

function release(handle::Handle)::Nothing
    (@atomic handle.users -= 1) == 0 && ccall(handle.free, Cvoid, (Pointer,), handle.pointer)
    nothing
end

Base.close(handle::Handle)::Nothing = (@atomicswap handle.closed = true) ? nothing : release(handle)

"What has a `handle` to memory of the library's. Tasks may share it."
abstract type Resource end

"""
Frees the memory as soon as the calls in progress have returned, and without waiting for them.
The garbage collector does the same, but does not know how much there is.
"""
Base.close(resource::Resource)::Nothing = close(resource.handle)

Base.isopen(resource::Resource)::Bool = !@atomic resource.handle.closed

Base.show(io::IO, resource::Resource) =
    print(io, typeof(resource), isopen(resource) ? "(open)" : "(closed)")

# A copy of a handle would free its pointer a second time, or use it afterwards.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle
