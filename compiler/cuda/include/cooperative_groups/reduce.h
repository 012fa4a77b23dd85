// Reductions over a group. Floats are combined in the order that nvcc's are, so the results agree.
#pragma once
#include <ptxlens/groups/operations.h>

__PL_BEGIN_GROUPS
template <class _Tp, class _Fn> __PL_DEVICE _Tp __reduce_tile(unsigned mask, unsigned size, _Tp value, _Fn &&combine) {
#if __CUDA_ARCH__ >= 800
  if constexpr (::std::is_same_v<_Tp, int> || ::std::is_same_v<_Tp, unsigned>) {
#define __PL_REDUCE_AT_ONCE(name, instruction, As) \
  if constexpr (::std::is_same_v<::std::decay_t<_Fn>, name<_Tp>>) return instruction(mask, (As)value);
    __PL_REDUCE_AT_ONCE(plus, __reduce_add_sync, _Tp) __PL_REDUCE_AT_ONCE(bit_and, __reduce_and_sync, unsigned)
    __PL_REDUCE_AT_ONCE(less, __reduce_min_sync, _Tp) __PL_REDUCE_AT_ONCE(bit_or, __reduce_or_sync, unsigned)
    __PL_REDUCE_AT_ONCE(greater, __reduce_max_sync, _Tp) __PL_REDUCE_AT_ONCE(bit_xor, __reduce_xor_sync, unsigned)
  }
#endif
#pragma unroll
  for (unsigned distance = size / 2; distance > 0; distance /= 2) {
    value = combine(value, __by_words(value, [&](unsigned word) { return __shfl_xor_sync(mask, word, distance); }));
  }
  return value;
}

template <unsigned _Size, class _Tp, class _Fn>
__PL_DEVICE _Tp reduce(const thread_block_tile<_Size, void> &tile, _Tp value, _Fn &&combine) {
  if constexpr (_Size <= 32) {
    return __reduce_tile(tile.__mask(), _Size, value, combine);
  } else {
    constexpr unsigned warps = _Size / 32;
    value = tile.__across_warps(__reduce_tile(~0u, 32, value, combine), __own_lane() == 0, __own_lane() % warps);
    return __reduce_tile(__tile_mask(warps), warps, value, combine);
  }
}
template <class _Tp, class _Fn> __PL_DEVICE _Tp reduce(const coalesced_group &group, _Tp value, _Fn &&combine) {
  if (group.__mask == ~0u) return __reduce_tile(~0u, 32, value, combine);
  return group.shfl(__scan_lanes(group, value, combine), group.size() - 1);
}

template <class _Group, class _Atomic, class _Tp, class _Fn>
__PL_DEVICE void reduce_update_async(const _Group &group, _Atomic &&target, _Tp value, _Fn &&combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) __update(target, value, combine);
}
template <class _Group, class _Target, class _Tp, class _Fn>
__PL_DEVICE void reduce_store_async(const _Group &group, _Target &&target, _Tp value, _Fn &&combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (::std::is_pointer_v<::std::decay_t<_Target>>) *target = value;
  else target.store(value, ::cuda::memory_order_relaxed);
}
__PL_END_GROUPS
