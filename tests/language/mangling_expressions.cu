// Expressions in kernel signatures, which nvcc mangles by rules of its own.
#include <type_traits>
#include <utility>
#include <cuda/std/type_traits>
template <int N> struct I {};
template <class T> struct Tr {
  static const int v = 1;
  struct In {
    static const int v = 2;
  };
  template <class U> struct M {
    static const int v = 3;
  };
  template <int K> static constexpr int t = K;
  static constexpr __host__ __device__ int f() { return 1; }
  typedef T type;
};
namespace n {
namespace m {
template <class T> struct X {
  static const int v = 1;
  typedef int ty;
};
template <class T> constexpr int vt = 1;
template <class T> constexpr __host__ __device__ int fn() { return 1; }
}
struct O {
  template <class T> struct Y {
    static const int v = 1;
  };
};
}
template <class T> constexpr int gv = 1;
template <class T> constexpr __host__ __device__ int gf(T) { return 1; }
template <class T> using Al = Tr<T *>;
constexpr int C = 3;
enum E { e0, e1 };
namespace n {
constexpr int D = 2;
}
struct S {
  static const int v = 1;
  struct In {
    static const int v = 2;
  };
  template <int K> static constexpr int t = K;
  typedef int type;
  int x;
  template <class U> struct R {
    typedef U type;
  };
};
using namespace n::m;
#define KERNEL(name, ...)                                                                                              \
  template <class T> __global__ void name(__VA_ARGS__) {}                                                              \
  void *use_##name = (void *)name<S>;
KERNEL(through_directive, I<X<T>::v> *)
KERNEL(qualified_then_repeated, I<n::m::X<T>::v> *, X<T> *)
KERNEL(member_of_parameter, I<T::v> *)
KERNEL(nested_in_parameter, I<T::In::v> *, typename T::In *)
KERNEL(nested_in_template, I<Tr<T>::In::v> *, Tr<T> *)
KERNEL(member_template, I<Tr<T>::template M<T>::v> *)
KERNEL(member_variable_template, I<T::template t<2>> *)
KERNEL(in_class_in_namespace, I<n::O::Y<T>::v> *)
KERNEL(variable_through_directive, I<vt<T>> *)
KERNEL(qualified_variable, I<n::m::vt<T>> *)
KERNEL(global_variable, I<gv<T>> *, T *)
KERNEL(call_through_directive, I<fn<T>()> *)
KERNEL(qualified_call, I<n::m::fn<T>()> *)
KERNEL(call_with_argument, I<gf(T{})> *)
KERNEL(static_member_call, I<Tr<T>::f()> *)
KERNEL(through_alias, I<Al<T>::v> *)
KERNEL(widened_constant, I<sizeof(T) * C> *)
KERNEL(enumerator, I<sizeof(T) + e1> *)
KERNEL(constant_in_namespace, I<sizeof(T) + n::D> *)
KERNEL(field_of_parameter, T t, decltype(t.x) *)
KERNEL(field_of_const_parameter, const T t, decltype(t.x + 1) *)
KERNEL(repeated_qualifier, Tr<T> *, I<Tr<T>::v> *, I<Tr<T>::v + 1> *)
KERNEL(rebind, typename T::template R<int>::type *)
KERNEL(choice, I<(sizeof(T) > 2 ? 1 : 2)> *)
KERNEL(functional_cast, I<int(sizeof(T))> *)
KERNEL(named_cast, I<static_cast<int>(sizeof(T))> *)
KERNEL(std_variable, std::enable_if_t<std::is_class_v<T>, int> *, T *)
KERNEL(cuda_std_variable, cuda::std::enable_if_t<cuda::std::is_class_v<T>, int> *)
KERNEL(std_conditional, std::conditional_t<std::is_same<T, int>::value, int, T> *)
KERNEL(std_aliases, std::remove_cv_t<T> *, std::decay_t<T> *, typename std::remove_reference<T>::type *)
KERNEL(rooted_qualifier, I<::Tr<T>::v> *)
KERNEL(static_constant, I<sizeof(T) + S::v> *)
KERNEL(unfolded_product, I<sizeof(T) + 2 * 3> *)
KERNEL(declval_field, decltype(std::declval<T>().x) *)
KERNEL(prefix_operators, I<!std::is_same_v<T, int>> *, I<-sizeof(T) % 4u> *)
KERNEL(member_type_argument, I<Tr<typename T::type>::v> *, typename T::type *)
KERNEL(member_of_decltype, I<decltype(T())::v> *)
KERNEL(folded_size, I<sizeof(T) + sizeof(int)> *)
KERNEL(restricted, T *__restrict__ p, const T *__restrict__ *q)
KERNEL(constant_of_instance, I<sizeof(T) + Tr<int>::v> *)
KERNEL(repeated_constants, I<sizeof(T) * n::D + C> *, T *, n::O *, I<sizeof(T) + C> *)
KERNEL(unfolded_operators, I<sizeof(T) + -1> *, I<(1 < 2) + sizeof(T)> *, I<sizeof(T) + int(2)> *)
KERNEL(variable_instance, I<sizeof(T) + gv<int>> *)
KERNEL(array_bounds, T (*)[sizeof(T) * C], T (*)[C], I<C> *)
KERNEL(variable_then_class, I<n::m::vt<T> + 1> *, n::m::X<T> *)
template <class T> __global__ auto trailing_decltype(T t) -> decltype((void)t.x) {}
template <int N, class = std::enable_if_t<(N > C)>> __global__ void folded_constant(I<N / C> *, I<N> *) {}
template <class T, std::enable_if_t<std::is_class<T>::value, int> = 0> __global__ void enabled_by_value(T *) {}
template <int... N>
__global__ void value_packs(std::integer_sequence<int, N...> *, std::integer_sequence<int, (N + 1)...> *, I<N> *...) {}
template <E e, bool B, char c> __global__ void typed_values(I<e> *, I<B && true> *) {}
void *others[] = {(void *)trailing_decltype<S>, (void *)folded_constant<6>, (void *)enabled_by_value<S>,
                  (void *)value_packs<1, 2>, (void *)typed_values<e1, true, -3>};

// What has internal linkage is named inside a namespace of the module's own.
static __device__ float halve(float x) { return x / 2; }
template <class T> static __device__ T negate(T x) { return -x; }
static __device__ int counter;
__device__ const unsigned modulus = 7;
template <float (*F)(float)> __global__ void apply(float *p) { *p = F(*p); }
template <int *P> __global__ void by_pointer() { *P = 1; }
template <const unsigned &M> __global__ void by_reference(unsigned *p) { *p %= M; }
void *internal[] = {(void *)apply<halve>, (void *)apply<negate<float>>, (void *)by_pointer<&counter>,
                    (void *)by_reference<modulus>};
