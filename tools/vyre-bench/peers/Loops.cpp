// This file alone is built with the peer's flags. It uses no inline function
// that the rest of the program could be linked to.

#include "tools/vyre-bench/Peers.h"

void vyre::bench::runReluLoop(float a, const float *x, const float *b, float *y,
                              int64_t count, int threads) {
#pragma omp parallel for simd num_threads(threads)
  for (int64_t i = 0; i < count; ++i) {
    float sum = a * x[i] + b[i];
    y[i] = sum > 0 ? sum : 0;
  }
}

float vyre::bench::runSumLoop(const float *x, int64_t count, int threads) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total) num_threads(threads)
  for (int64_t i = 0; i < count; ++i)
    total += x[i];
  return total;
}
