#include "case.cuh"
#include <stdint.h>

__device__ void divide(int a, int b, int &quotient, int *remainder) { quotient = a / b, *remainder = a % b; }
__device__ int &larger(int &a, int &b) { return a > b ? a : b; }
template <int Rows, int Columns> __device__ int trace(const int (&m)[Rows][Columns]) {
  int sum = 0;
  for (int i = 0; i < Rows && i < Columns; ++i) sum += m[i][i];
  return sum;
}
__device__ int row_sum(int rows[][3], int row) { return rows[row][0] + rows[row][1] + (*(rows + row))[2]; }

CASE(references) {
  int a = IN(0), b = IN(1), q, r;
  divide(a, b, q, &r);
  OUT(q), OUT(r);
  larger(a, b) += 1000;
  int &alias = IN(2) > 0 ? a : b;
  alias = -alias;
  OUT(a), OUT(b);
  const int &temporary = a + b;
  const long &converted = a;
  int &&moved = a * 2;
  a = 0, moved++;
  OUT(temporary), OUT(converted), OUT(moved);
}

CASE(arrays) {
  int m[2][3] = {{IN(0), IN(1)}, {IN(2), IN(3), IN(4)}}, flat[2][2] = {1, 2, IN(5)}, zeros[5] = {};
  OUT(trace(m)), OUT(row_sum(m, BITS(0) & 1)), OUT(flat[BITS(1) & 1][BITS(2) & 1]), OUT(zeros[BITS(3) % 5]);
  OUT(sizeof m), OUT(sizeof m[0]), OUT(sizeof(&m)), OUT(1[m][2]);
  int(*row)[3] = m + 1;
  OUT(row[-1][1]);
  char text[8] = "abc";
  const char *names[] = {"zero", "one", "two"};
  OUT(text[BITS(4) % 8]), OUT(names[BITS(5) % 3][1]);
  const short table[] = {3, 1, 4, 1, 5, 9, 2, 6};
  OUT(table[BITS(6) % 8]);
}

CASE(insertion_sort) {
  int values[8];
  for (int i = 0; i < 8; ++i) {
    int *at = values + i;
    for (; at > values && at[-1] > IN(i); --at) *at = at[-1];
    *at = IN(i);
  }
  for (const int *p = values; p != values + 8; p++) OUT(*p);
}

CASE(pointer_arithmetic) {
  const int *first = &IN(0), *last = first + BITS(0) % 8;
  OUT(last - first), OUT(first - last), OUT((const char *)last - (const char *)first), OUT(first < last);
  OUT(*(last - BITS(0) % 8)), OUT(last[-(int)(BITS(0) % 8)]);
  const void *erased = last;
  uintptr_t address = reinterpret_cast<uintptr_t>(erased);
  OUT(address % 64), OUT(*reinterpret_cast<const int *>(address & ~uintptr_t(15)));
  int x = 1, y = 2, *p = &x, **pp = &p;
  if (IN(1) > 0) *pp = &y;
  **pp += 10;
  OUT(x), OUT(y);
}

CASE(reinterpreting_memory) {
  int4 packed = *reinterpret_cast<const int4 *>(&IN(4));
  const signed char *bytes = reinterpret_cast<const signed char *>(&packed);
  OUT(bytes[4]), OUT(bytes[BITS(0) % 16]);
  unsigned word = BITS(1);
  reinterpret_cast<unsigned char *>(&word)[2] = 0x55;
  OUT(word);
  float real = IN(0);
  OUT(reinterpret_cast<unsigned &>(real));
  unsigned short halves[2];
  memcpy(halves, &word, sizeof word);
  OUT(halves[0] - halves[1]);
  unsigned char buffer[12];
  memset(buffer, IN(1), sizeof buffer);
  memcpy(buffer + 1, &IN(0), BITS(2) % 9);
  memcpy(&word, buffer + 3, 4);
  OUT(word);
}

struct Node { int value; Node *next; };

CASE(linked_list_on_the_stack) {
  Node nodes[4], *head = nullptr;
  for (int i = 0; i < 4; ++i) {
    Node **link = &head;
    while (*link && (*link)->value < IN(i)) link = &(*link)->next;
    nodes[i] = {IN(i), *link};
    *link = &nodes[i];
  }
  for (Node *node = head; node; node = node->next) OUT(node->value);
}

CASE(heap) {
  int count = 1 + BITS(0) % 8, *copy = (int *)malloc(count * sizeof(int));
  for (int i = 0; i < count; ++i) copy[i] = IN(i) + i;
  OUT(copy[count - 1]);
  free(copy);
}
