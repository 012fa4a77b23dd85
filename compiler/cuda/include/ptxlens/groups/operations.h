// The operations that reductions and scans take.
#pragma once
#include <cooperative_groups.h>

__PL_BEGIN_GROUPS
#define __PL_GROUP_OPERATION(name, result) \
  template <class _Tp> struct name { __PL_DEVICE _Tp operator()(_Tp a, _Tp b) const { return result; } };
__PL_GROUP_OPERATION(plus, a + b)
__PL_GROUP_OPERATION(less, b < a ? b : a)
__PL_GROUP_OPERATION(greater, a < b ? b : a)
__PL_GROUP_OPERATION(bit_and, a & b)
__PL_GROUP_OPERATION(bit_or, a | b)
__PL_GROUP_OPERATION(bit_xor, a ^ b)

template <class _Group, class _Tp, class _Fn> __PL_DEVICE _Tp __scan_lanes(const _Group &group, _Tp value, _Fn &&combine) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const _Tp before = group.shfl_up(value, distance);
    if (distance <= group.thread_rank()) value = combine(value, before);
  }
  return value;
}

// Applies an operation to an atomic, and gives what that held before.
template <class _Atomic, class _Tp, class _Fn> __PL_DEVICE _Tp __update(_Atomic &&target, _Tp value, _Fn &&combine) {
  if constexpr (::std::is_same_v<::std::decay_t<_Fn>, plus<_Tp>>) {
    return target.fetch_add(value, ::cuda::memory_order_relaxed);
  } else {
    _Tp old = target.load(::cuda::memory_order_relaxed);
    while (!target.compare_exchange_weak(old, combine(old, value), ::cuda::memory_order_relaxed)) {}
    return old;
  }
}
__PL_END_GROUPS
