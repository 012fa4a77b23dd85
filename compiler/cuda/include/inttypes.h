#pragma once
#include <stdint.h>

#ifdef _WIN32
#define __PL_LENGTH64 "ll"
#else
#define __PL_LENGTH64 "l"
#endif
#define PRId8 "d"
#define PRId16 "d"
#define PRId32 "d"
#define PRId64 __PL_LENGTH64 "d"
#define PRIdPTR __PL_LENGTH64 "d"
#define PRIi8 "i"
#define PRIi16 "i"
#define PRIi32 "i"
#define PRIi64 __PL_LENGTH64 "i"
#define PRIiPTR __PL_LENGTH64 "i"
#define PRIu8 "u"
#define PRIu16 "u"
#define PRIu32 "u"
#define PRIu64 __PL_LENGTH64 "u"
#define PRIuPTR __PL_LENGTH64 "u"
#define PRIx8 "x"
#define PRIx16 "x"
#define PRIx32 "x"
#define PRIx64 __PL_LENGTH64 "x"
#define PRIxPTR __PL_LENGTH64 "x"
#define PRIX8 "X"
#define PRIX16 "X"
#define PRIX32 "X"
#define PRIX64 __PL_LENGTH64 "X"
#define PRIXPTR __PL_LENGTH64 "X"
