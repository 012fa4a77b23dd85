// Template and class idioms that libraries lean on. Each `run` leaves its results in an array that starts as 1, 0, 0,
// options: --expt-relaxed-constexpr
// 0.
#include <type_traits>
#include <utility>

#include "case.cuh"

#define RUN(idiom)                                                                                                     \
  CASE(idiom) {                                                                                                        \
    int results[8] = {1};                                                                                              \
    idiom::run(results);                                                                                               \
    for (int result : results)                                                                                         \
      OUT(result);                                                                                                     \
  }

namespace nested_member_templates {
template <class T> struct A {
  template <class U> struct B {
    static constexpr int v = sizeof(T) + sizeof(U);
    template <int N> __device__ static int f();
  };
};
template <class T> template <class U> template <int N> __device__ int A<T>::B<U>::f() { return v + N; }
__device__ void run(int *p) { *p = A<int>::B<char>::f<3>(); }
}
RUN(nested_member_templates)

namespace static_member_defined_later {
template <class T> struct S {
  static const int n;
};
template <class T> const int S<T>::n = sizeof(T);
__device__ void run(int *p) {
  int a[S<double>::n];
  *p = sizeof a;
}
}
RUN(static_member_defined_later)

namespace friend_operators {
struct V {
  float x, y;
  __device__ V operator-() const { return {-x, -y}; }
  friend __device__ V operator+(V a, V b);
  template <class T> friend __device__ V operator*(T s, V b) { return {s * b.x, s * b.y}; }
};
__device__ V operator+(V a, V b) { return {a.x + b.x, a.y + b.y}; }
__device__ void run(int *p) {
  V a{1, 2};
  *p = (2 * -a + a).x;
}
}
RUN(friend_operators)

namespace friend_template_instance {
template <class T> struct W;
template <class T> __device__ int g(W<T>);
template <class T> struct W {
  T t;
  friend __device__ int g<>(W<T>);
  friend struct Z;
  template <class U> friend class Q;
};
template <class T> __device__ int g(W<T> w) { return w.t; }
__device__ void run(int *p) { *p = g(W<int>{3}); }
}
RUN(friend_template_instance)

namespace nested_types_defined_later {
struct O {
  struct I;
  enum class E : char;
  static constexpr int k = 2;
};
struct O::I {
  int a[k];
};
enum class O::E : char { a = 3 };
__device__ void run(int *p) {
  O::I i{{1, 2}};
  *p = i.a[1] + (int)O::E::a;
}
}
RUN(nested_types_defined_later)

namespace detection_idiom {
template <class, class = void> struct has_x : std::false_type {};
template <class T> struct has_x<T, std::void_t<decltype(std::declval<T &>().x)>> : std::true_type {};
static_assert(has_x<float2>::value && !has_x<int>::value, "");
template <class T> __device__ auto f(T t, int) -> decltype(t.x) { return t.x; }
template <class T> __device__ T f(T t, long) { return t; }
__device__ void run(int *p) { *p = f(make_int2(1, 2), 0) + f(3, 0); }
}
RUN(detection_idiom)

namespace unrolling_with_generic_lambdas {
template <class F, int... I> __device__ void each(F &&f, std::integer_sequence<int, I...>) {
  (f(std::integral_constant<int, I>{}), ...);
}
template <int N> __device__ int sq() { return N * N; }
__device__ void run(int *p) {
  each(
      [&](auto i) {
        constexpr int n = decltype(i)::value;
        if constexpr (i == 1)
          p[n] = sq<i>();
        else
          p[i] = sq<i.value>() + i();
      },
      std::make_integer_sequence<int, 3>{});
}
}
RUN(unrolling_with_generic_lambdas)

namespace recursive_tuple {
template <class... T> struct Tup;
template <> struct Tup<> {};
template <class H, class... T> struct Tup<H, T...> : Tup<T...> {
  H h;
  __device__ Tup(H h, T... t) : Tup<T...>(t...), h(h) {}
};
template <int I, class H, class... T> __device__ auto &get(Tup<H, T...> &t) {
  if constexpr (I == 0)
    return t.h;
  else
    return get<I - 1>(static_cast<Tup<T...> &>(t));
}
__device__ void run(int *p) {
  Tup<int, float, char> t(1, 2.f, 'a');
  get<1>(t) += 1;
  *p = get<1>(t) + get<2>(t);
}
}
RUN(recursive_tuple)

