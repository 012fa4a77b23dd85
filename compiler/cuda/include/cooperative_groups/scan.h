// Running totals over a group.
#pragma once
#include <ptxlens/groups/operations.h>

__PL_BEGIN_GROUPS
// The totals up to and with this thread, and up to it. The first thread's second one is `_Tp{}`.
template <class _Tp, class _Fn>
__PL_DEVICE ::std::pair<_Tp, _Tp> __scan(const coalesced_group &group, _Tp value, _Fn &&combine) {
  const _Tp with = __scan_lanes(group, value, combine), before = group.shfl_up(with, 1);
  return {with, group.thread_rank() == 0 ? _Tp{} : before};
}
template <unsigned _Size, class _Tp, class _Fn>
__PL_DEVICE ::std::pair<_Tp, _Tp> __scan(const thread_block_tile<_Size, void> &tile, _Tp value, _Fn &&combine) {
  if constexpr (_Size <= 32) {
    const _Tp with = __scan_lanes(tile, value, combine), before = tile.shfl_up(with, 1);
    return {with, tile.thread_rank() == 0 ? _Tp{} : before};
  } else {
    const thread_block_tile<32> warp(0, 1);
    const auto own = __scan(warp, value, combine);
    const _Tp total = tile.__across_warps(own.first, __own_lane() == 31, __own_lane() % (_Size / 32));
    const unsigned index = tile.thread_rank() / 32;
    const _Tp earlier = warp.shfl(__scan_lanes(warp, total, combine), index - 1);
    if (index == 0) return own;
    return {combine(own.first, earlier), __own_lane() == 0 ? earlier : combine(own.second, earlier)};
  }
}

#define __PL_SCAN(name, which, is_first_empty) \
  template <class _Group, class _Tp, class _Fn = plus<_Tp>> \
  __PL_DEVICE _Tp name(const _Group &group, _Tp value, _Fn &&combine = _Fn()) { return __scan(group, value, combine).which; } \
  template <class _Group, class _Atomic, class _Tp, class _Fn = plus<_Tp>> \
  __PL_DEVICE _Tp name##_update(const _Group &group, _Atomic &&target, _Tp value, _Fn &&combine = _Fn()) { \
    const auto totals = __scan(group, value, combine); \
    const unsigned last = group.size() - 1; \
    const _Tp old = group.shfl(group.thread_rank() == last ? __update(target, totals.first, combine) : value, last); \
    return is_first_empty && group.thread_rank() == 0 ? old : combine(old, totals.which); \
  }
__PL_SCAN(inclusive_scan, first, false)
__PL_SCAN(exclusive_scan, second, true)
__PL_END_GROUPS
