// The true values are computed in `double`, whose own error is some 2^-28 of
// the least that a bound allows.

#include "conform/cases/Bounds.h"

#include "conform/cases/Values.h"

#include "llvm/ADT/StringSwitch.h"

#include <cfloat>
#include <cmath>

using namespace vyre;
using namespace vyre::conform;

using Excess = std::optional<std::string>;

static Excess checkAbsolute(double result, double truth, double allowed) {
  if (std::abs(result - truth) <= allowed)
    return std::nullopt;
  return llvm::formatv("which is {0:e2} from {1:e9}, where {2:e2} is allowed",
                       std::abs(result - truth), truth, allowed);
}

static Excess checkUlps(double result, double truth, double ulps) {
  return checkAbsolute(
      result, truth, std::ldexp(ulps, std::ilogb(truth) - (FLT_MANT_DIG - 1)));
}

static bool isPositiveNormal(double x) { return x >= FLT_MIN && x <= FLT_MAX; }

static Excess checkExp2(double x, double result) {
  return std::abs(x) <= 125
             ? checkUlps(result, std::exp2(x), 3 + 2 * std::abs(x))
             : std::nullopt;
}

static Excess checkLog2(double x, double result) {
  if (x >= 0.5 && x <= 2)
    return checkAbsolute(result, std::log2(x), 0x1p-21);
  return isPositiveNormal(x) ? checkUlps(result, std::log2(x), 3)
                             : std::nullopt;
}

static Excess checkRsqrt(double x, double result) {
  return isPositiveNormal(x) ? checkUlps(result, 1 / std::sqrt(x), 2)
                             : std::nullopt;
}

static Excess checkReciprocal(double x, double result) {
  return std::abs(x) >= 0x1p-125 && std::abs(x) <= 0x1p125
             ? checkUlps(result, 1 / x, 2.5)
             : std::nullopt;
}

ErrorBound conform::findErrorBound(llvm::StringRef op) {
  return llvm::StringSwitch<ErrorBound>(op)
      .Case("approx_exp2", checkExp2)
      .Case("approx_log2", checkLog2)
      .Case("approx_rsqrt", checkRsqrt)
      .Case("approx_reciprocal", checkReciprocal)
      .Default(nullptr);
}

/// An element of a matrix, or 0 outside it.
static double load(const Buffer &matrix, int64_t row, int64_t column) {
  std::span<const int64_t> shape = matrix.getShape();
  if (row >= shape[0] || column >= shape[1])
    return 0;
  return toDouble(matrix.getType(), matrix.getBits(row * shape[1] + column));
}

void conform::judgeTensorMatmul(Outputs outputs, Evidence &evidence) {
  const Buffer &c = outputs[2];
  int64_t rows = c.getShape()[0], columns = c.getShape()[1];
  int64_t depth = outputs[0].getShape()[1];
  // Each element is converted once, and each sum runs along memory.
  std::vector<double> a(rows * depth), b(columns * depth);
  for (int64_t k : llvm::seq(depth)) {
    for (int64_t i : llvm::seq(rows))
      a[i * depth + k] = load(outputs[0], i, k);
    for (int64_t j : llvm::seq(columns))
      b[j * depth + k] = load(outputs[1], k, j);
  }
  for (int64_t i : llvm::seq(rows))
    for (int64_t j : llvm::seq(columns)) {
      double sum = 0;
      double magnitudes = 0;
      for (int64_t k : llvm::seq(depth)) {
        double product = a[i * depth + k] * b[j * depth + k];
        sum += product;
        magnitudes += std::abs(product);
      }
      ++evidence.checked;
      if (Excess excess = checkAbsolute(load(c, i, j), sum,
                                        static_cast<double>(depth + 16) *
                                            0x1p-22 * magnitudes))
        evidence.addWrong([&] {
          return llvm::formatv("c[{0}, {1}] is {2:e9}, {3}", i, j,
                               load(c, i, j), *excess)
              .str();
        });
    }
}
