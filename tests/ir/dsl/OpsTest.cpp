// Every op, through the typed builder.

#include "tests/ir/dsl/Run.h"

#include <vyre/vyre.h>

#include <cfenv>
#include <set>

using namespace vyre;
using namespace vyre::dsl;
using namespace vyre::test;

template <typename... X>
static void use(const X &...) {}

static void emitScalarOps(Expr<float> x, Expr<int32_t> n, Expr<uint64_t> key) {
  use(x + x, x - x, x * x, x / x, x % x, -x, abs(x), min(x, x), max(x, x));
  use(mulHigh(n, n), addSat(n, n), subSat(n, n), n & n, n | n, n ^ n, ~n);
  use(n << n, n >> n, rotl(n, n), rotr(n, n), popcount(n), clz(n), ctz(n));
  use(bitReverse(n), x == x, x != x, x < x, x <= x, (x > x), x >= x);
  use(select(isNan(x), x, 0), cast<F16>(n), bitcast<float>(n), sqrt(x));
  use(fma(x, 2, 1), copysign(1, x), floor(x), ceil(x), trunc(x), round(x));
  use(roundEven(x), minnum(x, x), maxnum(x, x), canonicalize(x), isInf(x));
  use(isFinite(x), isNormal(x), isSubnormal(x), signBit(x), exp(x), exp2(x));
  use(log(x), log2(x), sin(x), cos(x), tan(x), atan2(x, x), tanh(x), erf(x));
  use(pow(x, x), rsqrt(x), sigmoid(x), ipow(n, n), philox(key, 0, 1, 2));
  use(randomUniform<BF16>(key, 0, 1), approxExp2(x), approxLog2(x));
  use(approxRsqrt(x), approxReciprocal(x));
}

static void emitBufferOps(Index n, Array<const F16, 2> half) {
  auto v = alloc<float>(n);
  auto m = v.broadcast({1}, n, n).transpose({1, 0}).slice({0, 0}, {n, n});
  auto t = m.reshape(n, 1, half.size(1));
  auto counts = alloc<uint32_t>(v.shape());
  v(0) = dot(v, t.pick(0, 0)) + constantArray<float>({1, 2})(n);
  outer(v, v, m);
  matmul(m, m, m);
  matmulAdd(m, m, m);
  batchMatmul(t, t, t);
  headMatmul(t, t, t);
  tensorMatmul(half, half, m);
  softmax(m, m);
  rmsNorm(m, v, 1e-5, m);
  layerNorm(m, v, v, 1e-5, m);
  swiglu(m, m, m);
  histogram(counts, counts);
  compact(v, alloc<bool>(n), v);
  sort(v, v);
  argsort(v, alloc<Idx>(n));

  dispatch<32>(n, [&](Index, Index lane) {
    auto shared = workgroupAlloc<uint32_t, 4>();
    use(atomicAdd(shared(0), 1), atomicMin(shared(0), 1));
    use(atomicMax(shared(0), 1), atomicAnd(shared(0), 1));
    use(atomicOr(shared(0), 1), atomicXor(shared(0), 1));
    use(atomicExchange(shared(0), 1), atomicCompareExchange(shared(0), 1, 2));
    atomicFloatAdd(v(0), 1);
    barrier();
    use(subgroupShuffle<8>(lane, 1), subgroupBallot<8>(lane < 3));
    use(subgroupAdd<8>(lane), subgroupMin<8>(lane), subgroupMax<8>(lane));
  });
}

static void emitStructure(Index n) {
  auto x = alloc<Idx>(n);
  auto itself = [](Index i) { return i; };
  for (Index i : range(n))
    when(i > 0, [&] { check(i < n, 1); });
  whileLoop([&] { return x(0) > 0; }, [] {});
  for (Index i : parallel(n))
    x(i) = sum(n, itself) + contract(n, 0, itself, BinOp::Max);
  scan(n, itself, BinOp::Add, [&](Index i, Index prefix) { x(i) = prefix; });
  scatter(n, into(x), [](Index i) { return std::tuple{i, i}; }, BinOp::Add);
  pairwise(
      n, into(x), [](Index i, Index j) { return std::tuple{j, i}; },
      BinOp::Add);
}

