#include "case.cuh"

template <typename F> __device__ int sum_over(int count, F f) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += f(i);
  return sum;
}
template <typename F> __device__ __noinline__ int call_later(const F &f, int x) { return f(x); }
__device__ auto adder(int amount) { return [amount](int x) { return x + amount; }; }

CASE(captures) {
  int a = IN(0), b = IN(1), values[3] = {IN(2), IN(3), IN(4)};
  auto by_value = [=](int i) { return a * i + values[i]; };
  auto by_reference = [&](int i) { return b += a * i; };
  auto mixed = [&, a](int i) { return a + b + i; };
  auto renamed = [twice = a * 2, &alias = b] { return ++alias + twice; };
  a = 1000, values[0] = 0;
  OUT(sum_over(3, by_value)), OUT(sum_over(3, by_reference)), OUT(mixed(1)), OUT(renamed()), OUT(b);
  OUT(call_later(by_value, 2)), OUT(call_later(mixed, 2)), OUT(adder(IN(5))(3)), OUT(sizeof(by_value));
}

CASE(mutable_state) {
  int start = IN(0);
  auto next = [start]() mutable noexcept -> long { return start++; };
  next();
  auto copy = next;
  OUT(next()), OUT(next()), OUT(copy()), OUT(start);
}

CASE(nesting_and_generics) {
  int a = IN(0);
  constexpr int scale = 3;
  auto outer = [&](int x) { return [=, &a](int y) { return a++ + x * y * scale; }; };
  OUT(outer(2)(IN(1))), OUT(a);
  auto larger = [](const auto &x, auto y) { return x > y ? x : y; };
  OUT(larger(IN(2), 5)), REAL(larger(IN(2), 0.5f)), OUT([] { return scale; }());
  auto factorial = [](auto self, int n) -> int { return n < 2 ? 1 : n * self(self, n - 1); };
  OUT(factorial(factorial, BITS(0) % 8));
  const int sign = [&] {
    if (a > 0) return 1;
    return -1;
  }();
  [&] { OUT(sign + threadIdx.x); }();
}

struct Scaler {
  int factor;
  __device__ int offset() const { return 1; }
  __device__ int total(int count) {
    auto snapshot = [*this](int i) { return factor * i; };
    factor += 1;
    return sum_over(count, [this](int i) { return factor * i + offset(); }) * 1000 + sum_over(count, snapshot);
  }
};

CASE(this_and_function_pointers) {
  OUT(Scaler{IN(0)}.total(4));
  int (*square)(int) = [](int x) { return x * x; };
  int (*chosen)(int) = IN(1) > 0 ? square : +[](int x) { return -x; };
  OUT(chosen(IN(2)));
}
