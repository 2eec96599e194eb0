// Solves A x = b for a sparse, symmetric, positive definite A. The whole solver
// is one program: it stops on its residual, and returns its iteration count.

#include "Example.h"

#include <cmath>
#include <numeric>

using namespace vyre::dsl;
using namespace example;

static Index solve() {
  // A, in compressed rows.
  auto starts = input<Idx>("starts", {"?"});
  auto columns = input<Idx>("columns", {"entries"});
  auto values = input<double>("values", {"entries"});
  auto b = input<double>("b", {"n"});
  auto x = inout<double>("x", {"n"});
  Expr tolerance = input<double>("tolerance");
  Index n = b.size();

  auto r = alloc<double>(n);
  auto p = alloc<double>(n);
  auto ap = alloc<double>(n);
  for (Index i : parallel(n)) {
    x(i) = 0;
    r(i) = b(i);
    p(i) = b(i);
  }
  Var squared = dot(r, r);
  Var<Idx> iterations = 0;
  whileLoop([&] { return sqrt(squared) > tolerance; },
            [&] {
              check(iterations < 2 * n, 1, "the solver does not converge");
              for (Index i : parallel(n)) {
                Var<double> sum = 0;
                for (Index k : range(starts(i), starts(i + 1)))
                  sum += values(k) * p(columns(k));
                ap(i) = sum;
              }
              Expr alpha = squared / dot(p, ap);
              for (Index i : parallel(n)) {
                x(i) += alpha * p(i);
                r(i) -= alpha * ap(i);
              }
              Expr next = dot(r, r);
              Expr beta = next / squared;
              for (Index i : parallel(n))
                p(i) = r(i) + beta * p(i);
              squared = next;
              iterations += 1;
            });
  return iterations;
}

using Vector = std::vector<double>;

struct Matrix {
  std::vector<int64_t> starts{0};
  std::vector<int64_t> columns;
  Vector values;
};

/// The Laplacian of a square grid.
static Matrix makeLaplacian(int64_t side) {
  Matrix a;
  for (int64_t i = 0; i < side * side; ++i) {
    for (int64_t j : {i - side, i - 1, i, i + 1, i + side})
      if (j >= 0 && j < side * side &&
          (j / side == i / side || j % side == i % side)) {
        a.columns.push_back(j);
        a.values.push_back(i == j ? 4 : -1);
      }
    a.starts.push_back(std::ssize(a.values));
  }
  return a;
}

static int64_t solveInCpp(const Matrix &a, Vector r, Vector &x,
                          double tolerance) {
  auto dot = [](const Vector &u, const Vector &v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  Vector p = r;
  int64_t iterations = 0;
  for (; std::sqrt(dot(r, r)) > tolerance; ++iterations) {
    Vector ap(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      for (int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
        ap[i] += a.values[k] * p[a.columns[k]];
    double squared = dot(r, r);
    double alpha = squared / dot(p, ap);
    for (size_t i = 0; i < x.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
    }
    double beta = dot(r, r) / squared;
    for (size_t i = 0; i < x.size(); ++i)
      p[i] = r[i] + beta * p[i];
  }
  return iterations;
}

int main(int argc, char **argv) {
  auto backend = openBackend(argc, argv);
  auto executable = must(backend->compile(must(build("solve", solve))));

  constexpr int64_t side = 20;
  constexpr double tolerance = 1e-9;
  Matrix a = makeLaplacian(side);
  Vector b(side * side), x(b.size()), expected(b.size());
  for (uint32_t i = 0; i < b.size(); ++i)
    b[i] = scramble(i, 1000) / 1000.0;

  vyre::Buffer count = must(
      executable->run({a.starts, a.columns, a.values, b, x, tolerance}))[0];
  int64_t iterations = must(count.get<int64_t>());
  std::printf("iterations: %d\n", static_cast<int>(iterations));

  // `dot` adds in a tree, and C++ from the left, so the last bits differ.
  bool right = iterations == solveInCpp(a, b, expected, tolerance);
  for (size_t i = 0; i < x.size(); ++i)
    right = right && std::abs(x[i] - expected[i]) < 1e-11;
  conclude(right, {x, count});
}
