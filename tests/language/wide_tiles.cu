// options: -arch=sm_75
// launch: 1 1 1, 256 1 1
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "case.cuh"

namespace cg = cooperative_groups;

CASE(several_warps) {
  __shared__ cg::block_tile_memory<256> memory;
  auto tile = cg::tiled_partition<128>(cg::this_thread_block(memory));
  OUT(tile.thread_rank()), OUT(tile.meta_group_rank()), OUT(tile.shfl(IN(0), 70));
  OUT(tile.any(IN(1) > 98)), OUT(tile.all(IN(1) > -99));
  OUT(cg::reduce(tile, IN(2), cg::plus<int>())), REAL(cg::reduce(tile, 0.5 * IN(2), cg::less<double>()));
  OUT(cg::inclusive_scan(tile, IN(3))), OUT(cg::exclusive_scan(tile, IN(3)));
}
