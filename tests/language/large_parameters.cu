// Kernels on either side of 4352 bytes of parameters, past which ptxas wants a later `.version`.
template <int N>
struct Table {
  int values[N];
};

template <int N>
__global__ void look_up(Table<N> table, int *out) {
  *out = table.values[*out];
}

template __global__ void look_up(Table<1086>, int *);
template __global__ void look_up(Table<1087>, int *);
template __global__ void look_up(Table<8000>, int *);
