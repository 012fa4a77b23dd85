// Cooperative groups: the threads of a grid, a cluster, a block or part of a warp, as objects.
#pragma once
#define _COOPERATIVE_GROUPS_H_
#include <float.h>
#include <cuda/atomic>
#include <cuda/std/limits>
#include <cuda_fp4.h>

#define __PL_BEGIN_GROUPS namespace cooperative_groups { inline namespace __v1 {
#define __PL_END_GROUPS } }

__PL_BEGIN_GROUPS
#include <ptxlens/groups/whole.h>
#include <ptxlens/groups/lanes.h>
#include <ptxlens/groups/tiles.h>

template <class _Group> __PL_DEVICE void sync(const _Group &group) { group.sync(); }
template <class _Group> __PL_DEVICE auto thread_rank(const _Group &group) { return group.thread_rank(); }
template <class _Group> __PL_DEVICE auto group_size(const _Group &group) { return group.num_threads(); }

template <class _Group, class _Fn, class... _Args>
__PL_DEVICE void invoke_one(const _Group &group, _Fn &&function, _Args &&...args) {
  if (group.thread_rank() == 0) function(static_cast<_Args &&>(args)...);
}
template <class _Group, class _Fn, class... _Args>
__PL_DEVICE auto invoke_one_broadcast(const _Group &group, _Fn &&function, _Args &&...args) {
  ::std::decay_t<decltype(function(static_cast<_Args &&>(args)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<_Args &&>(args)...);
  return group.shfl(result, 0);
}
__PL_END_GROUPS
