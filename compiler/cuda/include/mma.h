// nvcuda::wmma: products of small matrices on tensor cores, each spread over the registers of a warp.
#pragma once
#define __CUDA_MMA_H__
#include <cuda_bf16.h>

#if __CUDA_ARCH__ >= 700
namespace nvcuda { namespace wmma {
struct row_major; struct col_major; struct matrix_a; struct matrix_b; struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32; }
namespace experimental {
namespace precision { struct u4; struct s4; struct b1; }
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}

__PL_DEVICE float __float_to_tf32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __builtin_bit_cast(float, bits);
}

// `x` holds `_Packed` numbers of the `_Elements` that a thread has.
template <class _Tp, int _Elements, int _Packed = _Elements> struct __attribute__((aligned(8))) __frag_base {
  typedef _Tp element_type;
  typedef _Tp storage_element_type;
  enum { num_elements = _Elements, num_storage_elements = _Packed };
  _Tp x[_Packed];
};
template <class _Use, int _M, int _N, int _K, class _Tp, class _Layout = void> class fragment;

template <class _Tp, int _Elements, int _Packed>
__PL_DEVICE void fill_fragment(__frag_base<_Tp, _Elements, _Packed> &whole, const ::std::decay_t<_Tp> &value) {
  _Tp each = value;
  if constexpr (_Elements != _Packed) {
    constexpr unsigned mask = (1u << 32 * _Packed / _Elements) - 1;
    each = (value & mask) * (~0u / mask);
  }
#pragma unroll
  for (int i = 0; i < _Packed; ++i) whole.x[i] = each;
}

// Lists of registers. An instruction's fragments start at operands 0, 8, 16 and 24, and their unused operands are ignored.
#define __PL_LIST1(a, ...) "{%" #a "}"
#define __PL_LIST2(a, b, ...) "{%" #a ", %" #b "}"
#define __PL_LIST4(a, b, c, d, ...) "{%" #a ", %" #b ", %" #c ", %" #d "}"
#define __PL_LIST8(a, b, c, d, e, f, g, h) "{%" #a ", %" #b ", %" #c ", %" #d ", %" #e ", %" #f ", %" #g ", %" #h "}"
#define __PL_FIRST(count) __PL_LIST##count(0, 1, 2, 3, 4, 5, 6, 7)
#define __PL_EIGHT(constraint, w) \
  constraint(w[0]), constraint(w[1]), constraint(w[2]), constraint(w[3]), \
  constraint(w[4]), constraint(w[5]), constraint(w[6]), constraint(w[7])
#define __PL_REGISTER_r unsigned
#define __PL_REGISTER_f float
#define __PL_REGISTER_d double
#define __PL_WORDS_OF(name, kind, whole) __PL_REGISTER_##kind name[8] = {}; memcpy(name, whole.x, sizeof whole.x);
#define __PL_SHAPE(M, N, K) ".m" #M "n" #N "k" #K