namespace parenthesised_declarators {
__device__ void run(int *p) {
  float (*m)[4] = (float (*)[4])p;
  float (&r)[4] = m[1];
  r[2] = 1;
  unsigned(x) = 3;
  int y(x), z{2}, *q = &y, w[2] = {};
  *p = *q + z + w[1] + unsigned(y) + (long long)(x) + sizeof(int[3]) + sizeof(z);
}
}
RUN(parenthesised_declarators)

namespace deep_recursion {
template <int N> struct F {
  enum { v = N * F<N - 1>::v };
};
template <> struct F<0> {
  enum { v = 1 };
};
template <int N> struct D {
  static constexpr int v = D<N - 1>::v + 1;
};
template <> struct D<0> {
  static constexpr int v = 0;
};
__device__ void run(int *p) { *p = F<10>::v + D<90>::v; }
}
RUN(deep_recursion)

namespace arrays_of_objects {
struct C {
  int n;
  __device__ C(int n = 3) : n(n) {}
  __device__ explicit operator bool() const { return n; }
  __device__ C &operator++() {
    ++n;
    return *this;
  }
  __device__ int operator()(int a, int b = 2) const { return a + b + n; }
};
__device__ void run(int *p) {
  C c, d(2), e[3], f[2] = {1};
  if (c && !d)
    ++c;
  while (C g = c.n--)
    *p += g(1);
  *p += e[2].n + f[1].n + (c ? 1 : 2);
}
}
RUN(arrays_of_objects)

namespace constexpr_tables {
template <class T, int N> struct Arr {
  T d[N];
  constexpr __host__ __device__ T &operator[](int i) { return d[i]; }
  constexpr __host__ __device__ const T &operator[](int i) const { return d[i]; }
  static constexpr __host__ __device__ int size() { return N; }
};
constexpr __host__ __device__ Arr<int, 4> mk() {
  Arr<int, 4> a{};
  for (int i = 0; i < a.size(); i++)
    a[i] = i * i;
  return a;
}
constexpr auto T = mk();
__constant__ Arr<int, 4> c = mk();
__device__ void run(int *p) {
  Arr<float, 2> r;
  int z[r.size()];
  static_assert(T[3] == 9);
  constexpr auto u = mk();
  *p = c[*p] + u[*p] + sizeof z;
}
}
RUN(constexpr_tables)

namespace template_template_arguments {
template <template <class, int> class C, class T> struct R {
  C<T, 2> c;
};
template <class T, int N> struct A {
  T a[N];
};
template <template <class...> class C, class... T> __device__ int n(C<T...>) { return sizeof...(T); }
template <class, class> struct P {};
__device__ void run(int *p) {
  R<A, int> r{{{1, 2}}};
  *p = r.c.a[1] + n(P<int, int>{});
}
}
RUN(template_template_arguments)

namespace curiously_recurring_bases {
template <class D> struct B {
  __device__ int f() { return static_cast<D *>(this)->g(); }
  using self = D;
};
struct E : B<E> {
  int x = 4;
  __device__ int g() { return x; }
};
template <class T> struct G : B<G<T>> {
  using Base = B<G<T>>;
  using Base::f;
  using typename Base::self;
  __device__ int g() { return sizeof(self); }
  __device__ int h() { return f() + this->f() + Base::f(); }
};
__device__ void run(int *p) { *p = E().f() + G<int>().h(); }
}
RUN(curiously_recurring_bases)

