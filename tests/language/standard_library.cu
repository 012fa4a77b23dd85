// options: --expt-relaxed-constexpr
#include "case.cuh"
#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <limits>
#include <math_constants.h>
#include <type_traits>
#include <utility>

template <typename T> __device__ void integer_limits(long long *out) {
  using limits = std::numeric_limits<T>;
  OUT(limits::min()), OUT(limits::max()), OUT(limits::lowest()), OUT(limits::digits), OUT(limits::digits10);
  OUT(limits::is_signed), OUT(limits::is_integer), OUT(limits::has_infinity), OUT(cuda::std::numeric_limits<T>::max());
}
template <typename T> __device__ void float_limits(long long *out) {
  using limits = cuda::std::numeric_limits<T>;
  REAL(limits::min()), REAL(limits::max()), REAL(limits::lowest()), REAL(limits::epsilon()), REAL(limits::denorm_min());
  REAL(limits::infinity()), REAL(limits::quiet_NaN()), REAL(-std::numeric_limits<const T>::infinity());
  OUT(limits::digits), OUT(limits::max_digits10), OUT(limits::min_exponent), OUT(limits::max_exponent10);
}

CASE(limits) {
  integer_limits<bool>(out), integer_limits<char>(out), integer_limits<std::uint8_t>(out), integer_limits<int16_t>(out);
  integer_limits<int>(out), integer_limits<cuda::std::uint32_t>(out), integer_limits<int64_t>(out);
  integer_limits<std::size_t>(out), float_limits<float>(out), float_limits<double>(out);
  OUT(INT_MIN), OUT(UINT_MAX), OUT(LONG_MAX), OUT(LLONG_MIN), OUT(CHAR_BIT), OUT(INT8_MIN), OUT(UINT64_MAX), OUT(SIZE_MAX);
  REAL(FLT_MAX), REAL(FLT_MIN), REAL(FLT_EPSILON), REAL(DBL_MAX), REAL(DBL_EPSILON), REAL(CUDART_INF_F), REAL(CUDART_PI_F);
  OUT(UINT64_C(1) << 40), OUT(sizeof(intptr_t)), OUT(sizeof(int_fast16_t)), OUT(std::is_same_v<int64_t, long>);
}

struct Plain { int x; };
struct Derived : Plain {};
struct Managed {
  __device__ Managed(int) {}
  __device__ Managed(const Managed &) {}
};
struct Empty {};
union Either { int i; };
enum class Small : unsigned char {};

template <typename T> __device__ int properties() {
  using namespace std;
  const bool all[] = {is_void_v<T>, is_integral_v<T>, is_floating_point_v<T>, is_arithmetic_v<T>, is_signed_v<T>,
                      is_unsigned_v<T>, is_pointer_v<T>, is_reference_v<T>, is_array_v<T>, is_const_v<T>, is_enum_v<T>,
                      is_class_v<T>, is_union_v<T>, is_function_v<T>, is_scalar_v<T>, is_object_v<T>, is_empty_v<T>,
                      is_trivially_copyable_v<T>, is_default_constructible_v<T>, is_convertible_v<T, int>};
  int bits = 0;
  for (bool holds : all) bits = bits * 2 + holds;
  return bits;
}
template <typename A, typename B> constexpr bool same = cuda::std::is_same<A, B>::value;

CASE(type_traits) {
  OUT(properties<void>()), OUT(properties<bool>()), OUT(properties<const unsigned>());
  OUT(properties<double>()), OUT(properties<const int *>()), OUT(properties<int &>());
  OUT(properties<int[2]>()), OUT(properties<int(int)>()), OUT(properties<Small>());
  OUT(properties<Plain>()), OUT(properties<Managed>()), OUT(properties<Either>()), OUT(properties<Empty>());
  static_assert(same<std::decay_t<const int (&)[3]>, const int *> && same<std::remove_cv_t<const volatile int>, int>);
  static_assert(same<std::make_unsigned_t<const long>, const unsigned long> && same<std::make_signed_t<Small>, signed char>);
  static_assert(same<std::common_type_t<char, float, long>, float> && same<std::underlying_type_t<Small>, uint8_t>);
  static_assert(same<std::conditional_t<(sizeof(long) > 2), int, void>, int> && same<std::remove_pointer_t<int *const>, int>);
  static_assert(same<std::add_lvalue_reference_t<void>, void> && same<std::invoke_result_t<int (*)(char), int>, int>);
  static_assert(std::is_base_of_v<Plain, Derived> && std::is_constructible_v<Managed, short> && std::extent_v<int[2][5], 1> == 5);
  static_assert(std::conjunction_v<std::true_type, std::negation<std::false_type>> && !std::disjunction_v<>);
}

CASE(utility) {
  int a = IN(0), b = IN(1);
  cuda::std::swap(a, b);
  OUT(a), OUT(cuda::std::exchange(a, 5)), OUT(a);
  OUT(std::min(a, b)), OUT(std::max<long>(a, b)), OUT(std::clamp(b, -10, 10)), OUT(std::max({a, b, IN(2)}));
  const auto pair = std::make_pair(IN(3) & 1, 0.5f);
  auto [first, second] = pair;
  OUT(first), REAL(second), OUT(pair < std::pair<int, float>(1, 0.25f));
}
