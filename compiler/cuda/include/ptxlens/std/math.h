// The standard's names from math.h, included once inside std and once inside cuda::std.

#define __PL_USE(name) using ::name; using ::name##f;
__PL_USE(fabs) __PL_USE(sqrt) __PL_USE(cbrt) __PL_USE(hypot) __PL_USE(pow) __PL_USE(fma) __PL_USE(nan)
__PL_USE(floor) __PL_USE(ceil) __PL_USE(trunc) __PL_USE(round) __PL_USE(rint) __PL_USE(nearbyint)
__PL_USE(lrint) __PL_USE(llrint) __PL_USE(lround) __PL_USE(llround)
__PL_USE(fmin) __PL_USE(fmax) __PL_USE(fdim) __PL_USE(copysign) __PL_USE(nextafter)
__PL_USE(fmod) __PL_USE(remainder) __PL_USE(remquo) __PL_USE(modf)
__PL_USE(frexp) __PL_USE(ldexp) __PL_USE(scalbn) __PL_USE(scalbln) __PL_USE(logb) __PL_USE(ilogb)
__PL_USE(exp) __PL_USE(exp2) __PL_USE(expm1) __PL_USE(log) __PL_USE(log2) __PL_USE(log10) __PL_USE(log1p)
__PL_USE(sin) __PL_USE(cos) __PL_USE(tan) __PL_USE(asin) __PL_USE(acos) __PL_USE(atan) __PL_USE(atan2)
__PL_USE(sinh) __PL_USE(cosh) __PL_USE(tanh) __PL_USE(asinh) __PL_USE(acosh) __PL_USE(atanh)
__PL_USE(erf) __PL_USE(erfc) __PL_USE(lgamma) __PL_USE(tgamma)
#undef __PL_USE
using ::abs; using ::labs; using ::llabs; using ::float_t; using ::double_t;
using ::isnan; using ::isinf; using ::isfinite; using ::isnormal; using ::signbit; using ::fpclassify;