namespace enumeration_operators {
enum Flags { A = 1, B = 2, C = A | B };
__device__ inline Flags operator|(Flags a, Flags b) { return Flags(int(a) | int(b)); }
enum { N = 4 };
typedef enum { X, Y } XY;
enum class S { a, b };
template <S s, XY x> __device__ int f() {
  switch (s) {
  case S::a:
    return 1;
  default:
    return x;
  }
}
__device__ void run(int *p) {
  Flags f2 = A | B;
  int a[N << 1];
  *p = f2 + f<S::b, Y>() + sizeof(a);
}
}
RUN(enumeration_operators)

namespace variadic_recursion {
template <class T> __device__ T mx(T a) { return a; }
template <class T, class... R> __device__ T mx(T a, R... r) {
  T m = mx(r...);
  return a > m ? a : m;
}
template <class... A> __device__ int sum(A... a) {
  int r = 0;
  int d[] = {0, (r += a, 0)...};
  (void)d;
  return r + [=] { return (0 + ... + a); }();
}
__device__ void run(int *p) { *p = mx(1, *p, 3) + sum() + sum(1, 2); }
}
RUN(variadic_recursion)

namespace enable_if_forms {
template <bool B, class T = void> struct ei {};
template <class T> struct ei<true, T> {
  typedef T type;
};
template <int N, typename ei<(N > 2), int>::type = 0> __device__ int f() { return 1; }
template <int N, typename ei<(N <= 2), int>::type = 0> __device__ int f() { return 2; }
template <class T, typename ei<sizeof(T) == 4>::type * = nullptr> __device__ int g(T) { return 1; }
template <class T, typename ei<sizeof(T) != 4>::type * = nullptr> __device__ int g(T) { return 2; }
template <int N> __device__ typename ei < N<3, int>::type h() { return 1; }
template <int N> __device__ typename ei<!(N < 3), int>::type h() { return 2; }
__device__ void run(int *p) { *p = f<1>() + f<3>() + g(1) + g(1.0) + h<1>() + h<5>(); }
}
RUN(enable_if_forms)

namespace iterators {
struct N {
  N *next;
  int v;
};
struct L {
  struct It {
    N *n;
    __device__ bool operator!=(It o) const { return n != o.n; }
    __device__ void operator++() { n = n->next; }
    __device__ N *operator->() const { return n; }
    __device__ int &operator*() { return n->v; }
  };
  N *h;
  __device__ It begin() { return {h}; }
  __device__ It end() { return {nullptr}; }
};
__device__ void run(int *p) {
  N b{0, 2}, a{&b, 1};
  L l{&a};
  for (auto &v : l)
    *p += v;
  for (int v : {1, 2, 3})
    *p += v;
  *p += l.begin()->v;
}
}
RUN(iterators)

namespace local_types {
__device__ void run(int *p) {
  struct L {
    int a;
    __device__ int f() const { return a * k(); }
    static __device__ int k() { return 2; }
  };
  enum { Q = 3 };
  typedef L M;
  M m{Q};
  union {
    int i;
    float f;
  } u;
  u.f = 1;
  auto f = [m, &u, z = 2](auto self, int n) -> int { return n ? self(self, n - 1) + z : m.f() + u.i; };
  *p = f(f, *p);
}
}
RUN(local_types)

namespace variable_templates {
template <class T> constexpr T pi = T(3.14159);
template <class T> constexpr bool isp = false;
template <class T> constexpr bool isp<T *> = true;
template <> constexpr int pi<int> = 3;
struct S {
  template <class T> static constexpr int z = sizeof(T);
};
__device__ void run(int *p) { *p = pi<float> + isp<int *> + pi<int> + S::z<long>; }
}
RUN(variable_templates)

namespace members_defined_out_of_line {
template <class T> struct X {
  __device__ X();
  __device__ ~X();
  __device__ operator T() const;
  __device__ X &operator=(const X &);
  typedef T type;
  __device__ type get(type a = 1) const;
  T t;
};
template <class U> __device__ X<U>::X() : t(1) {}
template <class U> __device__ X<U>::~X() {}
template <class U> __device__ X<U>::operator U() const { return t; }
template <class U> __device__ X<U> &X<U>::operator=(const X<U> &o) {
  t = o.t;
  return *this;
}
template <class U> __device__ typename X<U>::type X<U>::get(type a) const { return t + a; }
template <> __device__ int X<int>::get(int) const { return 7; }
__device__ void run(int *p) {
  X<int> a, b;
  a = b;
  X<float> c;
  *p = a + a.get() + c.get();
}
}
RUN(members_defined_out_of_line)

