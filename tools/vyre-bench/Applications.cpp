// Data for the whole applications. Each answer is worked out in a wider type
// than the program's, by code that shares nothing with vyre or with a peer.

#include "tools/vyre-bench/Rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

using namespace vyre;
using namespace vyre::bench;

/// The sums, over [0, count), of what `accumulate(i, sums)` adds.
template <typename Accumulate>
static std::vector<double> sumArrays(int64_t count, int64_t width,
                                     const Accumulate &accumulate) {
  std::vector<std::vector<double>> parts(partCount);
  forEachPart(count, [&](int64_t part, int64_t begin, int64_t end) {
    parts[part].resize(width);
    for (int64_t i = begin; i < end; ++i)
      accumulate(i, parts[part].data());
  });
  std::vector<double> sums(width);
  for (const std::vector<double> &part : parts)
    for (int64_t i = 0; i < width; ++i)
      sums[i] += part[i];
  return sums;
}

void bench::describeQuery6(Workload &work) {
  int64_t n = work.sizes[0];
  auto *day = work.add<int32_t>("ship_date", Role::Input, {n}, DataType::I32);
  float *discount = work.add("discount", Role::Input, {n});
  float *quantity = work.add("quantity", Role::Input, {n});
  float *price = work.add("price", Role::Input, {n});
  float *revenue = work.add("revenue", Role::Result, {});
  // Only the price of the 2% that are selected has to be read.
  work.cost = {12.08 * n, 0};
  work.generate = [=] {
    *revenue = sumEach(n, [=](int64_t i) {
      // Seven years of orders, from 1992.
      day[i] = 8036 + Random{1}.getBelow(i, 2526);
      int percent = Random{2}.getBelow(i, 11);
      discount[i] = percent / 100.0;
      quantity[i] = 1 + Random{3}.getBelow(i, 50);
      price[i] = quantity[i] * Random{4}.get(i, 900, 2100);
      bool isSelected = day[i] >= 8766 && day[i] < 9131 && percent >= 5 &&
                        percent <= 7 && quantity[i] < 24;
      return isSelected ? double{price[i]} * discount[i] : 0;
    });
  };
}

void bench::describeBlackScholes(Workload &work) {
  constexpr double rate = 0.02F, volatility = 0.3F;
  int64_t n = work.sizes[0];
  float *spot = work.add("spot", Role::Input, {n});
  float *strike = work.add("strike", Role::Input, {n});
  float *years = work.add("years", Role::Input, {n});
  work.addScalar("rate", rate);
  work.addScalar("volatility", volatility);
  float *call = work.add("call", Role::Output, {n});
  float *put = work.add("put", Role::Output, {n});
  work.cost = {20.0 * n, 28.0 * n};
  work.generate = [=] {
    auto normal = [](double x) {
      return std::erfc(-x / std::numbers::sqrt2) / 2;
    };
    forEach(n, [=](int64_t i) {
      double s = spot[i] = Random{1}.get(i, 50, 150);
      double k = strike[i] = Random{2}.get(i, 50, 150);
      double t = years[i] = Random{3}.get(i, 0.25, 5);
      double spread = volatility * std::sqrt(t);
      double present = k * std::exp(-rate * t);
      double d1 = std::log(s / present) / spread + spread / 2;
      double price = s * normal(d1) - present * normal(d1 - spread);
      call[i] = price;
      put[i] = price - s + present;
    });
  };
}

