#include "case.cuh"

enum Plain { plain };
struct Base {};
struct Derived : Base {};
struct MoreDerived : Derived {};

__device__ int number(int) { return 1; }
__device__ int number(unsigned) { return 2; }
__device__ int number(long long) { return 3; }
__device__ int number(double) { return 4; }
__device__ int number(char) { return 5; }
__device__ int pointer(bool) { return 1; }
__device__ int pointer(const void *) { return 2; }
__device__ int pointer(const Base *) { return 3; }
__device__ int pointer(Derived *) { return 4; }
__device__ int pointer(decltype(nullptr)) { return 5; }
__device__ int binding(int &) { return 1; }
__device__ int binding(const int &) { return 2; }
__device__ int binding(int &&) { return 3; }

CASE(standard_conversions) {
  OUT(number(short(1))), OUT(number(1u)), OUT(number(1.0f)), OUT(number('a')), OUT(number(true)), OUT(number(plain));
  OUT(number((unsigned char)1)), OUT(number(+'a')), OUT(number(1ll + 1u)), OUT(number(threadIdx.x));
  MoreDerived most;
  const Derived fixed{};
  OUT(pointer(&most)), OUT(pointer(&fixed)), OUT(pointer(in)), OUT(pointer(nullptr)), OUT(pointer("text"));
  int variable = 0;
  const int constant = 0;
  short narrow = 0;
  OUT(binding(variable)), OUT(binding(constant)), OUT(binding(1)), OUT(binding(narrow)), OUT(binding(variable++));
}

struct Fixed {
  int raw;
  __device__ Fixed(int whole) : raw(whole * 256) {}
  __device__ Fixed(float real) : raw(int(real * 256)) {}
  __device__ operator float() const { return raw / 256.0f; }
};
struct Index {
  int value;
  __device__ operator int() const { return value; }
};
struct Anything {
  template <typename T> __device__ operator T() const { return T(sizeof(T)); }
};
__device__ int raw_of(Fixed value) { return value.raw; }
__device__ int prefers_standard(Fixed) { return 1; }
__device__ int prefers_standard(long) { return 2; }

CASE(user_conversions) {
  Fixed a = IN(0), b = IN(1) / 8.0f;
  OUT(raw_of(IN(2))), OUT(raw_of(short(3))), OUT(raw_of({0.5f})), OUT(prefers_standard(1));
  REAL(a + b), REAL(a * 2), REAL(-a), OUT(a < b), OUT((int)b), REAL(IN(3) > 0 ? a : b);
  Index index{int(BITS(0) % 8)};
  OUT(IN(index)), OUT((&IN(0))[index]), OUT(index << 2), OUT(number(index)), OUT(*(&IN(0) + index));
  switch (index) { case 3: OUT(3); }
  double d = Anything();
  short s = Anything();
  OUT(d + s);
}

template <typename T> __device__ int generic(T) { return 1; }
template <typename T> __device__ int generic(T *) { return 2; }
template <typename T> __device__ int generic(const T *) { return 3; }
__device__ int generic(int) { return 4; }
template <> __device__ int generic<float>(float) { return 5; }
template <typename T, typename U> __device__ int two(T, U) { return 1; }
template <typename T> __device__ int two(T, T) { return 2; }
template <typename... Ts> __device__ int two(Ts...) { return 3; }

CASE(templates_and_ordering) {
  OUT(generic(1)), OUT(generic<>(1)), OUT(generic(short(1))), OUT(generic(out)), OUT(generic(in)), OUT(generic(1.0f));
  OUT(two(1, 2)), OUT(two(1, 2.0)), OUT(two(1)), OUT(two());
}

struct Listed {
  int how;
  __device__ Listed(int, int) : how(1) {}
  __device__ Listed(std::initializer_list<int> items) : how(10 + items.size()) {}
  __device__ Listed() : how(3) {}
};
__device__ int defaults(int a, int b = 10, int c = sizeof(long));
__device__ int defaults(int a, int b, int c) { return a + b * c; }
__device__ int only_int(int x) { return x; }
__device__ int only_int(double) = delete;

CASE(lists_and_defaults) {
  OUT(Listed(1, 2).how), OUT(Listed{1, 2}.how), OUT(Listed{}.how), OUT(Listed({1, 2, 3}).how);
  OUT(defaults(IN(0))), OUT(defaults(1, IN(1))), OUT(only_int(IN(2)));
  int (*chosen)(double) = number;
  OUT(chosen(1)), OUT(static_cast<int (*)(char)>(&number)(1));
}

__device__ constexpr unsigned long long operator""_KiB(unsigned long long n) { return n * 1024; }

CASE(literal_operators) { OUT(4_KiB + IN(0)); }
