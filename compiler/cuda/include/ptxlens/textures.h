// Reading texture objects, and reading and writing surface objects.
#pragma once

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __ptxlens {
// A scalar or a vector type, as the number and the type of its channels.
template <class _Tp, class = void> struct texel { typedef _Tp channel; };
template <class _Tp> struct texel<_Tp, ::std::void_t<decltype(_Tp::x)>> { typedef decltype(_Tp::x) channel; };
template <class _Tp> constexpr unsigned channels = sizeof(_Tp) / sizeof(typename texel<_Tp>::channel);

template <class _Tp, class _Word> __PL_DEVICE _Tp from_channels(const _Word (&words)[4]) {
  typedef typename texel<_Tp>::channel _Channel;
  if constexpr (channels<_Tp> == 1) return _Tp{(_Channel)words[0]};
  else if constexpr (channels<_Tp> == 2) return _Tp{(_Channel)words[0], (_Channel)words[1]};
  else return _Tp{(_Channel)words[0], (_Channel)words[1], (_Channel)words[2], (_Channel)words[3]};
}
}

#define __PL_UNWRAP(...) __VA_ARGS__

// In `address`, %4 is the texture and the inputs start at %5.
#define __PL_FETCH_AS(Word, constraint, type, opcode, coordinate, address, ...) { \
    Word w[4]; \
    asm volatile(opcode ".v4." type "." coordinate " {%0, %1, %2, %3}, " address ";" \
                 : constraint(w[0]), constraint(w[1]), constraint(w[2]), constraint(w[3]) : "l"(texture), __VA_ARGS__); \
    return __ptxlens::from_channels<_Tp>(w); \
  }
#define __PL_FETCH(...) { \
    typedef typename __ptxlens::texel<_Tp>::channel _Channel; \
    if constexpr (::std::is_floating_point_v<_Channel>) __PL_FETCH_AS(float, "=f", "f32", __VA_ARGS__) \
    else if constexpr (::std::is_signed_v<_Channel>) __PL_FETCH_AS(int, "=r", "s32", __VA_ARGS__) \
    else __PL_FETCH_AS(unsigned, "=r", "u32", __VA_ARGS__) \
  }
// Each function has a twin that gives its result through a pointer.
#define __PL_TEXTURE(name, parameters, ...) \
  template <class _Tp> __PL_DEVICE _Tp name(cudaTextureObject_t texture, __PL_UNWRAP parameters) __PL_FETCH(__VA_ARGS__) \
  template <class _Tp> __PL_DEVICE void name(_Tp *result, cudaTextureObject_t texture, __PL_UNWRAP parameters) { \
    *result = [&] __PL_FETCH(__VA_ARGS__)(); \
  }
// `place` is in braces, and `last` is the operand after it. Gradients come first among the inputs so that each has one place.
#define __PL_TEXTURES(name, geometry, parameters, place, last, Slope, slopes, slope_inputs, ...) \
  __PL_TEXTURE(name, parameters, "tex." geometry, "f32", "[%4, " place "]", __VA_ARGS__) \
  __PL_TEXTURE(name##Lod, (__PL_UNWRAP parameters, float level), "tex.level." geometry, "f32", "[%4, " place "], " last, \
               __VA_ARGS__, "f"(level)) \
  __PL_TEXTURE(name##Grad, (__PL_UNWRAP parameters, Slope dx, Slope dy), "tex.grad." geometry, "f32", \
               "[%4, " place "], " slopes, __VA_ARGS__, __PL_UNWRAP slope_inputs)
#define __PL_SLOPES1 ("f"(dx), "f"(dy))
#define __PL_SLOPES2 ("f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y))
#define __PL_SLOPES3 ("f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z))

__PL_TEXTURE(tex1Dfetch, (int x), "tex.1d", "s32", "[%4, {%5}]", "r"(x))
__PL_TEXTURES(tex1D, "1d", (float x), "{%5}", "%6", float, "{%6}, {%7}", __PL_SLOPES1, "f"(x))
__PL_TEXTURES(tex2D, "2d", (float x, float y), "{%5, %6}", "%7", float2, "{%7, %8}, {%9, %10}", __PL_SLOPES2, "f"(x), "f"(y))
__PL_TEXTURES(tex3D, "3d", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", float4,
              "{%8, %9, %10, %10}, {%11, %12, %13, %13}", __PL_SLOPES3, "f"(x), "f"(y), "f"(z))
__PL_TEXTURES(tex1DLayered, "a1d", (float x, int layer), "{%5, %6}", "%7", float, "{%7}, {%8}", __PL_SLOPES1, "r"(layer), "f"(x))
__PL_TEXTURES(tex2DLayered, "a2d", (float x, float y, int layer), "{%5, %6, %7, %7}", "%8", float2,
              "{%8, %9}, {%10, %11}", __PL_SLOPES2, "r"(layer), "f"(x), "f"(y))
__PL_TEXTURES(texCubemap, "cube", (float x, float y, float z), "{%5, %6, %7, %7}", "%8", float4,
              "{%8, %9, %10, %10}, {%11, %12, %13, %13}", __PL_SLOPES3, "f"(x), "f"(y), "f"(z))
