#include "tools/vyre-bench/Rows.h"

#include "ir/core/Try.h"

#include <algorithm>
#include <cmath>

using namespace vyre;
using namespace vyre::bench;

static const Example examples[] = {
    {"matmul", describeMatmul, 5e-5, {67, 133, 37}},
    {"matmul_transposed", describeTransposedMatmul, 5e-5, {67, 133, 37}},
    {"tensor_matmul", describeTensorMatmul, 5e-4, {131, 133, 77}, Unit::Tensor},
    {"sum", describeSum, 1e-3, {20011}},
    {"dot", describeDot, 1e-3, {20011}},
    {"scan", describeScan, 1e-3, {20011}},
    {"histogram", describeHistogram, 0, {20011}},
    {"map_chain", describeMapChain, 1e-6, {20011}},
    {"softmax", describeSoftmax, 2e-5, {19, 523}},
    {"rms_norm", describeRmsNorm, 2e-5, {19, 523}},
    {"layer_norm", describeLayerNorm, 2e-5, {19, 523}},
    {"swiglu", describeSwiglu, 1e-5, {19, 523}},
    {"tpch_q6", describeQuery6, 1e-3, {20011}},
    {"black_scholes", describeBlackScholes, 2e-5, {2003}},
    {"covariance", describeCovariance, 3e-3, {2053, 7}},
    {"kmeans", describeKmeans, 1e-3, {1031, 5, 3, 2}},
    {"nbody", describeNbody, 2e-4, {261}},
    {"stencil", describeStencil, 1e-6, {37, 263}},
    {"conjugate_gradient", describeConjugateGradient, 1e-9, {1031, 3}},
};

static const Example &getExample(std::string_view name) {
  return *std::ranges::find(examples, name, &Example::name);
}

const Example &bench::getDispatchExample() { return getExample("map_chain"); }

std::string_view Example::getSource() const {
  using Source = std::pair<std::string_view, std::string_view>;
  static const Source sources[] = {
#include "tools/BenchExamples.inc"
  };
  return std::ranges::find(sources, name, &Source::first)->second;
}

Result<Workload> Example::createWorkload(const Sizes &sizes) const {
  Workload work;
  work.sizes = sizes;
  describe(work);
  VYRE_TRY(work.getStatus());
  return work;
}

Sizes Row::getSizes(double scale) const {
  Sizes scaled = sizes;
  for (int64_t &size : std::span(scaled).first(growing)) {
    // Scaling keeps a size odd, or a multiple of 64, if it was.
    int64_t step = size % 64 == 0 ? 64 : 2, rest = size % 2;
    double wanted = static_cast<double>(size - rest) * std::pow(scale, power);
    if (wanted < 512)
      step = 2;
    size = std::max<int64_t>(
               least, std::llround(wanted / static_cast<double>(step)) * step) +
           rest;
  }
  return scaled;
}

std::vector<Row> bench::getRows(DeviceClass deviceClass) {
  // Each pair of values below is for the CPU and then for a GPU. The arrays of
  // the rows that memory limits are several times the size of the last cache.
  bool isGpu = deviceClass == DeviceClass::Gpu;
  auto pick = [&]<typename T>(const T &cpu, const T &gpu) {
    return isGpu ? gpu : cpu;
  };
  auto power2 = [&](int cpu, int gpu) { return int64_t{1} << pick(cpu, gpu); };
  using Names = std::vector<std::string>;

  std::vector<Row> rows;
  Names peers;
  double target = 0;
  auto add = [&](std::string name, std::string_view example, Sizes sizes,
                 unsigned growing = 1, double power = 1) {
    bool hasHalide = example.starts_with("matmul") || example == "softmax" ||
                     example == "stencil";
    rows.push_back({std::move(name), &getExample(example), std::move(sizes),
                    growing, power, target, peers,
                    hasHalide && !isGpu ? Names{"Halide"} : Names{}});
  };

  // The sizes of a product are m, n and k. NumPy brings an OpenBLAS of its own,
  // which is often newer than the system's.
  peers = pick(Names{"OpenBLAS", "NumPy"}, Names{"cuBLAS"});
  int64_t side = power2(10, 12);
  target = pick(0.9, 0.85);
  add("matmul square", "matmul", {side, side, side}, 3, 1.0 / 3);
  target = pick(0.8, 0.7);
  add("matmul odd", "matmul", {side - 23, side + 7, side - 3}, 3, 1.0 / 3);
  add("matmul skinny", "matmul", {64 * side, 64, 256});
  add("matmul transposed", "matmul_transposed", {side, side, side}, 3, 1.0 / 3);
  target = 0.6;
  if (isGpu)
    add("matmul bf16", "tensor_matmul", {side, side, side}, 3, 1.0 / 3);

  peers = pick(Names{"C++", "NumPy"}, Names{"CUB"});
  target = pick(0.85, 0.9);
  add("sum", "sum", {power2(25, 28)});
  add("dot", "dot", {power2(24, 27)});
  add("scan", "scan", {power2(24, 27)});
  add("histogram", "histogram", {power2(26, 30)});

  peers = pick(Names{"C++", "torch.compile"}, Names{"torch.compile"});
  target = pick(1.0, 0.95);
  int64_t elements = power2(24, 26);
  add("map chain", "map_chain", {elements});
  for (auto [name, example] : {std::pair{"softmax ", "softmax"},
                               {"RMSNorm ", "rms_norm"},
                               {"LayerNorm ", "layer_norm"},
                               {"SwiGLU ", "swiglu"}})
    for (int64_t width : {64, 1000, 4096})
      add(name + std::to_string(width), example,
          {elements / width / 64 * 64, width});

  target = 1;
  add("TPC-H Q6", "tpch_q6", {power2(23, 26)});
  add("Black-Scholes", "black_scholes", {power2(22, 25)});
  // Samples and features.
  add("covariance", "covariance", {power2(17, 20), 64});
  // Points, features, centroids and steps.
  add("k-means", "kmeans", {power2(17, 21), 16, 32, 4});
  add("n-body", "nbody", {power2(13, 15)}, 1, 0.5);
  add("stencil", "stencil", {power2(12, 13), power2(12, 13)}, 2, 0.5);
  // Unknowns and iterations.
  add("conjugate gradient", "conjugate_gradient", {power2(19, 22), 20});
  // On a small grid the residual would shrink to nothing but rounding errors.
  rows.back().least = 1024;
  return rows;
}
