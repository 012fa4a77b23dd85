// The executor gives a digest of each instruction and its inputs, so these show that the instructions are nvcc's.
#include "case.cuh"

#define BITS_OF(value) OUT(__float_as_uint(value))

template <class T> __device__ void record_texel(long long *out, T texel) {
  for (int i = 0; i < sizeof texel; ++i) OUT(((unsigned char *)&texel)[i]);
}

CASE(geometries) {
  const cudaTextureObject_t texture = BITS(0);
  const float x = IN(0), y = IN(1), z = IN(2), level = IN(3);
  const float2 dx2 = {y, z}, dy2 = {level, x};
  const float4 dx4 = {y, z, level, 0}, dy4 = {level, x, y, 0};
  BITS_OF(tex1Dfetch<float>(texture, IN(4))), BITS_OF(tex1D<float>(texture, x));
  BITS_OF(tex1DLod<float>(texture, x, level)), BITS_OF(tex1DGrad<float>(texture, x, y, z));
  BITS_OF(tex2D<float>(texture, x, y)), BITS_OF(tex2DLod<float>(texture, x, y, level));
  BITS_OF(tex2DGrad<float>(texture, x, y, dx2, dy2));
  BITS_OF(tex3D<float>(texture, x, y, z)), BITS_OF(tex3DLod<float>(texture, x, y, z, level));
  BITS_OF(tex3DGrad<float>(texture, x, y, z, dx4, dy4));
  BITS_OF(tex1DLayered<float>(texture, x, IN(4))), BITS_OF(tex1DLayeredLod<float>(texture, x, IN(4), level));
  BITS_OF(tex1DLayeredGrad<float>(texture, x, IN(4), y, z));
  BITS_OF(tex2DLayered<float>(texture, x, y, IN(4))), BITS_OF(tex2DLayeredLod<float>(texture, x, y, IN(4), level));
  BITS_OF(tex2DLayeredGrad<float>(texture, x, y, IN(4), dx2, dy2));
  BITS_OF(texCubemap<float>(texture, x, y, z)), BITS_OF(texCubemapLod<float>(texture, x, y, z, level));
  BITS_OF(texCubemapGrad<float>(texture, x, y, z, dx4, dy4));
  BITS_OF(texCubemapLayered<float>(texture, x, y, z, IN(4)));
  BITS_OF(texCubemapLayeredLod<float>(texture, x, y, z, IN(4), level));
  BITS_OF(texCubemapLayeredGrad<float>(texture, x, y, z, IN(4), dx4, dy4));
  BITS_OF(tex2Dgather<float4>(texture, x, y).w), OUT(tex2Dgather<uchar4>(texture, x, y, 2).y);
}

CASE(texel_types) {
  const cudaTextureObject_t texture = BITS(0);
  const float x = IN(0), y = IN(1);
  record_texel(out, tex2D<char>(texture, x, y)), record_texel(out, tex2D<unsigned short>(texture, x, y));
  record_texel(out, tex2D<int1>(texture, x, y)), record_texel(out, tex2D<short2>(texture, x, y));
  record_texel(out, tex2D<uchar4>(texture, x, y)), record_texel(out, tex2D<float4>(texture, x, y));
  uint2 through_pointer;
  tex2D(&through_pointer, texture, x, y);
  record_texel(out, through_pointer);
}

CASE(surfaces) {
  const cudaSurfaceObject_t surface = BITS(0);
  const int x = IN(0), y = IN(1), z = IN(2);
  surf1Dwrite((float)z, surface, x), OUT(surf1Dread<int>(surface, x));
  surf2Dwrite((unsigned char)z, surface, x, y, cudaBoundaryModeClamp), OUT(surf2Dread<short>(surface, x, y, cudaBoundaryModeZero));
  surf3Dwrite(make_int4(x, y, z, 1), surface, x, y, z), OUT(surf3Dread<uint4>(surface, x, y, z).z);
  surf1DLayeredwrite(make_uchar4(x, y, z, 1), surface, x, y), OUT(surf1DLayeredread<uchar4>(surface, x, y).y);
  surf2DLayeredwrite(make_short2(x, y), surface, x, y, z), OUT(surf2DLayeredread<short4>(surface, x, y, z).w);
  surfCubemapwrite((long long)BITS(1) * z, surface, x, y, z), OUT(surfCubemapread<unsigned long long>(surface, x, y, z));
  surfCubemapLayeredwrite(make_float2(x, y), surface, x, y, z), OUT(surfCubemapLayeredread<char2>(surface, x, y, z).y);
}
