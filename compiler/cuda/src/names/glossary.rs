//! What CUDA's own words mean, since the built-in headers have no comments for the user.

pub fn meaning(name: &str) -> Option<&'static str> {
    Some(match name {
        "__global__" => "A kernel: the host launches it, and each thread of the grid runs it.",
        "__device__" => "A function that device code can call, or a variable in global memory.",
        "__host__" => "A function that host code can call.",
        "__shared__" => "In shared memory: each block has one copy, which is not initialised.",
        "__constant__" => "In constant memory: the host writes it, and device code only reads it.",
        "__managed__" => "In global memory, and usable from the host too.",
        "__grid_constant__" => "A kernel's parameter that is not copied to local memory when its address is taken.",
        "__forceinline__" => "Inlined at each call.",
        "__launch_bounds__" => "The most threads in a block, and optionally the fewest blocks on a multiprocessor.",
        "threadIdx" => "The thread's position in its block: %tid in PTX.",
        "blockIdx" => "The block's position in the grid: %ctaid in PTX.",
        "blockDim" => "The size of a block, in threads: %ntid in PTX.",
        "gridDim" => "The size of the grid, in blocks: %nctaid in PTX.",
        "warpSize" => "The number of threads in a warp, which is 32.",
        "__syncthreads" => "Waits for all the threads of the block, and makes their writes visible to each other.",
        "__syncwarp" => "Waits for the lanes in the mask, and makes their writes visible to each other.",
        "__threadfence_block" => "Orders this thread's writes, as its block sees them.",
        "__threadfence" => "Orders this thread's writes, as the device sees them.",
        "__threadfence_system" => "Orders this thread's writes, as the host and other devices see them.",
        "__shfl_sync" => "Gives the value that the given lane passes.",
        "__shfl_up_sync" => "Gives the value that the lane so many below passes, or its own if there is none.",
        "__shfl_down_sync" => "Gives the value that the lane so many above passes, or its own if there is none.",
        "__shfl_xor_sync" => "Gives the value that the lane passes whose number differs in the given bits.",
        "__ballot_sync" => "Gives a bit for each lane in the mask whose predicate holds.",
        "__activemask" => "Gives a bit for each lane that is running together with this one.",
        "__ldg" => "Loads from global memory through the read-only cache.",
        _ => return None,
    })
}
