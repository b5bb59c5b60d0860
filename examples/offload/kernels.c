// The kernels that library.mlir declares, on CBLAS.
//
// With llvm.emit_c_interface, @f calls _mlir_ciface_f, and passes each memref as a pointer to its descriptor.
// The library's memrefs have no layout, so each is row-major and starts at `data`.

#include <cblas.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MEMREF(rank) struct { float *allocated, *data; int64_t offset, sizes[rank], strides[rank]; }
typedef MEMREF(1) Vector;
typedef MEMREF(2) Matrix;
typedef MEMREF(3) Mask;
typedef MEMREF(4) Heads;

// e^x for x <= 0, as 2^n e^r with a small r. A loop that called expf would not be vectorized.
static inline float exp_of_negative(float x) {
  float clamped = x < -87 ? -87 : x;
  float n = rintf(clamped * 1.44269504f);
  float r = clamped - n * 0.693359375f + n * 2.12194440e-4f;  // ln 2 in two parts, so that n times it is exact
  float series = 1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
  union { int32_t bits; float value; } power = {((int32_t)(n == n ? n : 0) + 127) << 23};
  return x < -87 ? 0 : series * power.value;
}

// 1 - erf(x) for x >= 0, within 2e-7: formula 7.1.26 of Abramowitz and Stegun.
static inline float erfc_of_positive(float x) {
  float t = 1 / (1 + 0.3275911f * x);
  float series = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  return series * exp_of_negative(-x * x);
}

void _mlir_ciface_offload_gelu(const Vector *x, const Vector *y) {
  const float *in = x->data;
  float *out = y->data;
#pragma omp simd
  for (int64_t i = 0; i < x->sizes[0]; i++) {
    float tail = erfc_of_positive(fabsf(in[i]) * 0.70710678f) / 2;
    out[i] = in[i] * (in[i] < 0 ? tail : 1 - tail);
  }
}

void _mlir_ciface_offload_layer_norm(const Matrix *x, const Vector *gamma, const Vector *beta, float eps,
                                     const Matrix *y) {
  int64_t width = x->sizes[1];
  for (int64_t r = 0; r < x->sizes[0]; r++) {
    const float *in = x->data + r * width;
    float *out = y->data + r * width, sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t c = 0; c < width; c++) sum += in[c];
    float mean = sum / width;
#pragma omp simd reduction(+ : squares)
    for (int64_t c = 0; c < width; c++) squares += (in[c] - mean) * (in[c] - mean);
    float factor = 1 / sqrtf(squares / width + eps);
#pragma omp simd
    for (int64_t c = 0; c < width; c++) out[c] = (in[c] - mean) * factor * gamma->data[c] + beta->data[c];
  }
}

// y += x w, or x times the transpose of w.
static void add_product(const Matrix *x, const Matrix *w, enum CBLAS_TRANSPOSE order, const Matrix *y) {
  int m = y->sizes[0], n = y->sizes[1], k = x->sizes[1];
  if (m && n && k)  // BLAS refuses rows of no length
    cblas_sgemm(CblasRowMajor, CblasNoTrans, order, m, n, k, 1, x->data, k, w->data, w->sizes[1], 1, y->data, n);
}

static void fill_rows(const Vector *row, const Matrix *y) {
  for (int64_t m = 0; m < y->sizes[0]; m++) memcpy(y->data + m * y->sizes[1], row->data, y->sizes[1] * sizeof(float));
}

void _mlir_ciface_offload_matmul(const Matrix *x, const Matrix *w, const Matrix *y) {
  add_product(x, w, CblasNoTrans, y);
}

void _mlir_ciface_offload_matmul_nk(const Matrix *x, const Matrix *w, const Matrix *y) {
  add_product(x, w, CblasTrans, y);
}

void _mlir_ciface_offload_linear(const Matrix *x, const Matrix *w, const Vector *bias, const Matrix *y) {
  fill_rows(bias, y);
  add_product(x, w, CblasNoTrans, y);
}

void _mlir_ciface_offload_linear_nk(const Matrix *x, const Matrix *w, const Vector *bias, const Matrix *y) {
  fill_rows(bias, y);
  add_product(x, w, CblasTrans, y);
}

// The softmax of one query's scores plus its mask, in place. If all its keys are masked, that is zeros.
static void softmax(float *scores, const float *mask, int count) {
  float peak = -INFINITY, total = 0;
#pragma omp simd reduction(max : peak)
  for (int j = 0; j < count; j++) {
    scores[j] += mask[j];
    peak = scores[j] > peak ? scores[j] : peak;
  }
  float shift = peak == -INFINITY ? 0 : peak;
#pragma omp simd reduction(+ : total)
  for (int j = 0; j < count; j++) total += scores[j] = exp_of_negative(scores[j] - shift);
  float factor = total == 0 ? 0 : 1 / total;
#pragma omp simd
  for (int j = 0; j < count; j++) scores[j] *= factor;
}

// `head` and `token` are those axes of q, k and v. BLAS takes the distance between rows, so no head is copied out.
static void attend(const Heads *q, const Heads *k, const Heads *v, const Mask *mask, float scale, const Heads *y,
                   int head, int token) {
  int queries = q->sizes[token], keys = k->sizes[token], depth = q->sizes[3], width = v->sizes[3];
  float *scores = malloc(sizeof(float) * queries * keys);
  if (!scores) abort();
  for (int64_t b = 0; b < q->sizes[0]; b++)
    for (int64_t h = 0; h < q->sizes[head]; h++) {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, queries, keys, depth, scale,
                  q->data + b * q->strides[0] + h * q->strides[head], q->strides[token],
                  k->data + b * k->strides[0] + h * k->strides[head], k->strides[token], 0, scores, keys);
      for (int64_t i = 0; i < queries; i++) softmax(scores + i * keys, mask->data + (b * queries + i) * keys, keys);
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, queries, width, keys, 1, scores, keys,
                  v->data + b * v->strides[0] + h * v->strides[head], v->strides[token], 0,
                  y->data + b * y->strides[0] + h * y->strides[2], y->strides[1]);
    }
  free(scores);
}

void _mlir_ciface_offload_attention(const Heads *q, const Heads *k, const Heads *v, const Mask *mask, float scale,
                                    const Heads *y) {
  attend(q, k, v, mask, scale, y, 2, 1);
}

void _mlir_ciface_offload_attention_by_head(const Heads *q, const Heads *k, const Heads *v, const Mask *mask,
                                            float scale, const Heads *y) {
  attend(q, k, v, mask, scale, y, 1, 2);
}