namespace angles_in_initialisers {
template <int M, int N = M * 2, class T = float> struct T1 {
  static constexpr int a = M < N ? M : N, b = a >> 1;
  static_assert(M > 0, "m");
  using V = T[b];
};
template <class C> __device__ int f() {
  typename C::V v;
  return sizeof(v) / sizeof(v[0]) + (C::a < 3) + (C::b > (1));
}
__device__ void run(int *p) { *p = f<T1<4>>() + f<T1<(8 >> 1), 2>>(); }
}
RUN(angles_in_initialisers)

namespace several_bases {
struct A {
  int a;
};
struct B {
  int b;
  __device__ int f() { return b; }
};
struct C : A, B {
  int c;
};
__device__ int g(B &b) { return b.b; }
__device__ int g(C &&) { return 0; }
__device__ void run(int *p) {
  C c{{1}, {2}, 3};
  B *b = &c;
  *p = g(c) + c.f() + static_cast<C *>(b)->c + c.B::b + g(C{});
}
}
RUN(several_bases)

namespace non_deduced_and_function_arguments {
template <class T> struct Id {
  using type = T;
};
template <class T> __device__ T cv(typename Id<T>::type x) { return x; }
template <class T, size_t N> __device__ constexpr size_t len(const T (&)[N]) { return N; }
template <class R, class... A> __device__ R ap(R (*f)(A...), A... a) { return f(a...); }
__device__ int add(int a, int b) { return a + b; }
template <int (*F)(int, int)> __device__ int ap2() { return F(1, 2); }
template <auto V> __device__ auto val() { return V; }
__device__ void run(int *p) {
  int a[3];
  *p = cv<int>(2.0) + len(a) + ap(add, 1, 2) + ap2<add>() + val<'a'>();
  float b[len(a)];
}
}
RUN(non_deduced_and_function_arguments)

namespace converting_templates {
template <class T> struct V {
  T x;
  template <class U> __device__ V(const V<U> &o) : x(o.x) {}
  V() = default;
  __device__ V(T t) : x(t) {}
  template <class U> __device__ explicit operator U() const { return (U)x; }
  template <int I> __device__ T get() const { return x + I; }
};
template <class T> __device__ T h(V<T> v) { return v.template get<1>(); }
__device__ void run(int *p) {
  V<float> f = V<int>(2);
  V<int> z{};
  *p = (int)f + h(z) + static_cast<long>(f);
}
}
RUN(converting_templates)

namespace constants_as_types {
template <int N> struct Int {
  static constexpr int value = N;
  __host__ __device__ constexpr operator int() const { return N; }
};
template <int A, int B> __host__ __device__ constexpr Int<A + B> operator+(Int<A>, Int<B>) { return {}; }
template <class T> __device__ constexpr int v(T t) { return t; }
__device__ void run(int *p) {
  constexpr auto c = Int<1>{} + Int<2>{};
  auto d = c + c;
  int a[d];
  static_assert(decltype(d)::value == 6);
  *p = v(d) + d * 2 + sizeof a;
  auto l = [&] { return Int<c>::value; };
  *p += l();
}
}
RUN(constants_as_types)

namespace member_specialisations {
template <class T> struct Outer {
  struct In {
    T v;
    __device__ In twice() const;
  };
  enum Mode { A = sizeof(T), B };
  template <Mode M> static __device__ int m() { return M; }
  template <class U, class = void> struct Sel {
    static const int v = 0;
  };
  template <class U> struct Sel<U *> {
    static const int v = 1;
  };
};
template <class T> __device__ typename Outer<T>::In Outer<T>::In::twice() const { return {v + v}; }
__device__ void run(int *p) {
  *p = Outer<int>::In{2}.twice().v + Outer<char>::m<Outer<char>::B>() + Outer<int>::Sel<int *>::v;
}
}
RUN(member_specialisations)

