// The parts of <stddef.h>, <stdio.h>, <stdlib.h>, <string.h> and <time.h> that device code can use, and the host
// functions that nearly every CUDA program calls.
#pragma once

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
typedef struct __attribute__((aligned(16))) { long long __words[4]; } max_align_t;
#ifndef _WIN32
// glibc's <stdlib.h> brings these along. The unsigned fixed-width types need <stdint.h>.
typedef __PTRDIFF_TYPE__ ssize_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef __INT64_TYPE__ int64_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#endif

#define NULL 0L
#define offsetof(type, member) __builtin_offsetof(type, member)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define EOF (-1)

extern "C" {
__host__ __device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const void *);
__host__ __device__ void *malloc(size_t);
__host__ __device__ void free(void *);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);

typedef struct _IO_FILE FILE;
extern FILE *stdin, *stdout, *stderr;
int fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int puts(const char *);
int fflush(FILE *);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void exit(int);
void abort();
int atoi(const char *);
double atof(const char *);
char *getenv(const char *);
int rand();
void srand(unsigned);
size_t strlen(const char *);
int strcmp(const char *, const char *);
int memcmp(const void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
}

// The compiler replaces a call whose size is a constant.
__PL_ANY void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i) ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
  return to;
}
__PL_ANY void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i) ((unsigned char *)to)[i] = (unsigned char)value;
  return to;
}

__PL_DEVICE long long clock64() { long long r; asm volatile("mov.u64 %0, %%clock64;" : "=l"(r)); return r; }
__PL_ANY clock_t clock() { return (clock_t)clock64(); }

namespace std {
typedef decltype(nullptr) nullptr_t;
using ::size_t; using ::ptrdiff_t; using ::max_align_t; using ::clock_t; using ::FILE;
using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset; using ::clock;
using ::fprintf; using ::sprintf; using ::snprintf; using ::puts; using ::fflush; using ::calloc; using ::realloc;
using ::exit; using ::abort; using ::atoi; using ::atof; using ::getenv; using ::rand; using ::srand;
using ::strlen; using ::strcmp; using ::memcmp; using ::memmove;
enum class byte : unsigned char {};
#define __PL_BYTE_OPERATOR(symbol, Right, right) \
  __PL_CONSTEXPR byte operator symbol(byte a, Right b) { return byte((unsigned char)(unsigned(a) symbol right)); } \
  __PL_CONSTEXPR byte &operator symbol##=(byte &a, Right b) { return a = a symbol b; }
__PL_BYTE_OPERATOR(|, byte, unsigned(b)) __PL_BYTE_OPERATOR(&, byte, unsigned(b)) __PL_BYTE_OPERATOR(^, byte, unsigned(b))
__PL_BYTE_OPERATOR(<<, int, b) __PL_BYTE_OPERATOR(>>, int, b)
__PL_CONSTEXPR byte operator~(byte a) { return byte((unsigned char)~unsigned(a)); }
template <class _Tp> __PL_CONSTEXPR _Tp to_integer(byte a) { return _Tp(a); }
}
using std::nullptr_t;
