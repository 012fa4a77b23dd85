// Asynchronous copies, as plain functions.
#pragma once
#include <cuda_awbarrier_primitives.h>
#include <ptxlens/async_copy.h>

__PL_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size_and_alignment, size_t zeros = 0) {
  if (size_and_alignment == 16) __ptxlens::copy_later<16>(to, from, zeros);
  else if (size_and_alignment == 8) __ptxlens::copy_later<8>(to, from, zeros);
  else __ptxlens::copy_later<4>(to, from, zeros);
}
__PL_DEVICE void __pipeline_commit() { __ptxlens::commit_copies(); }
__PL_DEVICE void __pipeline_wait_prior(size_t pending) { __ptxlens::await_copies(pending); }
__PL_DEVICE void __pipeline_arrive_on(__mbarrier_t *barrier) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" :: __PL_BARRIER_ADDRESS : "memory");
#endif
}
