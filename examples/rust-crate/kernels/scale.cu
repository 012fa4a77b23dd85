#include "index.cuh"

extern "C" __global__ void scale(float *values, float factor, unsigned count) {
  if (global_index() < count) values[global_index()] *= factor;
}
