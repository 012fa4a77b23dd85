#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "case.cuh"

namespace cg = cooperative_groups;

struct Wide { double a; short b; };

__device__ int sum_over(cg::thread_group group, int *scratch, int value) {
  for (int half = group.size() / 2; half > 0; half /= 2) {
    scratch[group.thread_rank()] = value;
    group.sync();
    if (group.thread_rank() < half) value += scratch[group.thread_rank() + half];
    cg::sync(group);
  }
  return value;
}

CASE(whole_groups) {
  cg::thread_block block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  OUT(block.thread_rank()), OUT(block.size()), OUT(block.group_index().x), OUT(block.dim_threads().x);
  OUT(grid.thread_rank()), OUT(grid.num_threads()), OUT(grid.block_rank()), OUT(grid.num_blocks());
}

CASE(any_group) {
  __shared__ int scratch[64];
  cg::thread_block block = cg::this_thread_block();
  OUT(sum_over(block, scratch, IN(0)));
  cg::thread_group sixteen = cg::tiled_partition(block, 16);
  OUT(sum_over(sixteen, scratch + (threadIdx.x & ~15), IN(1)));
  cg::thread_group four = cg::tiled_partition(sixteen, 4);
  OUT(four.thread_rank()), OUT(four.size());
}

template <unsigned Size, class Parent> __device__ void tile_operations(const Parent &parent, const int *in, long long *out) {
  cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(parent);
  OUT(tile.thread_rank()), OUT(tile.meta_group_rank()), OUT(tile.meta_group_size());
  OUT(tile.shfl(IN(0), 2)), OUT(tile.shfl_up(IN(0), 1)), OUT(tile.shfl_down(IN(0), 3)), OUT(tile.shfl_xor(IN(0), 1));
  OUT(tile.shfl_xor(Wide{1.5 * IN(1), (short)IN(2)}, 2).b), REAL(tile.shfl(0.1 * IN(1), 1));
  OUT(tile.any(IN(3) > 80)), OUT(tile.all(IN(3) > -80)), OUT(tile.ballot(IN(3) > 0)), OUT(tile.match_any(IN(3) & 3));
  OUT(cg::reduce(tile, IN(4), cg::plus<int>())), OUT(cg::reduce(tile, BITS(4), cg::less<unsigned>()));
  OUT(cg::reduce(tile, IN(4), cg::greater<int>())), OUT(cg::reduce(tile, IN(4), cg::bit_xor<int>()));
  REAL(cg::reduce(tile, IN(5) / 7.0f, cg::plus<float>()));
  OUT(cg::reduce(tile, (long long)IN(5), [](long long a, long long b) { return a | b; }));
  OUT(cg::inclusive_scan(tile, IN(6))), OUT(cg::exclusive_scan(tile, IN(6)));
  REAL(cg::inclusive_scan(tile, IN(6) / 3.0f, cg::plus<float>())), OUT(cg::exclusive_scan(tile, IN(6), cg::greater<int>()));
}

CASE(tiles) {
  auto block = cg::this_thread_block();
  tile_operations<32>(block, in, out);
  tile_operations<8>(block, in, out);
  tile_operations<4>(cg::tiled_partition<16>(block), in, out);
}

__device__ void lane_operations(const cg::coalesced_group &group, const int *in, long long *out) {
  OUT(group.size()), OUT(group.thread_rank()), OUT(group.meta_group_rank()), OUT(group.meta_group_size());
  OUT(group.shfl(IN(1), 0)), OUT(group.shfl(IN(1), group.size() - 1));
  OUT(group.ballot(IN(2) > 0)), OUT(group.any(IN(2) > 90)), OUT(group.all(IN(2) > -90));
  OUT(cg::reduce(group, IN(3), cg::plus<int>())), OUT(cg::inclusive_scan(group, IN(3)));
  const int above = group.shfl_down(IN(4), 1), below = group.shfl_up(IN(4), 1);
  OUT(group.thread_rank() + 1 < group.size() ? above : 0), OUT(group.thread_rank() > 0 ? below : 0);
}

CASE(partitions) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  lane_operations(cg::binary_partition(warp, IN(0) > 0), in, out);
  lane_operations(cg::labeled_partition(warp, IN(0) & 3), in, out);
  OUT(cg::invoke_one_broadcast(warp, [](int x) { return x + 1; }, (int)blockIdx.x));
}

CASE(copies) {
  __shared__ alignas(16) int staged[200];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in, sizeof(int) * 100);
  cg::memcpy_async(block, staged + 100, 100, in + 300, 150);
  cg::wait(block);
  OUT(staged[threadIdx.x * 3]);
}
