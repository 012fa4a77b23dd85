// Explicit instantiations. Only their names and parameters are compared.
#include <cstdint>
#include <cuda/std/type_traits>
#include <cuda_bf16.h>
#include <type_traits>
#include <utility>

template <typename T> struct Traits { using Wide = double; struct Pack { T items[4]; }; static constexpr int lanes = 4; };
template <typename T, int N> struct Array { T items[N]; };
template <typename... Ts> struct List {};
template <typename T> struct Plus {};
enum Plain { first, second };
enum class Layout : char { Rows, Columns };
namespace lib {
struct Options { int size; };
inline namespace v1 { template <typename T> struct View { T *data; }; }
template <typename T> __global__ void copy(View<T>, View<const T>, Options) {}
namespace detail { template <typename T, typename U> __global__ void convert(View<T> *, const View<U> *, T, U) {} }
}
template __global__ void lib::copy<float>(lib::View<float>, lib::View<const float>, lib::Options);
template __global__ void lib::detail::convert(lib::View<half> *, const lib::View<half> *, half, half);

template <typename T> __global__ void simple(const T *__restrict__, T *, size_t) {}
template __global__ void simple<float>(const float *, float *, size_t);
template __global__ void simple(const nv_bfloat16 *, nv_bfloat16 *, size_t);
template __global__ void simple<int64_t *>(int64_t *const *, int64_t **, size_t);
template __global__ void simple<Array<float4, 2>>(const Array<float4, 2> *, Array<float4, 2> *, size_t);
template <> __global__ void simple<char>(const char *, char *, size_t) {}

template <int I, unsigned U, bool B, char C, long long L, size_t S> __global__ void values() {}
template __global__ void values<-3, 4, true, 'x', -(1ll << 40), 0>();
template <Plain P, Layout L> __global__ void enumerators() {}
template __global__ void enumerators<second, Layout::Columns>();
template <typename T, T Value> __global__ void typed_value(T) {}
template __global__ void typed_value<short, 7>(short);
template <auto Value> __global__ void any_value() {}
template __global__ void any_value<5u>();
template <typename T, int N = 8, typename U = T *> __global__ void defaulted(U) {}
template __global__ void defaulted<int>(int *);

template <typename T> __global__ void nested_type(typename Traits<T>::Wide *, typename Traits<T>::Pack) {}
template __global__ void nested_type<short>(double *, Traits<short>::Pack);
template <typename Tr> __global__ void member_type(typename Tr::Wide, typename Tr::Pack *, typename Tr::Wide *) {}
template __global__ void member_type<Traits<int>>(double, Traits<int>::Pack *, double *);
struct Allocator { template <typename U> struct Rebind { using type = U *; }; };
template <typename A> __global__ void member_template(typename A::template Rebind<int>::type) {}
template __global__ void member_template<Allocator>(int *);
template <typename T> using Wide = typename Traits<T>::Wide;
template <typename T> using Pointer = T *;
template <typename T> __global__ void aliases(Wide<T>, Pointer<const T>) {}
template __global__ void aliases<float>(double, const float *);

template <typename T> __global__ typename std::enable_if<std::is_integral<T>::value>::type returns_enable_if(T *) {}
template __global__ void returns_enable_if<int>(int *);
template <typename T> __global__ std::enable_if_t<!std::is_same_v<T, int> && (sizeof(T) > 2)> returns_enable_if_t(T *) {}
template __global__ void returns_enable_if_t<float>(float *);
template <typename T, typename std::enable_if<std::is_floating_point<T>::value, int>::type = 0>
__global__ void enable_if_value(T) {}
template __global__ void enable_if_value<double>(double);
template <typename T, typename = std::enable_if_t<sizeof(T) == 4>> __global__ void enable_if_type(T) {}
template __global__ void enable_if_type<int>(int);
template <typename T> __global__ void enable_if_parameter(T, std::enable_if_t<std::is_signed<T>::value || alignof(T) == 1> *) {}
template __global__ void enable_if_parameter<long>(long, void *);
template <typename T> __global__ void cuda_std(typename cuda::std::enable_if<cuda::std::is_integral<T>::value, T>::type) {}
template __global__ void cuda_std<int>(int);
template <bool Big> __global__ void conditional(std::conditional_t<Big, double, float>, std::make_unsigned_t<int>) {}
template __global__ void conditional<true>(double, unsigned);

