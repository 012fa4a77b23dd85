// A copy that a whole group makes.
#pragma once
#include <cooperative_groups.h>
#include <ptxlens/async_copy.h>

__PL_BEGIN_GROUPS
template <class _Group, class _Tp, class _Size>
__PL_DEVICE void memcpy_async(const _Group &group, _Tp *to, const _Tp *from, const _Size &bytes) {
  __ptxlens::copy_share<true>(group.thread_rank(), group.size(), to, from, bytes);
  __ptxlens::commit_copies();
}
template <class _Group, class _Tp, class _Room, class _Count>
__PL_DEVICE void memcpy_async(const _Group &group, _Tp *to, const _Room &room, const _Tp *from, const _Count &count) {
  memcpy_async(group, to, from, ::std::min<size_t>(room, count) * sizeof(_Tp));
}
template <unsigned _Pending, class _Group> __PL_DEVICE void wait_prior(const _Group &group) {
  __ptxlens::await_copies(_Pending);
  group.sync();
}
template <class _Group> __PL_DEVICE void wait(const _Group &group) { wait_prior<0>(group); }
__PL_END_GROUPS