// Addresses are generic, and ptxas works out their space.
#define __PL_MATRIX_LOAD(opcode, type, count, kind) \
  __PL_REGISTER_##kind w[8]; \
  asm volatile("wmma.load." opcode "." type " " __PL_FIRST(count) ", [%8], %9;" \
               : __PL_EIGHT("=" #kind, w) : "l"(address), "r"(stride) : "memory"); \
  memcpy(whole.x, w, sizeof whole.x);
#define __PL_MATRIX_STORE(opcode, type, count, kind) \
  __PL_WORDS_OF(w, kind, whole) \
  asm volatile("wmma.store." opcode "." type " [%8], " __PL_FIRST(count) ", %9;" \
               :: __PL_EIGHT(#kind, w), "l"(address), "r"(stride) : "memory");

#define __PL_FACTOR(use, layout, M, N, K, T, InMemory, type, count, kind, ...) \
  template <> class fragment<matrix_##use, M, N, K, T, layout##_major> : public __frag_base<__VA_ARGS__> {}; \
  __PL_DEVICE void load_matrix_sync(fragment<matrix_##use, M, N, K, T, layout##_major> &whole, const InMemory *address, \
                                    unsigned stride) { \
    __PL_MATRIX_LOAD(#use ".sync.aligned." #layout __PL_SHAPE(M, N, K), type, count, kind) \
  }
#define __PL_FACTORS(M, N, K, T, Stored, type, kind, a_count, a_elements, b_count, b_elements) \
  __PL_FACTOR(a, row, M, N, K, T, Stored, type, a_count, kind, Stored, a_elements) \
  __PL_FACTOR(a, col, M, N, K, T, Stored, type, a_count, kind, Stored, a_elements) \
  __PL_FACTOR(b, row, M, N, K, T, Stored, type, b_count, kind, Stored, b_elements) \
  __PL_FACTOR(b, col, M, N, K, T, Stored, type, b_count, kind, Stored, b_elements)
#define __PL_BY_LAYOUT(ACCESS, use, shape, ...) \
  if (layout == mem_row_major) { ACCESS(use ".sync.aligned.row" shape, __VA_ARGS__) } \
  else { ACCESS(use ".sync.aligned.col" shape, __VA_ARGS__) }
#define __PL_ACCUMULATOR(M, N, K, T, type, count, kind, elements) \
  template <> class fragment<accumulator, M, N, K, T> : public __frag_base<T, elements> {}; \
  __PL_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, T> &whole, const T *address, unsigned stride, layout_t layout) { \
    __PL_BY_LAYOUT(__PL_MATRIX_LOAD, "c", __PL_SHAPE(M, N, K), type, count, kind) \
  } \
  __PL_DEVICE void store_matrix_sync(T *address, const fragment<accumulator, M, N, K, T> &whole, unsigned stride, layout_t layout) { \
    __PL_BY_LAYOUT(__PL_MATRIX_STORE, "d", __PL_SHAPE(M, N, K), type, count, kind) \
  }

#define __PL_MULTIPLY(opcode, kind, a_count, b_count, d_count, d_kind, c_count, c_kind) { \
    __PL_WORDS_OF(wa, kind, a) __PL_WORDS_OF(wb, kind, b) __PL_WORDS_OF(wc, c_kind, c) \
    __PL_REGISTER_##d_kind wd[8]; \
    asm volatile("wmma.mma." opcode " " __PL_FIRST(d_count) ", " __PL_LIST##a_count(8, 9, 10, 11, 12, 13, 14, 15) ", " \
                 __PL_LIST##b_count(16, 17, 18, 19, 20, 21, 22, 23) ", " __PL_LIST##c_count(24, 25, 26, 27, 28, 29, 30, 31) ";" \
                 : __PL_EIGHT("=" #d_kind, wd) : __PL_EIGHT(#kind, wa), __PL_EIGHT(#kind, wb), __PL_EIGHT(#c_kind, wc)); \
    memcpy(d.x, wd, sizeof d.x); \
  }
#define __PL_PRODUCT_PARAMETERS(M, N, K, T, D, C, A, B) \
  fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, A> &a, const fragment<matrix_b, M, N, K, T, B> &b, \
  const fragment<accumulator, M, N, K, C> &c
// `saturation` is empty for types that have none.
#define __PL_PRODUCT(a_layout, b_layout, M, N, K, T, D, C, types, saturation, ...) \
  __PL_DEVICE void mma_sync(__PL_PRODUCT_PARAMETERS(M, N, K, T, D, C, a_layout##_major, b_layout##_major), bool saturates = false) { \
    if (saturates) __PL_MULTIPLY("sync.aligned." #a_layout "." #b_layout __PL_SHAPE(M, N, K) types saturation, __VA_ARGS__) \
    else __PL_MULTIPLY("sync.aligned." #a_layout "." #b_layout __PL_SHAPE(M, N, K) types, __VA_ARGS__) \
  }
#define __PL_PRODUCTS(...) \
  __PL_PRODUCT(row, row, __VA_ARGS__) __PL_PRODUCT(row, col, __VA_ARGS__) \
  __PL_PRODUCT(col, row, __VA_ARGS__) __PL_PRODUCT(col, col, __VA_ARGS__)

#define __PL_HALVES(M, N, K) \
  __PL_FACTORS(M, N, K, __half, __half, "f16", r, 8, 16, 8, 16) \
  __PL_ACCUMULATOR(M, N, K, __half, "f16", 4, r, 8) __PL_ACCUMULATOR(M, N, K, float, "f32", 8, f, 8) \
  __PL_PRODUCTS(M, N, K, __half, __half, __half, ".f16.f16", "", r, 8, 8, 4, r, 4, r) \
  __PL_PRODUCTS(M, N, K, __half, float, __half, ".f32.f16", "", r, 8, 8, 8, f, 4, r) \
  __PL_PRODUCTS(M, N, K, __half, __half, float, ".f16.f32", "", r, 8, 8, 4, r, 8, f) \
  __PL_PRODUCTS(M, N, K, __half, float, float, ".f32.f32", "", r, 8, 8, 8, f, 8, f)
__PL_HALVES(16, 16, 16) __PL_HALVES(32, 8, 16) __PL_HALVES(8, 32, 16)

#if __CUDA_ARCH__ >= 720
#define __PL_BYTES_OF(T, type, M, N, K, a_count, b_count) \
  __PL_FACTORS(M, N, K, T, T, type, r, a_count, 4 * a_count, b_count, 4 * b_count) \
  __PL_PRODUCTS(M, N, K, T, int, int, ".s32." type "." type ".s32", ".satfinite", r, a_count, b_count, 8, r, 8, r)
#define __PL_BYTES(M, N, K, ...) \
  __PL_ACCUMULATOR(M, N, K, int, "s32", 8, r, 8) \
  __PL_BYTES_OF(signed char, "s8", M, N, K, __VA_ARGS__) __PL_BYTES_OF(unsigned char, "u8", M, N, K, __VA_ARGS__)
__PL_BYTES(16, 16, 16, 2, 2) __PL_BYTES(32, 8, 16, 4, 1) __PL_BYTES(8, 32, 16, 1, 4)
#endif

#if __CUDA_ARCH__ >= 750
#define __PL_PACKED(K, type, Word) \
  __PL_FACTOR(a, row, 8, 8, K, experimental::precision::type, void, #type, 1, r, Word, K / 4, 1) \
  __PL_FACTOR(b, col, 8, 8, K, experimental::precision::type, void, #type, 1, r, Word, K / 4, 1)
#define __PL_NIBBLES(type, Word) \
  __PL_PACKED(32, type, Word) \
  __PL_PRODUCT(row, col, 8, 8, 32, experimental::precision::type, int, int, ".s32." #type "." #type ".s32", ".satfinite", \
               r, 1, 1, 2, r, 2, r)
__PL_ACCUMULATOR(8, 8, 32, int, "s32", 2, r, 2) __PL_NIBBLES(s4, int) __PL_NIBBLES(u4, unsigned)
__PL_ACCUMULATOR(8, 8, 128, int, "s32", 2, r, 2) __PL_PACKED(128, b1, unsigned)
__PL_DEVICE void bmma_sync(__PL_PRODUCT_PARAMETERS(8, 8, 128, experimental::precision::b1, int, int, row_major, col_major),
                           experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                           experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
#define __PL_BITS(name) __PL_MULTIPLY(name ".popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", r, 1, 1, 2, r, 2, r)
  if (operation == experimental::bmmaBitOpAND) __PL_BITS("and") else __PL_BITS("xor")
}
#endif

#if __CUDA_ARCH__ >= 800
#define __PL_BFLOATS(M, N, K, a_count, b_count) \
  __PL_FACTORS(M, N, K, __nv_bfloat16, __nv_bfloat16, "bf16", r, a_count, 2 * a_count, b_count, 2 * b_count) \
  __PL_PRODUCTS(M, N, K, __nv_bfloat16, float, float, ".f32.bf16.bf16.f32", "", r, a_count, b_count, 8, f, 8, f)
__PL_BFLOATS(16, 16, 16, 4, 4) __PL_BFLOATS(32, 8, 16, 8, 2) __PL_BFLOATS(8, 32, 16, 2, 8)

__PL_FACTORS(16, 16, 8, precision::tf32, float, "tf32", r, 4, 4, 4, 4)
__PL_ACCUMULATOR(16, 16, 8, float, "f32", 8, f, 8)
__PL_PRODUCTS(16, 16, 8, precision::tf32, float, float, ".f32.tf32.tf32.f32", "", r, 4, 4, 8, f, 8, f)

__PL_FACTORS(8, 8, 4, double, double, "f64", d, 1, 1, 1, 1)
__PL_ACCUMULATOR(8, 8, 4, double, "f64", 2, d, 2)
__PL_PRODUCTS(8, 8, 4, double, double, double, ".rn.f64.f64.f64.f64", "", d, 1, 1, 2, d, 2, d)
#endif
} }
#endif