TEST_CASE("the typed builder reaches every op of the registry") {
  Program program = expectValue(build("main", [] {
    define(getBuilder(), "scalars", emitScalarOps);
    define(getBuilder(), "buffers", emitBufferOps);
    define(getBuilder(), "structure", emitStructure)(3);
  }));
  std::set<Opcode> seen;
  for (const dyn::Function &function : dyn::inspect(program).functions) {
    seen.insert(Opcode::Func);
    walk(function.body, [&](const dyn::Node &n) { seen.insert(n.opcode); });
  }
  for (const dyn::OpRecord &record : dyn::getOpRecords())
    CHECK_MESSAGE(seen.contains(record.opcode), record.name);
}

TEST_CASE("each operator is its op, with its operands in order") {
  std::vector<Buffer> results =
      run(build("f",
                [](Expr<int32_t> x) {
                  Var y = x;
                  y -= 20;
                  y <<= 1;
                  return std::tuple{x + 3,
                                    3 - x,
                                    x * 3,
                                    40 / x,
                                    x % 5,
                                    x & 6,
                                    x | 6,
                                    x ^ 6,
                                    1 << x,
                                    x >> 2,
                                    -x,
                                    ~x,
                                    y,
                                    x<13, 13 <= x, 14>
                                        x,
                                    x >= 14,
                                    13 == x,
                                    x != 13,
                                    x > 0 && x < 5,
                                    x < 5 || !(x < 0)};
                }),
          {int32_t{13}});
  std::vector<int32_t> numbers(results.size());
  for (size_t i = 0; i < results.size(); ++i)
    numbers[i] = static_cast<int32_t>(results[i].getBits());
  CHECK(numbers == std::vector{16,  -10, 39, 3, 3, 4, 15, 11, 8192, 3, -13,
                               -14, -14, 0,  1, 1, 0, 1,  0,  0,    1});
}

TEST_CASE("a number is rounded once, to nearest, in any rounding mode") {
  std::fesetround(FE_TOWARDZERO);
  Result<Program> program = build("f", [] {
    return std::tuple{Expr<float>(0.1),           Expr<F16>(0x1.0020000001p0),
                      Expr<BF16>(16842753),       Expr<int8_t>(-128),
                      Expr<uint64_t>(UINT64_MAX), Expr(F16{0x7d01})};
  });
  std::fesetround(FE_TONEAREST);
  Bits bits;
  for (const Buffer &result : run(program))
    bits.push_back(result.getBits());
  CHECK(bits == Bits{0x3dcccccd, 0x3c01, 0x4b81, 0x80, UINT64_MAX, 0x7d01});
}

TEST_CASE("forms fold tuples, with the lower index on the left") {
  using Pair = std::tuple<Expr<int32_t>, Index>;
  std::vector<int32_t> x{3, 9, 2, 9, 1, 4};
  std::vector<Buffer> results =
      run(build("f",
                [](Array<const int32_t, 1> flat) {
                  auto grid = flat.reshape(2, 3);
                  auto [top, where] = reduce(
                      grid.shape(), std::tuple{0, -1},
                      [&](Index i, Index j) {
                        return std::tuple{grid(i, j), i * 3 + j};
                      },
                      [](const Pair &left, const Pair &right) {
                        auto [a, i] = left;
                        auto [b, j] = right;
                        return std::tuple{max(a, b), select(b > a, j, i)};
                      });
                  Expr energy = contractFused(6, 0.5, [&](Index i) {
                    return std::tuple{cast<float>(flat(i)), 2};
                  });
                  auto odd = flat.slice(5, 3, -2);
                  return std::tuple{top, where, energy, odd(0) * 10 + odd(1)};
                }),
          {x});
  CHECK(expectValue(results[0].get<int32_t>()) == 9);
  CHECK(expectValue(results[1].get<int64_t>()) == 1);
  CHECK(expectValue(results[2].get<float>()) == 56.5F);
  CHECK(expectValue(results[3].get<int32_t>()) == 49);
}
