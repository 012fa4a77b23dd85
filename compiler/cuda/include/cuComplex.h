// Complex numbers as C has to write them.
#pragma once
#define CU_COMPLEX_H_

// Division and the modulus scale their operands first, so that the squares do not overflow.
#define __PL_COMPLEX(C, T, f) \
  typedef T##2 C; \
  __PL_ANY C make_##C(T real, T imaginary) { return C{real, imaginary}; } \
  __PL_ANY T cuCreal##f(C z) { return z.x; } \
  __PL_ANY T cuCimag##f(C z) { return z.y; } \
  __PL_ANY C cuConj##f(C z) { return C{z.x, -z.y}; } \
  __PL_ANY C cuCadd##f(C a, C b) { return C{a.x + b.x, a.y + b.y}; } \
  __PL_ANY C cuCsub##f(C a, C b) { return C{a.x - b.x, a.y - b.y}; } \
  __PL_ANY C cuCmul##f(C a, C b) { return C{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  __PL_ANY C cuCfma##f(C a, C b, C c) { return C{a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; } \
  __PL_ANY C cuCdiv##f(C a, C b) { \
    const T scale = 1 / (fabs(b.x) + fabs(b.y)); \
    a = C{a.x * scale, a.y * scale}, b = C{b.x * scale, b.y * scale}; \
    const T inverse = 1 / (b.x * b.x + b.y * b.y); \
    return C{(a.x * b.x + a.y * b.y) * inverse, (a.y * b.x - a.x * b.y) * inverse}; \
  } \
  __PL_ANY T cuCabs##f(C z) { return hypot(z.x, z.y); }
__PL_COMPLEX(cuFloatComplex, float, f)
__PL_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
__PL_ANY cuComplex make_cuComplex(float real, float imaginary) { return cuComplex{real, imaginary}; }
__PL_ANY cuDoubleComplex cuComplexFloatToDouble(cuComplex z) { return cuDoubleComplex{z.x, z.y}; }
__PL_ANY cuComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return cuComplex{(float)z.x, (float)z.y}; }