namespace function_specialisations {
template <class T> __device__ void f(T *a);
template <class T> __device__ void f(const T *a) {}
template <> __device__ void f<int>(int *a) { *a = 1; }
template <> __device__ void f(float *a) { *a = 2; }
template <class T> __device__ void f(T *a) { *a = 3; }
template __device__ void f<char>(char *);
__device__ void run(int *p) {
  f(p);
  f((float *)p + 1);
  f((const int *)p);
  f((short *)p + 4);
}
}
RUN(function_specialisations)

namespace captured_objects {
struct Z {
  static constexpr int n = 3;
  int a[n] = {1, 2, n};
  int b = a[1] + 1;
  __device__ auto sum() const {
    auto l = [this](int k) { return b + a[k]; };
    auto m = [*this] { return b; };
    return l(0) + m();
  }
};
__device__ void run(int *p) {
  Z z;
  const Z y{{5}};
  *p = z.sum() + y.sum();
  decltype(auto) r = (*p);
  r++;
  auto &&t = Z();
  *p += t.b;
  auto [aa, bb] = make_int2(1, 2);
  *p += aa + bb;
  dim3 d = blockDim;
  uint3 u = threadIdx;
  *p += d.x + u.y;
}
}
RUN(captured_objects)

namespace redeclarations {
__device__ int f(int);
__device__ int f(int a) { return a; }
static __device__ int g(void);
static __device__ int g() { return 1; }
__device__ int h(int a, int b = 2);
__device__ int h(int a = 1, int b) { return a + b; }
__device__ void run(int *p) {
  extern __device__ int f(int);
  *p = f(1) + g() + h();
}
}
RUN(redeclarations)

namespace nested_closures {
template <int N> struct U {
  template <class F> static __device__ void go(F f) {
    U<N - 1>::go(f);
    f(N - 1);
  }
};
template <> struct U<0> {
  template <class F> static __device__ void go(F) {}
};
__device__ void run(int *p) {
  int s = 0;
  U<4>::go([&](int i) { s += p[i]; });
  auto a = [=]() mutable { return ++s; };
  auto b = [&a] { return [&] { return a(); }(); };
  *p = b();
}
}
RUN(nested_closures)

namespace using_declarations {
struct Base {
protected:
  int v;

public:
  __device__ Base(int v) : v{v} {}
  __device__ int operator[](int i) const { return v + i; }
  __device__ Base &operator+=(int i) {
    v += i;
    return *this;
  }
};
struct D : public Base {
  using Base::Base;
  using Base::operator+=;
  __device__ D &operator+=(float) { return *this; }
  __device__ D() : D(3) {}
};
__device__ void run(int *p) {
  D d, e(2);
  d += 1;
  e += 1.f;
  *p = d[1] + e.operator[](2) + d.Base::operator[](0);
}
}
RUN(using_declarations)

namespace conversions_in_operators {
struct M {
  float m[2][2];
  __device__ float *operator[](int i) { return m[i]; }
  __device__ const float *operator[](int i) const { return m[i]; }
};
struct Ref {
  int *p;
  __device__ operator int() const { return *p; }
  __device__ Ref &operator=(int v) {
    *p = v;
    return *this;
  }
};
struct Wr {
  float v;
  __device__ operator float &() { return v; }
};
__device__ void run(int *p) {
  M m{};
  m[0][1] = 2;
  Ref r{p};
  r = r + 1;
  r = m[0][1] * r;
  p[r] = -r;
  if (r && r < 3)
    r = r ? r : 0;
  Wr w{1};
  float &f = w;
  w += 1;
  *p += f;
  switch (r) {
  case 0:
    break;
  }
}
}
RUN(conversions_in_operators)