__PL_TEXTURES(texCubemapLayered, "acube", (float x, float y, float z, int layer), "{%5, %6, %7, %8}", "%9", float4,
              "{%9, %10, %11, %11}, {%12, %13, %14, %14}", __PL_SLOPES3, "r"(layer), "f"(x), "f"(y), "f"(z))

#define __PL_GATHER(channel) __PL_FETCH("tld4." channel ".2d", "f32", "[%4, {%5, %6}]", "f"(x), "f"(y))
template <class _Tp> __PL_DEVICE _Tp tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  if (channel == 1) __PL_GATHER("g") else if (channel == 2) __PL_GATHER("b")
  else if (channel == 3) __PL_GATHER("a") else __PL_GATHER("r")
}
template <class _Tp> __PL_DEVICE void tex2Dgather(_Tp *result, cudaTextureObject_t texture, float x, float y, int channel = 0) {
  *result = tex2Dgather<_Tp>(texture, x, y, channel);
}

// A surface is moved as raw bytes, so any type goes as the widest words that make it up. %0 to %3 are those, and %4 the surface.
#define __PL_SURFACE_SIZES(ACCESS, ...) \
  if constexpr (sizeof(_Tp) == 1) ACCESS(unsigned short, "h", ".b8", "{%0}", __VA_ARGS__) \
  else if constexpr (sizeof(_Tp) == 2) ACCESS(unsigned short, "h", ".b16", "{%0}", __VA_ARGS__) \
  else if constexpr (sizeof(_Tp) == 4) ACCESS(unsigned, "r", ".b32", "{%0}", __VA_ARGS__) \
  else if constexpr (sizeof(_Tp) == 8) ACCESS(unsigned, "r", ".v2.b32", "{%0, %1}", __VA_ARGS__) \
  else ACCESS(unsigned, "r", ".v4.b32", "{%0, %1, %2, %3}", __VA_ARGS__)
#define __PL_SURFACE_MODES(ACCESS, ...) \
  static_assert(16 % sizeof(_Tp) == 0, "an element of a surface has 1, 2, 4, 8 or 16 bytes"); \
  if (mode == cudaBoundaryModeZero) { __PL_SURFACE_SIZES(ACCESS, ".zero", __VA_ARGS__) } \
  else if (mode == cudaBoundaryModeClamp) { __PL_SURFACE_SIZES(ACCESS, ".clamp", __VA_ARGS__) } \
  else { __PL_SURFACE_SIZES(ACCESS, ".trap", __VA_ARGS__) }
#define __PL_SURFACE_LOAD(Word, constraint, type, words, mode, geometry, place, ...) { \
    Word w[4]; \
    asm volatile("suld.b." geometry type mode " " words ", [%4, " place "];" \
                 : "=" constraint(w[0]), "=" constraint(w[1]), "=" constraint(w[2]), "=" constraint(w[3]) \
                 : "l"(surface), __VA_ARGS__ : "memory"); \
    memcpy(result, w, sizeof(_Tp)); \
  }
#define __PL_SURFACE_STORE(Word, constraint, type, words, mode, geometry, place, ...) { \
    Word w[4] = {}; \
    memcpy(w, &value, sizeof(_Tp)); \
    asm volatile("sust.b." geometry type mode " [%4, " place "], " words ";" \
                 :: constraint(w[0]), constraint(w[1]), constraint(w[2]), constraint(w[3]), "l"(surface), __VA_ARGS__ : "memory"); \
  }
#define __PL_SURFACE(name, parameters, arguments, ...) \
  template <class _Tp> __PL_DEVICE void name##read(_Tp *result, cudaSurfaceObject_t surface, __PL_UNWRAP parameters, \
                                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    __PL_SURFACE_MODES(__PL_SURFACE_LOAD, __VA_ARGS__) \
  } \
  template <class _Tp> __PL_DEVICE _Tp name##read(cudaSurfaceObject_t surface, __PL_UNWRAP parameters, \
                                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    _Tp result; \
    name##read(&result, surface, __PL_UNWRAP arguments, mode); \
    return result; \
  } \
  template <class _Tp> __PL_DEVICE void name##write(_Tp value, cudaSurfaceObject_t surface, __PL_UNWRAP parameters, \
                                                    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
    __PL_SURFACE_MODES(__PL_SURFACE_STORE, __VA_ARGS__) \
  }
__PL_SURFACE(surf1D, (int x), (x), "1d", "{%5}", "r"(x))
__PL_SURFACE(surf2D, (int x, int y), (x, y), "2d", "{%5, %6}", "r"(x), "r"(y))
__PL_SURFACE(surf3D, (int x, int y, int z), (x, y, z), "3d", "{%5, %6, %7, %7}", "r"(x), "r"(y), "r"(z))
__PL_SURFACE(surf1DLayered, (int x, int layer), (x, layer), "a1d", "{%5, %6}", "r"(layer), "r"(x))
#define __PL_LAYERS(name) \
  __PL_SURFACE(name, (int x, int y, int layer), (x, y, layer), "a2d", "{%5, %6, %7, %7}", "r"(layer), "r"(x), "r"(y))
__PL_LAYERS(surf2DLayered) __PL_LAYERS(surfCubemap) __PL_LAYERS(surfCubemapLayered)
