// Included before every CUDA file: what nvcc makes visible without an #include.
#pragma once
#define __CUDA_RUNTIME_H__

#include <ptxlens/qualifiers.h>
#include <ptxlens/c_library.h>
#include <ptxlens/int128.h>
#include <limits.h>
#include <assert.h>
#include <initializer_list>
#include <type_traits>
#include <limits>
#include <utility>
#if __cplusplus >= 202002L
#include <concepts>
#endif
#include <new>
#include <ptxlens/vector_types.h>
#include <ptxlens/host_runtime.h>
#include <ptxlens/threads.h>
#include <ptxlens/warp.h>
#include <ptxlens/memory.h>
#include <ptxlens/atomics.h>
#include <ptxlens/textures.h>
#include <ptxlens/integer_intrinsics.h>
#include <ptxlens/simd_intrinsics.h>
#include <ptxlens/dpx_intrinsics.h>
#include <ptxlens/float_intrinsics.h>
#include <math.h>
