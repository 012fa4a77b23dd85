// Text whose meaning depends on which names are types or templates.
#include "case.cuh"

constexpr int N = 10;
typedef short T;
template <int V> __device__ int scaled(int x) { return V * x; }

CASE(comparisons_that_look_like_templates) {
  int x = IN(0), y = IN(1), z = IN(2), i = IN(3), n = IN(4), a = IN(5), b = IN(6), c = IN(7);
  OUT(x < N && y > (z));
  OUT(i < n ? a : b > (c));
  OUT(a < b > (c));
  OUT(scaled<N && 3>(z));
  OUT(scaled<(N > 3) + 1>(x) < scaled<(N >> 1)>(y));
}

CASE(casts_that_look_like_arithmetic) {
  int big = BITS(0), x = IN(0), *p = &big, U = 3;
  OUT((T)*p);
  OUT((T)-x);
  OUT((T)+big), OUT((T)(big) * 2), OUT((T)~big);
  OUT((U)*x), OUT((U)-x), OUT((U)&x);
  OUT(sizeof(T) * x), OUT(sizeof x * 2), OUT(sizeof(U) - 1);
  {
    int T = 5;
    OUT((T)-x), OUT((T)*x);
  }
}

struct Meters {
  int value;
  __device__ Meters(int v = 7) : value(v) {}
};
template <typename A> struct Box { A item; };

CASE(declarations_that_look_like_expressions) {
  int a = IN(0);
  Meters(b);
  OUT(b.value);
  Meters(a + 1).value;
  T(c) = 3, (*d) = &c;
  T *e = d;
  a * *e;
  OUT(*e + T(a)), OUT(Meters(a).value), OUT(int(a) + unsigned(1));
  Meters f((T(a))), g{T(a)};
  OUT(f.value + g.value);
  Box<Box<int>> nested{{a}};
  OUT(nested.item.item >> 1);
  struct Meters Meters = a;
  OUT(Meters.value);
  int const typedef *Pointer;
  long unsigned const int long wide = *Pointer(&a);
  OUT(wide);
}

template <typename Traits> __device__ int dependent(int x, Traits traits) {
  typename Traits::type *pointer = nullptr;
  return Traits::value * x + traits.template get<2>(x) + Traits::template Rebind<char>::size + sizeof(*pointer) +
         (Traits::value < x) + (typename Traits::type)-x;
}

struct SomeTraits {
  using type = unsigned char;
  static constexpr int value = 4;
  template <int K> __device__ int get(int x) const { return x << K; }
  template <typename U> struct Rebind { enum { size = sizeof(U) }; };
};

CASE(dependent_names) { OUT(dependent(abs(IN(0)), SomeTraits())); }
