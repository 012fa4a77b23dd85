// The groups that a launch makes, and thread_group, which can stand for any group.

template <class _Rank, class _Index, class _Extent> __PL_DEVICE _Rank __rank_in(_Index at, _Extent extent) {
  return ((_Rank)at.z * extent.y + at.y) * extent.x + at.x;
}
#define __PL_DIM3_REGISTER(name) \
  dim3(__builtin_ptx_sreg(name ".x"), __builtin_ptx_sreg(name ".y"), __builtin_ptx_sreg(name ".z"))

__PL_DEVICE unsigned __block_rank() { return __rank_in<unsigned>(threadIdx, blockDim); }
__PL_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__PL_DEVICE unsigned long long __grid_blocks() { return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z); }
__PL_DEVICE unsigned long long __grid_rank() {
  return __rank_in<unsigned long long>(blockIdx, gridDim) * __block_size() + __block_rank();
}

// The arrivals at a barrier in memory add up to 2^31, so its top bit flips once all are there and nothing needs a reset.
__PL_DEVICE unsigned __arrival(bool is_first, unsigned expected) { return is_first ? 0x80000000u - (expected - 1) : 1; }
__PL_DEVICE void __await_flip(const volatile unsigned *barrier, unsigned before) {
  while (((*barrier ^ before) & 0x80000000u) == 0) {}
}

// A cooperative launch passes the address of a size, and then the grid's barrier, in two environment registers.
__PL_DEVICE unsigned *__grid_workspace() {
  return (unsigned *)((unsigned long long)__builtin_ptx_sreg("envreg1") << 32 | __builtin_ptx_sreg("envreg2"));
}
__PL_DEVICE unsigned __grid_arrive() {
  if (!__grid_workspace()) __trap();
  unsigned before = 0;
  __barrier_sync(0);
  if (__block_rank() == 0) {
    __threadfence();
    before = atomicAdd(__grid_workspace() + 1, __arrival((blockIdx.x | blockIdx.y | blockIdx.z) == 0, __grid_blocks()));
  }
  return before;
}
__PL_DEVICE void __grid_wait(unsigned before) {
  if (__block_rank() == 0) {
    __await_flip(__grid_workspace() + 1, before);
    __threadfence();
  }
  __barrier_sync(0);
}

#if __CUDA_ARCH__ >= 900
__PL_DEVICE void __cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
__PL_DEVICE void __cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__PL_DEVICE unsigned __cluster_rank() { return __builtin_ptx_sreg("cluster_ctarank") * __block_size() + __block_rank(); }
__PL_DEVICE unsigned __cluster_size() { return __builtin_ptx_sreg("cluster_nctarank") * __block_size(); }
#endif

class thread_group {
 public:
  enum __kind_t : unsigned { __of_lanes, __of_block, __of_grid, __of_cluster };
  __kind_t __kind;
  // These three are for lanes of one warp.
  unsigned __mask, __meta_rank, __meta_size;

  __PL_DEVICE explicit thread_group(__kind_t kind, unsigned mask = 0, unsigned meta_rank = 0, unsigned meta_size = 1)
      : __kind(kind), __mask(mask), __meta_rank(meta_rank), __meta_size(meta_size) {}

  __PL_DEVICE unsigned long long num_threads() const {
#if __CUDA_ARCH__ >= 900
    if (__kind == __of_cluster) return __cluster_size();
#endif
    return __kind == __of_lanes ? __popc(__mask) : __kind == __of_block ? __block_size() : __grid_blocks() * __block_size();
  }
  __PL_DEVICE unsigned long long size() const { return num_threads(); }
  __PL_DEVICE unsigned long long thread_rank() const {
#if __CUDA_ARCH__ >= 900
    if (__kind == __of_cluster) return __cluster_rank();
#endif
    if (__kind == __of_lanes) return __popc(__mask & __builtin_ptx_sreg("lanemask_lt"));
    return __kind == __of_block ? __block_rank() : __grid_rank();
  }
  __PL_DEVICE void sync() const {
    if (__kind == __of_lanes) __syncwarp(__mask);
    else if (__kind == __of_block) __barrier_sync(0);
#if __CUDA_ARCH__ >= 900
    else if (__kind == __of_cluster) __cluster_arrive(), __cluster_wait();
#endif
    else __grid_wait(__grid_arrive());
  }
};

// Tiles of more than a warp keep their own shared memory, so this holds nothing.
template <unsigned _MostThreads = 1024> struct block_tile_memory {};

