// Kernels that host code reaches without naming what launches them, or among names of unread libraries.
// options: -arch=sm_80 -std=c++20
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

template <int Case, class T> __global__ void fill(T *p) { *p = Case; }

template <class T> struct Matrix { T *cells; };
template <class T> Matrix<T> operator+(Matrix<T> a, Matrix<T>) { fill<1><<<1, 1>>>(a.cells); return a; }
template Matrix<char> operator+(Matrix<char>, Matrix<char>);
Matrix<float> twice(Matrix<float> a) { return a + a; }
Matrix<int> identity();
void unnamed() { auto a = identity(); a + a; }

template <class T> struct Buffer { T *data; ~Buffer() { fill<2><<<1, 1>>>(data); } };
struct Network { Buffer<float> weights[2]; };
void destroyed() { Network network; }

template <class T> struct Outer {
  struct Inner { void run() { fill<3, T><<<1, 1>>>(nullptr); } };
  void wide() requires(sizeof(T) == 8) { fill<4, T><<<1, 1>>>(nullptr); }
};
template struct Outer<float>;
template struct Outer<double>;

template <class T> struct Range { T *data; T *begin() { fill<5><<<1, 1>>>(data); return data; } T *end() { return data; } };
void iterated(Range<short> &range) { for (auto each : range) {} }

template <class T> float timed(T *p) { fill<6><<<1, 1>>>(p); return 0; }
template <class T> void labelled(const std::string &) { fill<7, T><<<1, 1>>>(nullptr); }
template <class T> std::vector<T> gathered(T *p, std::vector<T> &) { fill<8><<<1, 1>>>(p); return {}; }
template <class T> void erased(void *p) { fill<9><<<1, 1>>>((T *)p); }
std::map<int, std::function<void(void *)>> table = {{0, erased<float>}, {1, erased<int>}};

void among_libraries(float *p, double *q, std::vector<float> &times) {
  std::cout << timed(p) << sizeof(timed((char *)p)) << std::endl;
  times.push_back(timed(q));
  labelled<long>("long");
  gathered(p, times);
  std::thread worker([&](int *p) { fill<10><<<1, 1>>>(p); }, nullptr);
}

template <class T> struct Layer {
  T *weights;
  std::vector<T> copy;
  void forward() { fill<11><<<1, 1>>>(weights); }
};
struct Loss { float *sums; virtual ~Loss() {} void clear() { fill<12><<<1, 1>>>(sums); } };
void trained(Loss &loss) { Layer<double> layer; layer.forward(); loss.clear(); }