void bench::describeCovariance(Workload &work) {
  int64_t n = work.sizes[0], d = work.sizes[1];
  float *x = work.add("x", Role::Input, {n, d});
  auto *label = work.add<uint8_t>("label", Role::Input, {n}, DataType::Bool);
  std::array means{work.add("mean0", Role::Input, {d}),
                   work.add("mean1", Role::Input, {d})};
  float *sigma = work.add("sigma", Role::Output, {d, d});
  work.cost = {(4.0 * d + 1) * n, 2.0 * n * d * d};
  work.generate = [=] {
    Random{1}.fill(means[0], d);
    Random{2}.fill(means[1], d);
    std::vector<double> sums = sumArrays(n, d * d, [=](int64_t s, double *to) {
      label[s] = Random{3}.getBelow(s, 2);
      const float *mean = means[label[s]];
      // A factor that the features share keeps the covariances away from zero.
      float factor = Random{4}.get(s);
      std::vector<double> deviation(d);
      for (int64_t i = 0; i < d; ++i) {
        x[s * d + i] =
            mean[i] + factor * Random{5}.get(i) + Random{6}.get(s * d + i) / 2;
        deviation[i] = double{x[s * d + i]} - mean[i];
      }
      for (int64_t i = 0; i < d; ++i)
        for (int64_t j = 0; j <= i; ++j)
          to[i * d + j] += deviation[i] * deviation[j];
    });
    for (int64_t i = 0; i < d; ++i)
      for (int64_t j = 0; j <= i; ++j)
        sigma[i * d + j] = sigma[j * d + i] = sums[i * d + j] / n;
  };
}

static int64_t findNearest(const float *point,
                           std::span<const double> centroids, int64_t d) {
  std::pair<double, int64_t> nearest{INFINITY, 0};
  for (int64_t c = 0; c * d < std::ssize(centroids); ++c) {
    double distance = 0;
    for (int64_t j = 0; j < d; ++j) {
      double difference = point[j] - centroids[c * d + j];
      distance += difference * difference;
    }
    nearest = std::min(nearest, {distance, c});
  }
  return nearest.second;
}

void bench::describeKmeans(Workload &work) {
  int64_t n = work.sizes[0], d = work.sizes[1], k = work.sizes[2];
  int64_t steps = work.sizes[3];
  float *points = work.add("points", Role::Input, {n, d});
  float *centroids = work.add("centroids", Role::InOut, {k, d});
  float *initial = work.addInitial();
  auto *cluster =
      work.add<int32_t>("cluster", Role::Output, {n}, DataType::I32);
  work.addIndex("steps", steps);
  // A distance takes one multiply-add a feature if it is written as a product.
  work.cost = {(4.0 * d + 4) * n * steps, 2.0 * n * d * k * steps};
  work.generate = [=] {
    // The clusters lie well apart, so that no rounding decides a point's.
    auto near = [=](int64_t c, int64_t j, float noise) {
      return Random{1}.get(c * d + j) + noise / 5;
    };
    forEach(n, [=](int64_t p) {
      int64_t c = Random{2}.getBelow(p, k);
      for (int64_t j = 0; j < d; ++j)
        points[p * d + j] = near(c, j, Random{3}.get(p * d + j));
    });
    for (int64_t i = 0; i < k * d; ++i)
      initial[i] = near(i / d, i % d, Random{4}.get(i));

    std::vector<double> current(initial, initial + k * d);
    for (int64_t step = 0; step < steps; ++step) {
      // The sums of the coordinates, and then the counts.
      std::vector<double> sums =
          sumArrays(n, k * d + k, [&](int64_t p, double *to) {
            int64_t c = cluster[p] = findNearest(points + p * d, current, d);
            for (int64_t j = 0; j < d; ++j)
              to[c * d + j] += points[p * d + j];
            ++to[k * d + c];
          });
      for (int64_t i = 0; i < k * d; ++i)
        if (double count = sums[k * d + i / d]; count > 0)
          current[i] = sums[i] / count;
    }
    std::ranges::copy(current, centroids);
  };
}

void bench::describeNbody(Workload &work) {
  constexpr float softening = 0.01F;
  int64_t n = work.sizes[0];
  float *position = work.add("position", Role::Input, {n, 3});
  float *mass = work.add("mass", Role::Input, {n});
  work.addScalar("softening", softening);
  float *acceleration = work.add("acceleration", Role::Output, {n, 3});
  work.cost = {28.0 * n, 18.0 * n * n};
  work.generate = [=] {
    Random{1}.fill(position, 3 * n);
    Random{2}.fill(mass, n, 0.5, 1.5);
    forEach(n, [=](int64_t i) {
      std::array<double, 3> sum{}, offset{};
      for (int64_t j = 0; j < n; ++j) {
        double squared = softening;
        for (int axis = 0; axis < 3; ++axis) {
          offset[axis] =
              double{position[3 * j + axis]} - position[3 * i + axis];
          squared += offset[axis] * offset[axis];
        }
        double pull = mass[j] / (squared * std::sqrt(squared));
        for (int axis = 0; axis < 3; ++axis)
          sum[axis] += pull * offset[axis];
      }
      std::ranges::copy(sum, acceleration + 3 * i);
    });
  };
}

