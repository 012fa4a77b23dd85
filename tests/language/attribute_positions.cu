// Where an attribute stands decides whether it is the type's, the variable's or nobody's.
#include "case.cuh"

struct Table {
  int first, second;
} __constant__ table = {3, 4};

struct Wide {
  char c;
} __align__(16) __device__ wide[2];

__align__(16) struct Ignored {
  char c;
};

#pragma pack(push, 2)
struct Capped {
  char c;
  __align__(8) int i;
  float4 v;
};
#pragma pack(pop)

struct __attribute__((packed)) Raised {
  char c;
  __align__(4) short s;
  int i;
};

CASE(layouts) {
  OUT(sizeof(Wide)), OUT(sizeof(wide)), OUT(sizeof(Ignored));
  OUT(sizeof(Capped)), OUT(offsetof(Capped, i)), OUT(offsetof(Capped, v));
  OUT(sizeof(Raised)), OUT(offsetof(Raised, s)), OUT(offsetof(Raised, i));
}

CASE(storage_after_braces) {
  struct {
    int value;
  } __shared__ cell;
  if (RANK == 0) cell.value = IN(0);
  __syncthreads();
  OUT(cell.value + table.second + wide[1].c);
}