class thread_block : public thread_group {
 public:
  struct arrival_token {};
  __PL_DEVICE thread_block() : thread_group(__of_block) {}
  static __PL_DEVICE void sync() { __barrier_sync(0); }
  __PL_DEVICE arrival_token barrier_arrive() const { return {}; }
  __PL_DEVICE void barrier_wait(arrival_token &&) const { sync(); }
  static __PL_DEVICE unsigned thread_rank() { return __block_rank(); }
  static __PL_DEVICE unsigned num_threads() { return __block_size(); }
  static __PL_DEVICE unsigned size() { return __block_size(); }
  static __PL_DEVICE dim3 group_index() { return blockIdx; }
  static __PL_DEVICE dim3 thread_index() { return threadIdx; }
  static __PL_DEVICE dim3 dim_threads() { return blockDim; }
  static __PL_DEVICE dim3 group_dim() { return blockDim; }
};
__PL_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _MostThreads> __PL_DEVICE thread_block this_thread_block(block_tile_memory<_MostThreads> &) { return {}; }

class grid_group : public thread_group {
 public:
  typedef unsigned arrival_token;
  __PL_DEVICE grid_group() : thread_group(__of_grid) {}
  __PL_DEVICE bool is_valid() const { return __grid_workspace() != nullptr; }
  __PL_DEVICE void sync() const { __grid_wait(__grid_arrive()); }
  __PL_DEVICE arrival_token barrier_arrive() const { return __grid_arrive(); }
  __PL_DEVICE void barrier_wait(arrival_token &&token) const { __grid_wait(token); }
  static __PL_DEVICE unsigned long long thread_rank() { return __grid_rank(); }
  static __PL_DEVICE unsigned long long num_threads() { return __grid_blocks() * __block_size(); }
  static __PL_DEVICE unsigned long long size() { return num_threads(); }
  static __PL_DEVICE unsigned long long block_rank() { return __rank_in<unsigned long long>(blockIdx, gridDim); }
  static __PL_DEVICE unsigned long long num_blocks() { return __grid_blocks(); }
  static __PL_DEVICE dim3 block_index() { return blockIdx; }
  static __PL_DEVICE dim3 dim_blocks() { return gridDim; }
  static __PL_DEVICE dim3 group_dim() { return gridDim; }
  static __PL_DEVICE dim3 dim_threads() { return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z); }
  static __PL_DEVICE dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
#if __CUDA_ARCH__ >= 900
  static __PL_DEVICE dim3 cluster_index() { return __PL_DIM3_REGISTER("clusterid"); }
  static __PL_DEVICE dim3 dim_clusters() { return __PL_DIM3_REGISTER("nclusterid"); }
  static __PL_DEVICE unsigned long long cluster_rank() { return __rank_in<unsigned long long>(cluster_index(), dim_clusters()); }
  static __PL_DEVICE unsigned long long num_clusters() {
    const dim3 extent = dim_clusters();
    return (unsigned long long)extent.x * extent.y * extent.z;
  }
#endif
};
__PL_DEVICE grid_group this_grid() { return {}; }

#if __CUDA_ARCH__ >= 900
class cluster_group : public thread_group {
 public:
  struct arrival_token {};
  __PL_DEVICE cluster_group() : thread_group(__of_cluster) {}
  static __PL_DEVICE void sync() { __cluster_arrive(), __cluster_wait(); }
  static __PL_DEVICE arrival_token barrier_arrive() { return __cluster_arrive(), arrival_token(); }
  static __PL_DEVICE void barrier_wait(arrival_token && = {}) { __cluster_wait(); }
  static __PL_DEVICE unsigned thread_rank() { return __cluster_rank(); }
  static __PL_DEVICE unsigned num_threads() { return __cluster_size(); }
  static __PL_DEVICE unsigned size() { return __cluster_size(); }
  static __PL_DEVICE unsigned block_rank() { return __builtin_ptx_sreg("cluster_ctarank"); }
  static __PL_DEVICE unsigned num_blocks() { return __builtin_ptx_sreg("cluster_nctarank"); }
  static __PL_DEVICE dim3 block_index() { return __PL_DIM3_REGISTER("cluster_ctaid"); }
  static __PL_DEVICE dim3 dim_blocks() { return __PL_DIM3_REGISTER("cluster_nctaid"); }
  static __PL_DEVICE dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
  }
  static __PL_DEVICE dim3 thread_index() {
    const dim3 block = block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z);
  }
  static __PL_DEVICE unsigned query_shared_rank(const void *address) {
    unsigned rank;
    asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
    return rank;
  }
  template <class _Tp> static __PL_DEVICE _Tp *map_shared_rank(_Tp *address, int rank) {
    _Tp *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
    return mapped;
  }
};
__PL_DEVICE cluster_group this_cluster() { return {}; }
#endif
