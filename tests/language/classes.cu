#include "case.cuh"

class Vec2 {
  float x_, y_;

public:
  static constexpr int dimensions = 2;
  Vec2() = default;
  __host__ __device__ constexpr Vec2(float x, float y) : x_(x), y_(y) {}
  __host__ __device__ explicit Vec2(float both) : Vec2(both, both) {}
  __device__ static Vec2 unit() { return {1, 0}; }

  __device__ float &operator[](int i) { return i ? y_ : x_; }
  __device__ float operator[](int i) const { return i ? y_ : x_; }
  __device__ Vec2 operator-() const { return Vec2(-x_, -y_); }
  __device__ Vec2 &operator+=(const Vec2 &other);
  __device__ explicit operator bool() const { return x_ != 0 || y_ != 0; }
  __device__ float length_squared() const { return dot(*this, *this); }

  friend __device__ float dot(Vec2 a, Vec2 b) { return a.x_ * b.x_ + a.y_ * b.y_; }
  friend __device__ Vec2 operator*(float s, const Vec2 &v);
};
__device__ Vec2 &Vec2::operator+=(const Vec2 &other) {
  x_ += other.x_;
  this->y_ += other.y_;
  return *this;
}
__device__ Vec2 operator*(float s, const Vec2 &v) { return {s * v.x_, s * v.y_}; }
__device__ Vec2 operator+(Vec2 a, const Vec2 &b) { return a += b; }

CASE(members_and_operators) {
  Vec2 a(IN(0), IN(1)), b{float(IN(2))};
  const Vec2 c = 2 * a + -b + Vec2::unit();
  a[BITS(0) & 1] = 3;
  (a += b) += c;
  REAL(a[0]), REAL(a[1]), REAL(c[1]), REAL(dot(a, b)), REAL(c.length_squared()), OUT(a.dimensions);
  OUT(a ? 1 : 0), OUT(!Vec2()), OUT(a && b);
  REAL(a.operator[](0)), REAL(operator+(a, b)[1]);
}

struct Counter {
  int value;
  mutable int reads = 0;
  __device__ Counter &operator++() { ++value; return *this; }
  __device__ Counter operator++(int) { return {value++}; }
  __device__ int operator()(int a, int b = 2) const { ++reads; return value * a + b; }
  __device__ Counter &operator<<(int digit) { value = value * 10 + digit; return *this; }
  __device__ int kind() & { return 1; }
  __device__ int kind() const & { return 2; }
  __device__ int kind() && { return 3; }
};
struct Handle {
  Counter *target;
  __device__ Counter *operator->() const { return target; }
  __device__ Counter &operator*() const { return *target; }
};
struct BitReference {
  unsigned &word;
  const int bit;
  __device__ operator bool() const { return word >> bit & 1; }
  __device__ void operator=(bool on) { word = word & ~(1u << bit) | unsigned(on) << bit; }
};

CASE(proxies) {
  Counter counter{IN(0)};
  const Counter &view = counter;
  Handle handle{&counter};
  OUT((counter++).value), OUT((++*handle).value), OUT(view(3)), OUT(view(3, 4)), OUT(handle->reads);
  counter << 1 << 2 << 3;
  OUT(handle->value), OUT(counter.kind()), OUT(view.kind()), OUT(Counter{}.kind());
  unsigned word = BITS(0);
  BitReference{word, 4} = !BitReference{word, 9};
  OUT(word);
}

struct Shape {
  int id;
  __device__ Shape(int id) : id(id) {}
  __device__ int area() const { return 0; }
  __device__ int scale(int k) const { return id * k; }

protected:
  char mark = 'm';
};
struct Square : Shape {
  char side;
  using Shape::scale;
  __device__ Square(int id, char side) : Shape(id + 1), side(side) {}
  __device__ int area() const { return side * side + Shape::area() + mark; }
  __device__ int scale(int a, int b) const { return scale(a) + b; }
};
struct Named final : Square {
  using Square::Square;
  double extra = 0.5;
};
struct Policy { __device__ int bias() const { return 11; } };
struct WithPolicy : private Policy {
  int value;
  __device__ int get() const { return value + bias(); }
};
struct Point { int x, y; };
struct Point3 : Point { int z; };
__device__ int id_of(const Shape &shape) { return shape.id + shape.area(); }

CASE(inheritance) {
  Named named(IN(0), IN(1));
  Shape sliced = named, *base = &named;
  OUT(named.area()), OUT(base->area()), OUT(id_of(named)), OUT(sliced.id), OUT(named.scale(2)), OUT(named.scale(2, 3));
  OUT(static_cast<Named *>(base)->side), REAL(named.extra), OUT(named.Shape::area());
  OUT(sizeof(Square)), OUT(sizeof(Named)), OUT(sizeof(WithPolicy));
  WithPolicy with;
  with.value = IN(2);
  Point3 point{{IN(3), 2}, 3};
  OUT(with.get()), OUT(point.x + point.y * point.z);
}

template <typename Derived> struct Comparable {
  __device__ bool operator>(const Derived &other) const { return other < static_cast<const Derived &>(*this); }
};
struct Version : Comparable<Version> {
  int number;
  __device__ Version(int number) : number(number) {}
  __device__ bool operator<(const Version &other) const { return number < other.number; }
};

CASE(curiously_recurring_template) { OUT(Version(IN(0)) > IN(1)); }

struct UsesLaterMembers {
  __device__ int first() { return second() + Nested{}.value + limit; }
  __device__ int second() { return stored; }
  struct Nested { int value = 5; };
  static const int limit = 40;
  int stored;
};

CASE(a_class_is_complete_in_its_bodies) {
  struct Local {
    int twice;
    __device__ Local(int x) : twice(2 * x) {}
  };
  OUT(UsesLaterMembers{Local(IN(0)).twice}.first());
}
