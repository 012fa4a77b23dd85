// Since C++17 `noexcept` is part of a function's type, and so of the names that hold that type.
#include <type_traits>
#include "case.cuh"

__device__ int safe(int x) noexcept;
__device__ int safe(int x) noexcept { return x + 1; }
__device__ int plain(int x) { return x * 2; }
__device__ int old_spelling(int x) throw() { return x - 3; }
__device__ int denied(int x) noexcept(false) { return -x; }
template <class T> __device__ T if_small(T x) noexcept(sizeof(T) <= 4) { return x + 5; }
template <> __device__ char if_small(char x) noexcept { return x; }
template __device__ short if_small(short) noexcept;
__device__ int (*chooser(bool first) noexcept)(int) { return first ? safe : plain; }
__device__ int (*safe_chooser())(int) noexcept { return safe; }
struct Members { static __device__ int get(int x) noexcept(true) { return x + 7; } };

using Safe = int (*)(int) noexcept;
using Plain = int (*)(int);
template <bool B> using SafeIf = int (*)(int) noexcept(B);

template <class F> struct Kind { static constexpr int value = 0; };
template <class R, class... A> struct Kind<R (*)(A...)> { static constexpr int value = 1; };
template <class R, class... A> struct Kind<R (*)(A...) noexcept> { static constexpr int value = 2; };

CASE(identity) {
  OUT(Kind<decltype(&safe)>::value);
  OUT(Kind<decltype(&plain)>::value);
  OUT(Kind<decltype(&old_spelling)>::value);
  OUT(Kind<decltype(&denied)>::value);
  OUT(Kind<decltype(&if_small<int>)>::value);
  OUT(Kind<decltype(&if_small<double>)>::value);
  OUT(Kind<decltype(&Members::get)>::value);
  OUT(Kind<decltype(&chooser)>::value * 10 + Kind<decltype(chooser(true))>::value);
  OUT(Kind<decltype(&safe_chooser)>::value * 10 + Kind<decltype(safe_chooser())>::value);
  OUT(Kind<SafeIf<true>>::value * 10 + Kind<SafeIf<false>>::value);
  OUT(Kind<decltype(IN(0) ? &safe : &plain)>::value);
  OUT(std::is_same<Safe, Plain>::value);
  OUT(std::is_convertible<Safe, Plain>::value * 10 + std::is_convertible<Plain, Safe>::value);
  OUT(std::is_function<decltype(safe)>::value);
}

__device__ int by_pointer(Plain) { return 1; }
__device__ int by_pointer(Safe) { return 2; }
__device__ int by_reference(int (&)(int)) { return 1; }
template <class F> __device__ int by_reference(F &) { return 2; }
__device__ int or_template(Plain) { return 1; }
template <class F> __device__ int or_template(F) { return 2; }
template <class R, class A> __device__ R deduced(R (*f)(A), A x) { return f(x); }
template <class R, class A> __device__ R deduced_reference(R (&f)(A), A x) { return f(x); }
template <Plain F> __device__ int constant(int x) { return F(x); }

CASE(conversions) {
  Safe strong = safe;
  Plain weak = strong;
  int (&named)(int) = safe;
  int (&through)(int) = *strong;
  Safe instance = if_small, closure = [](int x) noexcept { return x * x; };
  Plain loose = [](int x) noexcept { return x * 3; };
  OUT(weak(IN(0)) + named(IN(1)) + through(IN(2)));
  OUT(instance(IN(0)) + closure(IN(1)) + loose(IN(2)));
  OUT(weak == strong);
  OUT(chooser(IN(0) > 0)(IN(1)) + safe_chooser()(IN(2)) + static_cast<Plain>(strong)(IN(3)));
  OUT(by_pointer(safe) * 100 + by_pointer(plain) * 10 + by_pointer(strong));
  OUT(by_reference(safe) * 100 + by_reference(plain) * 10 + by_reference(*strong));
  OUT(or_template(safe) * 100 + or_template(plain) * 10 + or_template(strong));
  OUT(deduced(safe, IN(0)) + deduced(strong, IN(1)) + deduced_reference(safe, IN(2)) + constant<safe>(IN(3)));
}

__global__ void written(Safe, Plain, Safe, int (**)(int) noexcept) {}
__global__ void by_decltype(decltype(&safe), decltype(&if_small<double>)) {}
template <class F> __global__ void by_argument(F) {}
template __global__ void by_argument(decltype(&old_spelling));
template __global__ void by_argument(Plain);
template <class R> __global__ void by_pattern(R (*)(R) noexcept) {}
template __global__ void by_pattern(Safe);
template <auto F> __global__ void by_value(int *p) { *p = F(*p); }
template __global__ void by_value<safe>(int *);