void bench::describeStencil(Workload &work) {
  int64_t m = work.sizes[0], n = work.sizes[1];
  float *x = work.add("x", Role::Input, {m, n});
  float *y = work.add("y", Role::Output, {m, n});
  work.cost = {8.0 * m * n, 5.0 * m * n};
  work.generate = [=] {
    Random{1}.fill(x, m * n);
    forEach(m, [=](int64_t i) {
      for (int64_t j = 0, at = i * n; j < n; ++j, ++at)
        y[at] = i == 0 || i == m - 1 || j == 0 || j == n - 1
                    ? NAN
                    : (double{x[at]} + x[at - n] + x[at + n] + x[at - 1] +
                       x[at + 1]) /
                          5;
    });
  };
}

static constexpr int64_t rowEntries = 5;

/// Row `i` of diffusion on a grid that wraps round, with random conductances
/// and a small leak, which makes the matrix positive definite.
static std::array<std::pair<int32_t, double>, rowEntries>
getDiffusionRow(int64_t i, int64_t n) {
  auto width = static_cast<int64_t>(std::sqrt(n));
  std::array<std::pair<int32_t, double>, rowEntries> row{{{i, 0.05}}};
  size_t next = 1;
  for (int64_t step : {int64_t{1}, width}) {
    int64_t before = (i + n - step) % n, after = (i + step) % n;
    for (auto [other, edge] : {std::pair{before, before}, {after, i}}) {
      double conductance = Random{step == 1 ? 1U : 2U}.get(edge, 0.5, 1.5);
      row[next++] = {other, -conductance};
      row[0].second += conductance;
    }
  }
  std::ranges::sort(row);
  return row;
}

void bench::describeConjugateGradient(Workload &work) {
  int64_t n = work.sizes[0], iterations = work.sizes[1];
  int64_t entries = rowEntries * n;
  auto *starts =
      work.add<int32_t>("starts", Role::Input, {n + 1}, DataType::I32);
  auto *columns =
      work.add<int32_t>("columns", Role::Input, {entries}, DataType::I32);
  auto *values =
      work.add<double>("values", Role::Input, {entries}, DataType::F64);
  auto *b = work.add<double>("b", Role::Input, {n}, DataType::F64);
  auto *solution = work.add<double>("x", Role::Output, {n}, DataType::F64);
  work.addIndex("iterations", iterations);
  auto *residual =
      work.add<double>("residual", Role::Result, {}, DataType::F64);
  // An iteration reads the matrix, and reads and writes each of four vectors.
  work.cost = {(12.0 * entries + (4 + 64.0) * n) * iterations, 0};
  work.generate = [=] {
    using Wide = long double;
    std::vector<Wide> x(n), r(n), p(n), ap(n);
    starts[n] = entries;
    Wide rr = sumEach(n, [&](int64_t i) {
      int64_t e = starts[i] = rowEntries * i;
      for (auto [column, value] : getDiffusionRow(i, n)) {
        columns[e] = column;
        values[e++] = value;
      }
      r[i] = p[i] = b[i] = Random{3}.get(i);
      return r[i] * r[i];
    });
    for (int64_t iteration = 0; iteration < iterations; ++iteration) {
      Wide alpha = rr / sumEach(n, [&](int64_t i) {
                     Wide sum = 0;
                     for (int64_t e = starts[i]; e < starts[i + 1]; ++e)
                       sum += values[e] * p[columns[e]];
                     ap[i] = sum;
                     return p[i] * sum;
                   });
      Wide next = sumEach(n, [&](int64_t i) {
        x[i] += alpha * p[i];
        r[i] -= alpha * ap[i];
        return r[i] * r[i];
      });
      forEach(n,
              [&, beta = next / rr](int64_t i) { p[i] = r[i] + beta * p[i]; });
      rr = next;
    }
    std::ranges::copy(x, solution);
    *residual = rr;
  };
}
