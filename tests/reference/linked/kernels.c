// Kernels that trust their declared layouts, and a main that fails if a buffer leaks.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { float *allocated, *data; int64_t offset; } Scalar;
typedef struct { float *allocated, *data; int64_t offset, size, stride; } Vector;
typedef struct { float *allocated, *data; int64_t offset, rows, columns, row_stride, column_stride; } Matrix;

#define AT(m, i, j) (m)->data[(i) * (m)->columns + (j)]
#define FOR(i, count) for (int64_t i = 0; i < (count); i++)

void _mlir_ciface_c_matmul(Matrix *a, Matrix *b, Matrix *c) {
  FOR(i, c->rows) FOR(j, c->columns) FOR(k, a->columns) AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
}

void _mlir_ciface_c_sum(Matrix *a, Vector *y) {
  FOR(i, a->rows) FOR(k, a->columns) y->data[i] += a->data[a->offset + i * a->row_stride + k * a->column_stride];
}

void _mlir_ciface_c_dot(Vector *a, Vector *b, Scalar *c) { FOR(k, 3) *c->data += a->data[k] * b->data[k]; }

void _mlir_ciface_c_silu(Vector *x, Vector *y) { FOR(i, x->size) y->data[i] = x->data[i] / (1 + expf(-x->data[i])); }

void _mlir_ciface_c_linear(Matrix *x, Matrix *w, Vector *bias, Matrix *y) {
  FOR(i, y->rows) FOR(j, y->columns) {
    AT(y, i, j) = bias->data[j];
    FOR(k, x->columns) AT(y, i, j) += AT(x, i, k) * AT(w, j, k);
  }
}

// The linker sends the program's malloc and free here. New and freed memory holds NaNs, and is never used again.
static struct { void *start; size_t size; } blocks[4096];
static int block_count;

void *__wrap_malloc(size_t size) {
  if (block_count == sizeof blocks / sizeof *blocks) abort();
  blocks[block_count].size = size;
  return blocks[block_count++].start = memset(calloc(1, size + 1), 0xff, size);
}

void __wrap_free(void *start) {
  FOR(i, block_count) if (blocks[i].start == start) {
    memset(start, 0xff, blocks[i].size);
    blocks[i].start = NULL;
    return;
  }
  fputs("a buffer was freed twice, or never allocated\n", stderr);
  exit(1);
}

void show(float number) { printf("%.9g ", number); }
void end_line(void) { puts(""); }
void run(int64_t two);

int main(void) {
  run(2);
  FOR(i, block_count) if (blocks[i].start) {
    fputs("a buffer leaked\n", stderr);
    return 1;
  }
}
