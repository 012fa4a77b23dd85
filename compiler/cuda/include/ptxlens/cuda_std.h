// libcu++ keeps its own copy of the standard library in an inline namespace, whose name is part of mangled names.
#pragma once
#include <nv/target>
#include <stdint.h>

#define __PL_BEGIN_CUDA_STD namespace cuda { namespace std { inline namespace __4 {
#define __PL_END_CUDA_STD } } }

__PL_BEGIN_CUDA_STD
using ::size_t; using ::ptrdiff_t; using ::max_align_t; using ::std::nullptr_t; using ::std::byte;
using ::std::initializer_list; using ::memcpy; using ::memset; using ::malloc; using ::free;
__PL_FIXED_WIDTH_NAMES
__PL_END_CUDA_STD
