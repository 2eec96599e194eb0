// Data for products, reductions and row-wise layers. Each answer is worked out
// in `double`, by code that shares nothing with vyre or with a peer.

#include "tools/vyre-bench/Rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

using namespace vyre;
using namespace vyre::bench;

static constexpr float epsilon = 1e-5F;

static Cost getProductCost(const Sizes &sizes, double operandBytes) {
  double m = sizes[0], n = sizes[1], k = sizes[2];
  return {operandBytes * (m + n) * k + 4 * m * n, 2 * m * n * k};
}

/// c = a b, where `a(i, p)` and `b(p, j)` give the elements. It works in small
/// tiles, since the plain loops would take minutes at the sizes of a GPU.
template <typename A, typename B>
static void multiply(const Sizes &sizes, const A &a, const B &b, float *c) {
  constexpr int64_t tile = 4, band = 32;
  int64_t m = sizes[0], n = sizes[1], k = sizes[2];
  using Strip = std::array<double, tile>;

  // Past the edge the last row or column is repeated, and then not stored.
  std::vector<Strip> columns((n + tile - 1) / tile * k);
  forEach(std::ssize(columns), [&](int64_t at) {
    for (int64_t j = 0; j < tile; ++j)
      columns[at][j] = b(at % k, std::min(at / k * tile + j, n - 1));
  });
  forEach((m + band - 1) / band, [&](int64_t position) {
    int64_t top = position * band;
    std::vector<Strip> rows(band / tile * k);
    for (int64_t i = 0; i < band; ++i)
      for (int64_t p = 0; p < k; ++p)
        rows[i / tile * k + p][i % tile] = a(std::min(top + i, m - 1), p);
    for (int64_t left = 0; left < n; left += tile)
      for (int64_t down = 0; down < band; down += tile) {
        const Strip *x = &rows[down / tile * k], *y = &columns[left / tile * k];
        std::array<Strip, tile> sums{};
        for (int64_t p = 0; p < k; ++p)
          for (int64_t i = 0; i < tile; ++i)
            for (int64_t j = 0; j < tile; ++j)
              sums[i][j] += x[p][i] * y[p][j];
        for (int64_t i = 0; i < std::min(tile, m - top - down); ++i)
          for (int64_t j = 0; j < std::min(tile, n - left); ++j)
            c[(top + down + i) * n + left + j] = static_cast<float>(sums[i][j]);
      }
  });
}

static void describeProduct(Workload &work, bool isTransposed) {
  int64_t m = work.sizes[0], n = work.sizes[1], k = work.sizes[2];
  float *a = work.add("a", Role::Input, {m, k});
  float *b =
      work.add("b", Role::Input, isTransposed ? Sizes{n, k} : Sizes{k, n});
  float *c = work.add("c", Role::Output, {m, n});
  work.cost = getProductCost(work.sizes, 4);
  work.generate = [=] {
    Random{1}.fill(a, m * k);
    Random{2}.fill(b, k * n);
    multiply(
        {m, n, k}, [=](int64_t i, int64_t p) { return a[i * k + p]; },
        [=](int64_t p, int64_t j) {
          return b[isTransposed ? j * k + p : p * n + j];
        },
        c);
  };
}

void bench::describeMatmul(Workload &work) { describeProduct(work, false); }

void bench::describeTransposedMatmul(Workload &work) {
  describeProduct(work, true);
}

void bench::describeTensorMatmul(Workload &work) {
  int64_t m = work.sizes[0], n = work.sizes[1], k = work.sizes[2];
  auto *a = work.add<uint16_t>("a", Role::Input, {m, k}, DataType::BF16);
  auto *b = work.add<uint16_t>("b", Role::Input, {k, n}, DataType::BF16);
  float *c = work.add("c", Role::Output, {m, n});
  work.cost = getProductCost(work.sizes, 2);
  work.generate = [=] {
    auto narrow = [](float x) { return std::bit_cast<uint32_t>(x) >> 16; };
    auto widen = [](uint32_t x) { return std::bit_cast<float>(x << 16); };
    forEach(m * k, [=](int64_t i) { a[i] = narrow(Random{1}.get(i)); });
    forEach(k * n, [=](int64_t i) { b[i] = narrow(Random{2}.get(i)); });
    multiply(
        {m, n, k}, [=](int64_t i, int64_t p) { return widen(a[i * k + p]); },
        [=](int64_t p, int64_t j) { return widen(b[p * n + j]); }, c);
  };
}

void bench::describeSum(Workload &work) {
  int64_t n = work.sizes[0];
  float *x = work.add("x", Role::Input, {n});
  float *sum = work.add("sum", Role::Result, {});
  work.cost = {4.0 * n, 1.0 * n};
  work.magnitude = std::sqrt(n / 3.0);
  work.generate = [=] {
    Random{1}.fill(x, n);
    *sum = sumEach(n, [=](int64_t i) { return double{x[i]}; });
  };
}

void bench::describeDot(Workload &work) {
  int64_t n = work.sizes[0];
  float *x = work.add("x", Role::Input, {n});
  float *y = work.add("y", Role::Input, {n});
  float *dot = work.add("dot", Role::Result, {});
  work.cost = {8.0 * n, 2.0 * n};
  work.magnitude = std::sqrt(n / 9.0);
  work.generate = [=] {
    Random{1}.fill(x, n);
    Random{2}.fill(y, n);
    *dot = sumEach(n, [=](int64_t i) { return double{x[i]} * y[i]; });
  };
}

