// Whole algorithms, which mix the features that the other programs take one at a time.
// options: -arch=sm_80
// options: -arch=sm_90 -lineinfo
// options: -arch=sm_80 -rdc=true
// native: -arch=sm_35
#include "case.cuh"
#include <stdint.h>

struct Philox {
  uint4 counter;
  uint2 key;

  __device__ Philox(uint64_t seed, uint64_t stream)
      : counter(make_uint4(0, 0, stream, stream >> 32)), key{uint32_t(seed), uint32_t(seed >> 32)} {}
  __device__ uint4 operator()() {
    uint4 c = counter;
    uint2 k = key;
#pragma unroll
    for (int round = 0; round < 10; ++round, k.x += 0x9E3779B9, k.y += 0xBB67AE85) {
      c = {__umulhi(0xCD9E8D57, c.z) ^ c.y ^ k.x, 0xCD9E8D57 * c.z, __umulhi(0xD2511F53, c.x) ^ c.w ^ k.y, 0xD2511F53 * c.x};
    }
    if (++counter.x == 0) ++counter.y;
    return c;
  }
};

CASE(random_numbers) {
  Philox random(BITS(0) * 0x100000001ull, THREAD);
  for (int i = 0; i < 3; ++i) {
    const uint4 r = random();
    OUT((&r.x)[BITS(i) % 4]);
  }
}

template <uint32_t P> class Field {
  uint32_t value;

public:
  __device__ explicit Field(int64_t x = 0) : value((x % P + P) % P) {}
  __device__ uint32_t get() const { return value; }
  __device__ Field &operator*=(Field other) { return value = uint64_t(value) * other.value % P, *this; }
  friend __device__ Field operator*(Field a, Field b) { return a *= b; }
  friend __device__ Field operator^(Field base, uint32_t exponent) {
    Field result(1);
    for (; exponent; exponent >>= 1, base *= base)
      if (exponent & 1) result *= base;
    return result;
  }
  __device__ Field inverse() const { return *this ^ (P - 2); }
};

CASE(modular_arithmetic) {
  const Field<2013265921> x(IN(0) * 123456789ll);
  OUT(x.inverse().get()), OUT((x * x.inverse()).get()), OUT((Field<65537>(IN(1)) ^ BITS(0)).get());
}

template <int N, typename T, typename Less> __device__ void bitonic_sort(T *items, Less less) {
  for (unsigned size = 2; size <= N; size <<= 1) {
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      __syncthreads();
      const unsigned me = threadIdx.x, other = me ^ stride;
      if (other > me && less(items[other], items[me]) == !(me & size)) {
        const T item = items[me];
        items[me] = items[other];
        items[other] = item;
      }
    }
  }
  __syncthreads();
}

CASE(sorting_records) {
  struct Record { short key; unsigned char owner; };
  __shared__ Record records[64];
  records[threadIdx.x] = {short(IN(0)), (unsigned char)threadIdx.x};
  bitonic_sort<64>(records, [](const Record &a, const Record &b) { return a.key != b.key ? a.key < b.key : a.owner < b.owner; });
  OUT(records[threadIdx.x].key), OUT(records[threadIdx.x].owner);
}

template <int K> struct TopK {
  int values[K], indices[K];
  __device__ TopK() {
    for (int i = 0; i < K; ++i) values[i] = INT_MIN, indices[i] = -1;
  }
  __device__ void insert(int value, int index) {
    if (value <= values[K - 1]) return;
    values[K - 1] = value, indices[K - 1] = index;
#pragma unroll
    for (int i = K - 2; i >= 0; --i) {
      if (values[i + 1] <= values[i]) break;
      const int v = values[i], j = indices[i];
      values[i] = values[i + 1], indices[i] = indices[i + 1];
      values[i + 1] = v, indices[i + 1] = j;
    }
  }
};
template <typename T> __device__ T shuffle_words(T value, int mask) {
  int *words = reinterpret_cast<int *>(&value);
  for (unsigned i = 0; i < sizeof(T) / 4; ++i) words[i] = __shfl_xor_sync(~0u, words[i], mask);
  return value;
}

CASE(top_k) {
  TopK<3> best;
  for (int i = 0; i < 8; ++i) best.insert(IN(i), THREAD * 8 + i);
  for (int mask = 1; mask < 8; mask *= 2) {
    const auto other = shuffle_words(best, mask);
    for (int i = 0; i < 3; ++i) best.insert(other.values[i], other.indices[i]);
  }
  for (int i = 0; i < 3; ++i) OUT(best.values[i]), OUT(best.indices[i]);
}

CASE(hash_table) {
  constexpr unsigned SIZE = 128, EMPTY = ~0u;
  __shared__ unsigned keys[SIZE], counts[SIZE];
  for (unsigned i = threadIdx.x; i < SIZE; i += blockDim.x) keys[i] = EMPTY, counts[i] = 0;
  __syncthreads();
  const unsigned key = abs(IN(0)) / 3;
  unsigned slot = key * 2654435761u >> 25;
  while (true) {
    const unsigned seen = atomicCAS(keys + slot, EMPTY, key);
    if (seen == EMPTY || seen == key) break;
    slot = (slot + 1) & (SIZE - 1);
  }
  atomicAdd(counts + slot, 1);
  __syncthreads();
  OUT(counts[slot]);
}

CASE(edit_distance) {
  char a[8], b[8];
  uint8_t rows[2][9];
  for (int i = 0; i < 8; ++i) a[i] = 'a' + (IN(i) & 3), b[i] = 'a' + BITS(i) % 3;
  const int m = 1 + BITS(0) % 8, n = 1 + BITS(1) % 8;
  uint8_t *previous = rows[0], *current = rows[1];
  for (int j = 0; j <= n; ++j) previous[j] = j;
  for (int i = 1; i <= m; ++i) {
    current[0] = i;
    for (int j = 1; j <= n; ++j)
      current[j] = min(min(previous[j], current[j - 1]) + 1, previous[j - 1] + (a[i - 1] != b[j - 1]));
    uint8_t *row = previous;
    previous = current, current = row;
  }
  OUT(previous[n]);
}

template <typename T, int N> struct alignas(sizeof(T) * N) Vector {
  T lanes[N];
  template <typename F> __device__ auto map(F f) const {
    Vector<decltype(f(lanes[0])), N> result;
#pragma unroll
    for (int i = 0; i < N; ++i) result.lanes[i] = f(lanes[i]);
    return result;
  }
};

CASE(vectorised_quantisation) {
  __shared__ Vector<int8_t, 4> packed[64];
  const auto wide = *reinterpret_cast<const Vector<int, 4> *>(&IN(4));
  packed[threadIdx.x] = wide.map([](int x) { return x * 1.75f; }).map([](float x) { return int8_t(fminf(fmaxf(rintf(x), -127), 127)); });
  __syncthreads();
  const uint32_t word = reinterpret_cast<const uint32_t *>(packed)[threadIdx.x ^ 7];
  OUT(word), OUT(packed[3].lanes[threadIdx.x % 4]);
  for (int shift = 0; shift < 32; shift += 4) OUT(int(word << (28 - shift)) >> 28);
}

CASE(tree_walk_with_a_stack) {
  int stack[8], depth = 0, visited = 0;
  unsigned long long path = 0;
  stack[depth++] = 1;
  while (depth) {
    const int node = stack[--depth];
    path = path * 33 + node, ++visited;
    if (node >= 16) continue;
    if (BITS(0) >> node & 1) stack[depth++] = 2 * node + 1;
    if (BITS(1) >> node & 1 || node < 3) stack[depth++] = 2 * node;
  }
  OUT(path), OUT(visited);
}
