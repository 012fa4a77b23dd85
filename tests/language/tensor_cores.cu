// The executor gives a digest of each instruction and its inputs, so these show that the instructions are nvcc's.
#include <mma.h>
#include "case.cuh"

using namespace nvcuda;
namespace precision = wmma::experimental::precision;

template <int M, int N, int K, class Factor, class Stored, class Sum, class A, class B>
__device__ void product(const int *in, long long *out) {
  __shared__ alignas(32) Sum result[8];
  wmma::fragment<wmma::matrix_a, M, N, K, Factor, A> a;
  wmma::fragment<wmma::matrix_b, M, N, K, Factor, B> b;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> c;
  OUT(a.num_elements), OUT(sizeof a), OUT(b.num_storage_elements), OUT(sizeof b), OUT(c.num_elements), OUT(sizeof c);
  wmma::load_matrix_sync(a, (const Stored *)in, 128);
  wmma::load_matrix_sync(b, (const Stored *)(in + 8), 256);
  wmma::load_matrix_sync(c, (const Sum *)(in + 16), 32, wmma::mem_col_major);
  if constexpr (K == 128) wmma::bmma_sync(c, a, b, c);
  else wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(result, c, 16, wmma::mem_row_major);
  __syncthreads();
  OUT(*(int *)result);
  __syncthreads();
}

template <int M, int N, int K, class Factor, class Stored, class Sum> __device__ void layouts(const int *in, long long *out) {
  product<M, N, K, Factor, Stored, Sum, wmma::row_major, wmma::col_major>(in, out);
  product<M, N, K, Factor, Stored, Sum, wmma::col_major, wmma::row_major>(in, out);
}

template <class Factor, class Sum> __device__ void shapes(const int *in, long long *out) {
  layouts<16, 16, 16, Factor, Factor, Sum>(in, out);
  layouts<32, 8, 16, Factor, Factor, Sum>(in, out);
  layouts<8, 32, 16, Factor, Factor, Sum>(in, out);
}

CASE(every_type) {
  shapes<half, half>(in, out), shapes<half, float>(in, out), shapes<__nv_bfloat16, float>(in, out);
  shapes<signed char, int>(in, out), shapes<unsigned char, int>(in, out);
  layouts<16, 16, 8, wmma::precision::tf32, float, float>(in, out), layouts<8, 8, 4, double, double, double>(in, out);
  product<8, 8, 32, precision::s4, void, int, wmma::row_major, wmma::col_major>(in, out);
  product<8, 8, 32, precision::u4, void, int, wmma::row_major, wmma::col_major>(in, out);
  product<8, 8, 128, precision::b1, void, int, wmma::row_major, wmma::col_major>(in, out);
}

CASE(elements) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, half> c;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> d;
  wmma::fill_fragment(a, IN(0)), wmma::fill_fragment(b, 2.0f), wmma::fill_fragment(c, 0);
  a.x[5] = IN(1);
  wmma::mma_sync(d, a, b, c);
  for (int i = 0; i < d.num_elements; ++i) OUT(__float_as_uint(d.x[i]));
  REAL(wmma::__float_to_tf32(IN(2) / 7.0f));
}