void bench::describeScan(Workload &work) {
  int64_t n = work.sizes[0];
  float *x = work.add("x", Role::Input, {n});
  float *y = work.add("y", Role::Output, {n});
  work.cost = {8.0 * n, 1.0 * n};
  work.magnitude = std::sqrt(n / 3.0);
  work.generate = [=] {
    Random{1}.fill(x, n);
    std::vector<double> sums(partCount);
    forEachPart(n, [&](int64_t part, int64_t begin, int64_t end) {
      sums[part] = std::accumulate(x + begin, x + end, 0.0);
    });
    forEachPart(n, [&](int64_t part, int64_t begin, int64_t end) {
      double sum = std::accumulate(sums.begin(), sums.begin() + part, 0.0);
      for (int64_t i = begin; i < end; ++i)
        y[i] = sum += x[i];
    });
  };
}

void bench::describeHistogram(Workload &work) {
  int64_t n = work.sizes[0];
  auto *bytes = work.add<uint8_t>("bytes", Role::Input, {n}, DataType::U8);
  auto *counts =
      work.add<uint32_t>("counts", Role::Output, {256}, DataType::U32);
  work.cost = {1.0 * n, 0};
  work.generate = [=] {
    std::vector<std::array<uint32_t, 256>> parts(partCount);
    forEachPart(n, [&](int64_t part, int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        ++parts[part][bytes[i] = Random{1}.getBelow(i, 256)];
    });
    for (const auto &part : parts)
      for (size_t bin = 0; bin < part.size(); ++bin)
        counts[bin] += part[bin];
  };
}

void bench::describeMapChain(Workload &work) {
  constexpr float a = 1.7F;
  int64_t n = work.sizes[0];
  work.addScalar("a", a);
  float *x = work.add("x", Role::Input, {n});
  float *b = work.add("b", Role::Input, {n});
  float *y = work.add("y", Role::Output, {n});
  work.cost = {12.0 * n, 3.0 * n};
  work.generate = [=] {
    Random{1}.fill(x, n);
    Random{2}.fill(b, n);
    forEach(n,
            [=](int64_t i) { y[i] = std::max(double{a} * x[i] + b[i], 0.0); });
  };
}

void bench::describeSoftmax(Workload &work) {
  int64_t m = work.sizes[0], n = work.sizes[1];
  float *x = work.add("x", Role::Input, {m, n});
  float *y = work.add("y", Role::Output, {m, n});
  work.cost = {8.0 * m * n, 5.0 * m * n};
  work.generate = [=] {
    Random{1}.fill(x, m * n, -4, 4);
    forEach(m, [=](int64_t i) {
      std::vector<double> weights(x + i * n, x + (i + 1) * n);
      double total = 0;
      for (double &weight : weights)
        total += weight = std::exp(weight);
      for (int64_t j = 0; j < n; ++j)
        y[i * n + j] = weights[j] / total;
    });
  };
}

/// LayerNorm, or RMSNorm, which neither centres nor shifts.
static void describeNorm(Workload &work, bool centres) {
  int64_t m = work.sizes[0], n = work.sizes[1];
  float *x = work.add("x", Role::Input, {m, n});
  float *weight = work.add("weight", Role::Input, {n});
  float *bias = centres ? work.add("bias", Role::Input, {n}) : nullptr;
  work.addScalar("epsilon", epsilon);
  float *y = work.add("y", Role::Output, {m, n});
  work.cost = {8.0 * m * n, (centres ? 8.0 : 4.0) * m * n};
  work.generate = [=] {
    Random{1}.fill(x, m * n, -1, 2);
    Random{2}.fill(weight, n, 0.5, 1.5);
    if (centres)
      Random{3}.fill(bias, n);
    forEach(m, [=](int64_t i) {
      const float *row = x + i * n;
      double mean = centres ? std::accumulate(row, row + n, 0.0) / n : 0;
      double squares = 0;
      for (int64_t j = 0; j < n; ++j)
        squares += (row[j] - mean) * (row[j] - mean);
      double scale = 1 / std::sqrt(squares / n + epsilon);
      for (int64_t j = 0; j < n; ++j)
        y[i * n + j] =
            (row[j] - mean) * scale * weight[j] + (centres ? bias[j] : 0);
    });
  };
}

void bench::describeRmsNorm(Workload &work) { describeNorm(work, false); }

void bench::describeLayerNorm(Workload &work) { describeNorm(work, true); }

void bench::describeSwiglu(Workload &work) {
  int64_t m = work.sizes[0], n = work.sizes[1];
  float *gate = work.add("gate", Role::Input, {m, n});
  float *up = work.add("up", Role::Input, {m, n});
  float *y = work.add("y", Role::Output, {m, n});
  work.cost = {12.0 * m * n, 5.0 * m * n};
  work.generate = [=] {
    Random{1}.fill(gate, m * n, -4, 4);
    Random{2}.fill(up, m * n);
    forEach(m * n, [=](int64_t i) {
      y[i] = gate[i] / (1 + std::exp(-double{gate[i]})) * up[i];
    });
  };
}
