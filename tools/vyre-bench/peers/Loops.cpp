// The naive examples in C++, with the pragmas that a careful user would add.
// Each function takes the program's parameters, then where to put its results,
// and then the row's sizes. libraries.py builds this file.

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

using In = const float *__restrict;
using Out = float *__restrict;
using Size = int64_t;

// -ffast-math rules out infinities.
static constexpr float largest = std::numeric_limits<float>::max();

static float normalCdf(float x) {
  return 0.5F * (1 + std::erf(x * 0.70710678F));
}

extern "C" {

void sum(In x, Out result, Size n) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (Size i = 0; i < n; ++i)
    total += x[i];
  *result = total;
}

void dot(In x, In y, Out result, Size n) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (Size i = 0; i < n; ++i)
    total += x[i] * y[i];
  *result = total;
}

/// Two passes over a part for each thread. OpenMP's own `scan` directive is
/// slower than one thread's plain loop.
void scan(In x, Out y, Size n) {
  std::vector<float> sums(omp_get_max_threads());
#pragma omp parallel
  {
    Size thread = omp_get_thread_num(), threads = omp_get_num_threads();
    Size begin = n * thread / threads, end = n * (thread + 1) / threads;
    float part = 0;
    if (thread + 1 < threads)
      for (Size i = begin; i < end; ++i)
        part += x[i];
    sums[thread] = part;
#pragma omp barrier
    float total = 0;
    for (Size before = 0; before < thread; ++before)
      total += sums[before];
    for (Size i = begin; i < end; ++i)
      y[i] = total += x[i];
  }
}

void histogram(const uint8_t *bytes, uint32_t *counts, Size n) {
  std::fill_n(counts, 256, 0);
#pragma omp parallel for reduction(+ : counts[ : 256])
  for (Size i = 0; i < n; ++i)
    ++counts[bytes[i]];
}

void mapChain(float a, In x, In b, Out y, Size n) {
#pragma omp parallel for simd
  for (Size i = 0; i < n; ++i)
    y[i] = std::max(a * x[i] + b[i], 0.0F);
}

void softmax(In x, Out y, Size m, Size n) {
#pragma omp parallel for
  for (Size i = 0; i < m; ++i) {
    In from = x + i * n;
    Out to = y + i * n;
    float top = -largest, total = 0;
#pragma omp simd reduction(max : top)
    for (Size j = 0; j < n; ++j)
      top = std::max(top, from[j]);
#pragma omp simd reduction(+ : total)
    for (Size j = 0; j < n; ++j)
      total += to[j] = std::exp(from[j] - top);
    for (Size j = 0; j < n; ++j)
      to[j] /= total;
  }
}

void rmsNorm(In x, In weight, float epsilon, Out y, Size m, Size n) {
#pragma omp parallel for
  for (Size i = 0; i < m; ++i) {
    In from = x + i * n;
    float squares = 0;
    for (Size j = 0; j < n; ++j)
      squares += from[j] * from[j];
    float scale = 1 / std::sqrt(squares / n + epsilon);
#pragma omp simd
    for (Size j = 0; j < n; ++j)
      y[i * n + j] = from[j] * scale * weight[j];
  }
}

void layerNorm(In x, In weight, In bias, float epsilon, Out y, Size m, Size n) {
#pragma omp parallel for
  for (Size i = 0; i < m; ++i) {
    In from = x + i * n;
    float total = 0, squares = 0;
    for (Size j = 0; j < n; ++j)
      total += from[j];
    float mean = total / n;
    for (Size j = 0; j < n; ++j)
      squares += (from[j] - mean) * (from[j] - mean);
    float scale = 1 / std::sqrt(squares / n + epsilon);
#pragma omp simd
    for (Size j = 0; j < n; ++j)
      y[i * n + j] = (from[j] - mean) * scale * weight[j] + bias[j];
  }
}

void swiglu(In gate, In up, Out y, Size m, Size n) {
#pragma omp parallel for simd
  for (Size i = 0; i < m * n; ++i)
    y[i] = gate[i] / (1 + std::exp(-gate[i])) * up[i];
}

void tpchQ6(const int32_t *day, In discount, In quantity, In price, Out result,
            Size n) {
  float revenue = 0;
#pragma omp parallel for simd reduction(+ : revenue)
  for (Size i = 0; i < n; ++i) {
    // With an `if`, clang does not vectorise this.
    bool wanted = (day[i] >= 8766) & (day[i] < 9131) & (discount[i] >= 0.05F) &
                  (discount[i] <= 0.07F) & (quantity[i] < 24);
    revenue += (wanted ? price[i] : 0) * discount[i];
  }
  *result = revenue;
}

void blackScholes(In spot, In strike, In years, float rate, float volatility,
                  Out call, Out put, Size n) {
  // clang has no vector form of `erf`.
#pragma omp parallel for
  for (Size i = 0; i < n; ++i) {
    float spread = volatility * std::sqrt(years[i]);
    float drift = rate + 0.5F * volatility * volatility;
    float d1 = (std::log(spot[i] / strike[i]) + drift * years[i]) / spread;
    float n1 = normalCdf(d1), n2 = normalCdf(d1 - spread);
    float present = strike[i] * std::exp(-rate * years[i]);
    call[i] = spot[i] * n1 - present * n2;
    put[i] = present * (1 - n2) - spot[i] * (1 - n1);
  }
}

