// Copies from global to shared memory that finish later. Before sm_80, or between other spaces, they finish at once.
#pragma once
#include <ptxlens/cuda_std.h>

namespace cuda { inline namespace __4 {
template <size_t _Align> struct aligned_size_t {
  static constexpr size_t align = _Align;
  size_t value;
  __PL_CONSTEXPR explicit aligned_size_t(size_t size) : value(size) {}
  __PL_CONSTEXPR operator size_t() const { return value; }
};
} }

namespace __ptxlens {
// The last `zeros` of the bytes are not read, and become zero.
template <size_t _Bytes> __PL_DEVICE void copy_later(void *to, const void *from, size_t zeros = 0) {
#if __CUDA_ARCH__ >= 800
  const unsigned shared = __cvta_generic_to_shared(to), read = _Bytes - zeros;
  const size_t global = __cvta_generic_to_global(from);
  if constexpr (_Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: "r"(shared), "l"(global), "rn"(read) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" :: "r"(shared), "l"(global), "n"(_Bytes), "rn"(read) : "memory");
  }
#else
  for (size_t i = 0; i < _Bytes; ++i) ((char *)to)[i] = i + zeros < _Bytes ? ((const char *)from)[i] : 0;
#endif
}

__PL_DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but the latest `pending` batches. The instruction takes only a constant, and waiting for more is safe.
template <unsigned _Most = 8> __PL_DEVICE void await_copies(size_t pending) {
#if __CUDA_ARCH__ >= 800
  if constexpr (_Most > 0) {
    if (pending < _Most) return await_copies<_Most - 1>(pending);
  }
  asm volatile("cp.async.wait_group %0;" :: "n"(_Most) : "memory");
#endif
}

template <size_t _Bytes> struct __attribute__((aligned(_Bytes))) chunk { unsigned char bytes[_Bytes]; };

template <class _Size> constexpr size_t promised_alignment = 1;
template <size_t _Align> constexpr size_t promised_alignment<::cuda::aligned_size_t<_Align>> = _Align;
template <class _Tp> constexpr size_t pointee_alignment = alignof(::std::conditional_t<::std::is_void_v<_Tp>, char, _Tp>);

// The share of a copy that falls to thread `rank` of `threads`. With `_IsLater`, it may stay in flight.
template <bool _IsLater, class _Tp, class _Size>
__PL_DEVICE void copy_share(size_t rank, size_t threads, _Tp *to, const void *from, _Size size) {
  constexpr size_t align = ::std::max(promised_alignment<_Size>, pointee_alignment<_Tp>), step = align < 16 ? align : 16;
  const size_t whole = size / step;
  for (size_t i = rank; i < whole; i += threads) {
    if constexpr (_IsLater && step >= 4) {
      if (__isShared(to) && __isGlobal(from)) {
        copy_later<step>((chunk<step> *)to + i, (const chunk<step> *)from + i);
        continue;
      }
    }
    ((chunk<step> *)to)[i] = ((const chunk<step> *)from)[i];
  }
  for (size_t i = whole * step + rank; i < size; i += threads) ((char *)to)[i] = ((const char *)from)[i];
}
}
