// The commonest types and functions of the runtime API. Host code is only read, never compiled.
#pragma once

#define CUDART_VERSION 13000

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999
};
enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef unsigned long long cudaGraphConditionalHandle;
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };

cudaError_t cudaMalloc(void **__pointer, size_t __bytes);
template <class _Tp> cudaError_t cudaMalloc(_Tp **__pointer, size_t __bytes);
cudaError_t cudaMallocManaged(void **__pointer, size_t __bytes, unsigned __flags = 1);
template <class _Tp> cudaError_t cudaMallocManaged(_Tp **__pointer, size_t __bytes, unsigned __flags = 1);
cudaError_t cudaFree(void *__pointer);
cudaError_t cudaMemcpy(void *__to, const void *__from, size_t __bytes, cudaMemcpyKind __kind);
cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __bytes, cudaMemcpyKind __kind, cudaStream_t __stream = 0);
cudaError_t cudaMemset(void *__to, int __byte, size_t __count);
cudaError_t cudaMemsetAsync(void *__to, int __byte, size_t __count, cudaStream_t __stream = 0);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t);
const char *cudaGetErrorName(cudaError_t);

// The driver supplies this one when it loads the module.
extern "C" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle __handle, unsigned __value);