void covariance(In x, const bool *label, In mean0, In mean1, float *sigma,
                Size n, Size d) {
  std::fill_n(sigma, d * d, 0);
#pragma omp parallel reduction(+ : sigma[ : d * d])
  {
    std::vector<float> deviation(d);
#pragma omp for
    for (Size s = 0; s < n; ++s) {
      In mean = label[s] ? mean1 : mean0;
      for (Size i = 0; i < d; ++i)
        deviation[i] = x[s * d + i] - mean[i];
      for (Size i = 0; i < d; ++i) {
        float factor = deviation[i];
#pragma omp simd
        for (Size j = 0; j < d; ++j)
          sigma[i * d + j] += factor * deviation[j];
      }
    }
  }
  for (Size i = 0; i < d * d; ++i)
    sigma[i] /= n;
}

void kmeans(In points, float *centroids, int32_t *cluster, Size steps, Size n,
            Size d, Size k, Size) {
  for (Size step = 0; step < steps; ++step) {
    std::vector<float> sumVector(k * d);
    std::vector<int32_t> countVector(k);
    float *sums = sumVector.data();
    int32_t *counts = countVector.data();
#pragma omp parallel for reduction(+ : sums[ : k * d], counts[ : k])
    for (Size p = 0; p < n; ++p) {
      float least = largest;
      Size best = 0;
      for (Size c = 0; c < k; ++c) {
        float distance = 0;
#pragma omp simd reduction(+ : distance)
        for (Size j = 0; j < d; ++j) {
          float difference = points[p * d + j] - centroids[c * d + j];
          distance += difference * difference;
        }
        best = distance < least ? c : best;
        least = std::min(least, distance);
      }
      cluster[p] = static_cast<int32_t>(best);
      ++counts[best];
#pragma omp simd
      for (Size j = 0; j < d; ++j)
        sums[best * d + j] += points[p * d + j];
    }
    for (Size i = 0; i < k * d; ++i)
      if (counts[i / d] > 0)
        centroids[i] = sums[i] / counts[i / d];
  }
}

void nbody(In position, In mass, float softening, Out acceleration, Size n) {
#pragma omp parallel for
  for (Size i = 0; i < n; ++i) {
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (Size j = 0; j < n; ++j) {
      float dx = position[3 * j] - position[3 * i];
      float dy = position[3 * j + 1] - position[3 * i + 1];
      float dz = position[3 * j + 2] - position[3 * i + 2];
      float squared = softening + dx * dx + dy * dy + dz * dz;
      float pull = mass[j] / (squared * std::sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
  }
}

void stencil(In x, Out y, Size m, Size n) {
#pragma omp parallel for
  for (Size i = 1; i < m - 1; ++i)
#pragma omp simd
    for (Size at = i * n + 1; at < (i + 1) * n - 1; ++at)
      y[at] = (x[at] + x[at - n] + x[at + n] + x[at - 1] + x[at + 1]) * 0.2F;
}

void conjugateGradient(const int32_t *starts, const int32_t *columns,
                       const double *values, const double *b, double *x,
                       Size iterations, double *residual, Size n, Size) {
  // Kept from run to run, as vyre's temporaries are.
  static std::vector<double> storage;
  storage.resize(3 * n);
  double *r = storage.data(), *p = r + n, *ap = p + n;
  double rr = 0;
#pragma omp parallel for simd reduction(+ : rr)
  for (Size i = 0; i < n; ++i) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    rr += b[i] * b[i];
  }
  for (Size iteration = 0; iteration < iterations; ++iteration) {
    double curvature = 0, next = 0;
#pragma omp parallel for reduction(+ : curvature)
    for (Size i = 0; i < n; ++i) {
      double row = 0;
      for (Size e = starts[i]; e < starts[i + 1]; ++e)
        row += values[e] * p[columns[e]];
      ap[i] = row;
      curvature += p[i] * row;
    }
    double alpha = curvature == 0 ? 0 : rr / curvature;
#pragma omp parallel for simd reduction(+ : next)
    for (Size i = 0; i < n; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
      next += r[i] * r[i];
    }
    double beta = rr == 0 ? 0 : next / rr;
#pragma omp parallel for simd
    for (Size i = 0; i < n; ++i)
      p[i] = r[i] + beta * p[i];
    rr = next;
  }
  *residual = rr;
}

// These two measure the machine's limits.

void negate(float *x, Size n) {
#pragma omp parallel for simd
  for (Size i = 0; i < n; ++i)
    x[i] = -x[i];
}

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
constexpr int chainCount = 12;

/// Without the attribute, clang halves the vectors for some of Intel's cores.
[[clang::min_vector_width(32 * lanes), gnu::noinline]] static float
runChains(const float *x, Size trips) {
#pragma clang fp reassociate(off)
  using Vector = float __attribute__((ext_vector_type(lanes)));
  Vector chains[chainCount], factor = x[0] / 2, term = x[1] + 1;
  for (int chain = 0; chain < chainCount; ++chain)
    for (int lane = 0; lane < lanes; ++lane)
      chains[chain][lane] = x[chain * lanes + lane];
  for (Size trip = 0; trip < trips; ++trip)
#pragma unroll
    for (Vector &chain : chains)
      chain = __builtin_elementwise_fma(chain, factor, term);
  float total = 0;
  for (const Vector &chain : chains)
    for (int lane = 0; lane < lanes; ++lane)
      total += chain[lane];
  return total;
}

/// Independent chains of multiply-adds in the widest registers, from numbers in
/// [0, 1).
void multiplyAdd(float *x, double *operations, Size trips) {
  float total = 0;
#pragma omp parallel reduction(+ : total)
  total += runChains(x, trips);
  x[2] = total;
  *operations = 2.0 * lanes * chainCount * trips * omp_get_max_threads();
}
}