namespace scoped_enumerations {
enum class Op : unsigned char { Add, Mul };
template <Op> struct Impl;
template <> struct Impl<Op::Add> {
  template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
template <Op o, class T, class F = Impl<o>> __device__ T ap(T a, F f = F()) { return f(a, a); }
__device__ constexpr Op flip(Op o) { return o == Op::Add ? Op::Mul : Op::Add; }
enum : int { Big = 1 << 30 };
enum Fwd : short;
enum Fwd : short { Q = -1 };
__device__ void run(int *p) {
  *p = ap<flip(Op::Mul)>(*p) + static_cast<int>(Op::Mul) + Big + Q + Fwd::Q;
  Op o{};
  o = Op{1};
  *p += o < Op::Mul;
}
}
RUN(scoped_enumerations)

namespace packs_of_bases {
template <class... Ts> struct Ov : Ts... {
  __device__ Ov(Ts... t) : Ts(t)... {}
};
struct A {
  int a;
};
struct B {
  int b;
};
template <int... I> struct Seq {};
template <int N, int... I> struct Gen : Gen<N - 1, N - 1, I...> {};
template <int... I> struct Gen<0, I...> {
  using type = Seq<I...>;
};
template <int... I> __device__ int dot(const int *p, Seq<I...>) {
  int a[] = {p[I] * I...};
  constexpr int n = sizeof...(I);
  return a[n - 1] + ((p[I] > 0) && ...);
}
template <int I, class... T> struct Nth;
template <class H, class... T> struct Nth<0, H, T...> {
  using type = H;
};
template <int I, class H, class... T> struct Nth<I, H, T...> : Nth<I - 1, T...> {};
__device__ void run(int *p) {
  Ov<A, B> o({1}, {2});
  *p = o.a + o.b + dot(p, Gen<3>::type{}) + sizeof(Nth<1, char, long>::type);
}
}
RUN(packs_of_bases)

namespace unusual_operators {
struct It {
  int i;
  __device__ It operator++(int) { return {i++}; }
  __device__ It &operator--() {
    --i;
    return *this;
  }
  __device__ bool operator!() const { return !i; }
  __device__ It operator,(It o) const { return o; }
  __device__ int operator&() const { return i; }
  __device__ It operator>>(int s) const { return {i >> s}; }
  __device__ It &operator>>=(int s) {
    i >>= s;
    return *this;
  }
  template <class T> __device__ It &operator<<(T) { return *this; }
};
__device__ bool operator>(It a, It b) { return a.i > b.i; }
__device__ bool operator==(It a, int b) { return a.i == b; }
__device__ void run(int *p) {
  It a{4};
  a++;
  --a;
  a >>= 1;
  a << 1 << 2.f;
  *p = !a + (a, a).i + &a + (a >> 1).i + (a > a) + (a == 2) + operator>(a, a);
}
}
RUN(unusual_operators)

namespace partial_ordering {
template <class T> __device__ int f(T) { return 0; }
template <class T> __device__ int f(T *) { return 1; }
template <class T> __device__ int f(const T *) { return 2; }
__device__ int f(long) { return 3; }
template <class T> __device__ int g(T &) { return 0; }
template <class T> __device__ int g(const T &) { return 1; }
template <class T> __device__ int g(T &&, int = 0, ...) = delete;
template <class T, class U> __device__ int h(T, U) { return 0; }
template <class T> __device__ int h(T, T) { return 1; }
template <class T> __device__ int h(T, int) = delete;
template <int N, class T> __device__ int e(T) { return 0; }
template <class T> __device__ int e(T) { return 1; }
__device__ void run(int *p) {
  const int *c = p;
  *p = f(1) + f(p) + f(c) + f(1L) + f<>(1L) + h(1.f, 2.f) + h(1.f, 2.0) + e<1>(1) + e(1) + e<float>(1);
}
}
RUN(partial_ordering)

namespace lambdas_in_folds {
template <class... A> __device__ void each(int *p, A... a) {
  int next = 0;
  ([&] { p[next++] += a * sizeof(A); }(), ...);
}
template <int... I> __device__ int distinct() {
  return (0 + ... + [] __attribute__((noinline)) () { return I * I; }());
}
__device__ void run(int *p) {
  each(p);
  each(p, 'a', 2.5, short(3));
  p[3] = distinct<2, 3, 4>();
}
}
RUN(lambdas_in_folds)
