#include "case.cuh"

__device__ int pick(double) { return 1; }
template <typename T> __device__ int call_pick(T value) { return pick(value); }
// A better match, but declared after the template, and int has no namespace to find it in.
__device__ int pick(int) { return 2; }

CASE(a_later_overload_is_ignored) { OUT(call_pick(IN(0))), OUT(pick(IN(0))); }

template <typename T> __device__ int describe(const T &) { return 1; }
template <typename T> __device__ int call_describe(T value) { return describe(value); }
template <typename T> __device__ int call_qualified(T value) { return ::describe(value) + 10 * (describe)(value); }
namespace geometry {
struct Point { int x; };
template <typename T> struct Holder { T item; };
__device__ int describe(const Point &point) { return 100 + point.x; }
__device__ Point operator-(Point a, Point b) { return {a.x - b.x}; }
}

CASE(argument_dependent_lookup_finds_a_later_overload) {
  geometry::Point point{IN(0)};
  OUT(call_describe(point)), OUT(call_describe(1)), OUT(call_qualified(point)), OUT((point - point).x);
}

__device__ int amount() { return 1; }
constexpr int limit = 10;
typedef char Unit;
template <typename T> struct Base {
  typedef long Unit;
  static constexpr int limit = 20;
  __device__ int amount() { return 2; }
};
template <typename T> struct Dependent : Base<T> {
  __device__ int unqualified() { return amount() + limit + 100 * sizeof(Unit); }
  __device__ int qualified() { return this->amount() + Base<T>::limit + 100 * sizeof(typename Dependent::Unit); }
};
template <typename T> struct Independent : Base<int> {
  __device__ int unqualified() { return amount() + limit + 100 * sizeof(Unit); }
};

CASE(a_dependent_base_is_not_searched) {
  OUT(Dependent<int>().unqualified()), OUT(Dependent<int>().qualified()), OUT(Independent<int>().unqualified());
}

__device__ int early(long) { return 1; }
__device__ int between() { return early(1); }
__device__ int early(int) { return 2; }

CASE(a_plain_function_sees_only_what_came_before) { OUT(between()), OUT(early(1)); }

namespace outer {
constexpr int depth = 1;
__device__ int twice(int x);
namespace inner {
constexpr int depth = 2;
__device__ int both() { return depth * 10 + outer::depth; }
}
inline namespace v2 {
__device__ int version() { return 2; }
}
}
namespace outer::inner::most {
__device__ int seen() { return depth; }
}
__device__ int outer::twice(int x) { return 2 * x * depth; }
namespace {
constexpr int depth = 7;
__device__ int hidden() { return depth; }
}
namespace shortcut = outer::inner;
namespace reexport {
using namespace outer::inner;
using outer::twice;
}

CASE(namespaces) {
  OUT(shortcut::both()), OUT(shortcut::most::seen()), OUT(outer::version()), OUT(outer::v2::version()), OUT(hidden());
  OUT(reexport::twice(IN(0))), OUT(reexport::depth), OUT(::depth);
  {
    using outer::depth;
    using namespace outer::inner::most;
    OUT(depth + seen());
  }
}

namespace library {
struct Buffer { int size; };
__device__ void swap(Buffer &a, Buffer &b) { a.size = b.size + 1000; }
}
template <typename T> __device__ void exchange(T &a, T &b) { swap(a, b); }
template <typename T> struct Wrapper {
  T value;
  friend __device__ bool operator==(Wrapper a, Wrapper b) { return a.value == b.value; }
  friend __device__ T unwrap(Wrapper w) { return w.value; }
};

CASE(friends_and_customisation_points) {
  library::Buffer a{IN(0)}, b{IN(1)};
  exchange(a, b);
  OUT(a.size), OUT(Wrapper<int>{IN(2) & 1} == Wrapper<int>{1}), OUT(unwrap(Wrapper<short>{short(IN(3))}));
}