template <int N> __global__ void arithmetic(Array<int, N + 1>, Array<int, N * 2 - 1> *, Array<char, (N << 1) % 5> *) {}
template __global__ void arithmetic<3>(Array<int, 4>, Array<int, 5> *, Array<char, 1> *);
template <int A, int B> __global__ void choice(Array<int, (A > B ? A : -B)> *) {}
template __global__ void choice<2, 1>(Array<int, 2> *);
template <typename T> __global__ void member_value(Array<T, Traits<T>::lanes>, Array<T, 16 / sizeof(T)> *) {}
template __global__ void member_value<float>(Array<float, 4>, Array<float, 4> *);
template <typename T, int N> __global__ void array_pointers(T (*)[N], T (*)[N + 1][2]) {}
template __global__ void array_pointers<int, 3>(int (*)[3], int (*)[4][2]);
constexpr int TILE = 16;
__host__ __device__ constexpr int twice(int n) { return 2 * n; }
template <int N> __global__ void constants(Array<int, N * TILE> *, Array<int, twice(N)> *, Array<int, TILE / 2> *) {}
template __global__ void constants<1>(Array<int, 16> *, Array<int, 2> *, Array<int, 8> *);
template <typename A, typename B> __global__ void with_decltype(A a, B b, decltype(a + b) *, decltype(A() * 2) *) {}
template __global__ void with_decltype<char, float>(char, float, float *, int *);
template <long N> __global__ void casts(Array<int, int(N)> *, Array<int, static_cast<int>(N) + 1> *) {}
template __global__ void casts<2>(Array<int, 2> *, Array<int, 3> *);

__device__ float halve(float x) { return x / 2; }
template <typename T> __device__ T negate(T x) { return -x; }
namespace lib { __device__ void visit(Options *) {} }
template <float (*F)(float)> __global__ void function_argument(float *p) { *p = F(*p); }
template __global__ void function_argument<halve>(float *);
template __global__ void function_argument<&negate<float>>(float *);
template <typename T, void F(T *)> __global__ void dependent_function(T *p) { F(p); }
template __global__ void dependent_function<lib::Options, lib::visit>(lib::Options *);
template <typename R, typename A> __global__ void function_parameter(R (*)(A, A *)) {}
template __global__ void function_parameter<void, int>(void (*)(int, int *));
__device__ int counter;
template <int *P> __global__ void variable_argument() { ++*P; }
template __global__ void variable_argument<&counter>();
template __global__ void variable_argument<nullptr>();
template <template <typename> class Op, typename T> __global__ void template_argument(Op<T>, Op<int> *) {}
template __global__ void template_argument<Plus, float>(Plus<float>, Plus<int> *);

template <typename... Ts> __global__ void pack(Ts...) {}
template __global__ void pack<>();
template __global__ void pack<int, float *, float *>(int, float *, float *);
template <typename T, typename... Ts> __global__ void pack_patterns(T, List<Ts...>, const Ts *...) {}
template __global__ void pack_patterns<int, char, half>(int, List<char, half>, const char *, const half *);
template <int... Ns> __global__ void value_pack(std::integer_sequence<int, Ns...>, Array<int, sizeof...(Ns)>) {}
template __global__ void value_pack<1, 2>(std::integer_sequence<int, 1, 2>, Array<int, 2>);
template <typename... Ts> __global__ void pack_of_members(typename Traits<Ts>::Wide...) {}
template __global__ void pack_of_members<int, char>(double, double);
template <int... Ns> __global__ void folded(Array<int, (Ns + ...)> *) {}
template __global__ void folded<1, 2>(Array<int, 3> *);
