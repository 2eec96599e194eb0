// The headers of dsl/. Each program checks its own values, on the reference.

#include "Check.h"

#include <vyre/Backend.h>
#include <vyre/Variants.h>
#include <vyre/dsl/Array.h>
#include <vyre/dsl/Control.h>
#include <vyre/dsl/Expr.h>
#include <vyre/dsl/Forms.h>
#include <vyre/dsl/Function.h>
#include <vyre/dsl/Kernel.h>
#include <vyre/dsl/Ops.h>
#include <vyre/dsl/Relations.h>

using namespace vyre;
using namespace vyre::dsl;
using Int = Expr<int32_t>;
using Real = Expr<float>;
using Floats = std::vector<float>;

#define EXPECT(...) check((__VA_ARGS__), __LINE__, #__VA_ARGS__)

static void run(const Program &program,
                std::initializer_list<Buffer> arguments = {}) {
  auto executable = *(*openBackend("reference"))->compile(program);
  (void)*executable->run(arguments);
}

static void run(void (*body)(), std::initializer_list<Buffer> arguments = {}) {
  run(*build("main", body), arguments);
}

static Expr<bool> near(Real x, float y) { return abs(x - y) < 0.001; }

static void scalars() {
  static_assert(F16{1}.bits == 1 && BF16{2}.bits == 2 && Idx{3}.value == 3);
  static_assert(dataTypeOf<F16> == DataType::F16 &&
                dataTypeOf<BF16> == DataType::BF16 &&
                dataTypeOf<Idx> == DataType::Index);
  static_assert(std::is_same_v<Index, Expr<Idx>>);
  Expr x = 6;
  EXPECT(Int(x.getValue()) == 6 && 6 == x && x != 7 && -x == -6 && ~x == -7);
  EXPECT(x + 1 == 7 && x - 1 == 5 && x * x == 36 && x / 4 == 1 && x % 4 == 2);
  EXPECT(1 + x == 7 && 1 - x == -5 && 2 * x == 12 && 13 / x == 2 &&
         13 % x == 1);
  EXPECT((x & 3) == 2 && (x | 3) == 7 && (x ^ 3) == 5 && (x << 1) == 12 &&
         (x >> 1) == 3);
  EXPECT((3 & x) == 2 && (3 | x) == 7 && (3 ^ x) == 5 && (1 << x) == 64 &&
         (128 >> x) == 2);
  EXPECT(x < 7 && x <= 6 && x > 5 && x >= 6 && 5 < x && 6 <= x && 7 > x &&
         6 >= x);
  EXPECT(!(x < 0) && (x < 0 || x > 0) && select(x < 0, x, 1) == 1);
  EXPECT((x < 0 || [&] { return x > 0; }) && [&] { return x == 6; });
  EXPECT(cast<float>(x) == 6 && bitcast<uint16_t>(Expr<F16>(1)) == 0x3c00);

  Var v = x;
  Var<int32_t> copy = v;
  v += 4, v -= 1, v *= 5, v /= 2, v %= 15, v &= 6, v |= 9, v ^= 2, v <<= 2,
      v >>= 1;
  EXPECT(v == 26 && copy == 6);
  copy = v;
  EXPECT(copy == 26);
}

static void integers() {
  Expr<uint8_t> x = 200;
  EXPECT(abs(Int(-2)) == 2 && min(x, 3) == 3 && max(3, x) == 200);
  EXPECT(mulHigh(x, 4) == 3 && addSat(x, x) == 255 && subSat(3, x) == 0);
  EXPECT(rotl(x, 1) == 145 && rotr(x, 4) == 140 && bitReverse(x) == 19);
  EXPECT(popcount(x) == 3 && clz(x) == 0 && ctz(x) == 3 &&
         ipow(Int(3), 4) == 81);
  EXPECT(philox(0, 0, 0, 0) == 0x6627e8d5);

  auto cell = alloc<int32_t>();
  EXPECT(atomicAdd(cell(), 9) == 0);
  EXPECT(atomicMin(cell(), 5) == 9);
  EXPECT(atomicMax(cell(), 7) == 5);
  EXPECT(atomicAnd(cell(), 6) == 7);
  EXPECT(atomicOr(cell(), 8) == 6);
  EXPECT(atomicXor(cell(), 2) == 14);
  EXPECT(atomicExchange(cell(), 1) == 12);
  EXPECT(atomicCompareExchange(cell(), 1, 2) == 1);
  EXPECT(cell() == 2);
}

static void floats() {
  Real x = 2.5;
  Real nan = sqrt(-x);
  EXPECT(sqrt(x * x) == x && fma(x, 2, 1) == 6 && copysign(x, -1) == -x);
  EXPECT(floor(x) == 2 && ceil(x) == 3 && trunc(-x) == -2 && round(x) == 3 &&
         roundEven(x) == 2);
  EXPECT(minnum(x, nan) == x && maxnum(x, 3) == 3 &&
         bitcast<uint32_t>(canonicalize(-nan)) == 0x7fc00000);
  EXPECT(isNan(nan) && isInf(x / 0) && isFinite(x) && isNormal(x) &&
         isSubnormal(x * 1e-40) && signBit(-x));
  EXPECT(near(exp(x), 12.1825) && near(exp2(x), 5.6569) &&
         near(log(x), 0.9163) && near(log2(x), 1.3219));
  EXPECT(near(sin(x), 0.5985) && near(cos(x), -0.8011) &&
         near(tan(x), -0.7470) && near(atan2(x, 1), 1.1903));
  EXPECT(near(tanh(x), 0.9866) && near(erf(x), 0.9996) &&
         near(pow(x, 2), 6.25) && near(rsqrt(x), 0.6325) &&
         near(sigmoid(x), 0.9241));
  EXPECT(near(randomUniform<float>(0, 0, 0), 0.3990));
}

static void library() {
  Array<const float, 1> v = constantArray<float>({3, 4});
  auto a = constantArray<float>({1, 2, 3, 4}).reshape(2, 2);
  auto c = alloc<float>(2, 2);
  EXPECT(dot(v, v) == 25);
  outer(v, v, c);
  EXPECT(c(0, 1) == 12);
  matmul(a, a, c);
  matmulAdd(a, a, c);
  EXPECT(c(0, 1) == 20);
  batchMatmul(a.reshape(1, 2, 2), a.reshape(1, 2, 2), c.reshape(1, 2, 2));
  EXPECT(c(0, 1) == 10);
  headMatmul(a.reshape(4, 1, 1), constantArray<float>({5}).reshape(1, 1, 1),
             c.reshape(4, 1, 1));
  EXPECT(c(1, 1) == 20);
  softmax(a, c);
  EXPECT(near(c(0, 1), 0.7311));
  rmsNorm(a, v, 0, c);
  EXPECT(near(c(0, 0), 1.8974));
  layerNorm(a, v, v, 0, c);
  EXPECT(near(c(0, 1), 8));
  swiglu(a, a, c);
  EXPECT(near(c(0, 0), 0.7311));

  auto keys = constantArray<int32_t>({2, 0, 2});
  auto counts = alloc<uint32_t>(3);
  auto out = alloc<int32_t>(3);
  auto order = alloc<Idx>(3);
  histogram(keys, counts);
  sort(keys, out);
  argsort(keys, order);
  EXPECT(counts(2) == 2 && out(1) == 2 && order(0) == 1);
  EXPECT(compact(keys, constantArray<bool>({true, false, true}), out) == 2);
}

static void hardware() {
  Real x = 4;
  EXPECT(near(approxExp2(x), 16) && near(approxLog2(x), 2) &&
         near(approxRsqrt(x), 0.5) && near(approxReciprocal(x), 0.25));
  auto c = alloc<float>(1, 1);
  auto two = constantArray<BF16>({{0x4000}}).reshape(1, 1);
  tensorMatmul(two, two, c);
  EXPECT(atomicFloatAdd(c(0, 0), 1) == 4);
  dispatch<4>(1, [](Index, Index lane) {
    Int id = cast<int32_t>(lane);
    EXPECT(subgroupShuffle<4>(id, 2) == 2 && subgroupBallot<4>(id < 2) == 3);
    EXPECT(subgroupAdd<4>(id) == 6 && subgroupMin<4>(id) == 0 &&
           subgroupMax<4>(id) == 3);
  });
}

static void arrays() {
  Real scale = input<float>("scale");
  Array<const float, 1> x = input<float>("x", {6}, Layout::Strided);
  Array<float, 1> y = output<float>("y", {std::string("n")}, Layout::Dense);
  Array<float, 1> z = inout<float>("z", {"?"});
  Dimension dimension = Size("n");
  CHECK(dimension.name == "n");

  Array<const float, 2> a = x.reshape(2, 3);
  EXPECT(x.size() == 6 && a.size(1) == 3 && a(1, 0) == 4);
  EXPECT(a.slice({1, 1}, {1, 2})(0, 1) == 6 && x.slice(1, 3, 2)(2) == 6);
  EXPECT(a.transpose({1, 0})(2, 0) == 3 && a.pick(1)(2) == 6 &&
         x.broadcast({1}, 2, 6)(1, 4) == 5);
  Box<2> shape = a.shape();
  EXPECT(alloc<float>(shape).size(0) == 2);
  Array<const float, 1> fixed = Array<float, 1>(z.getValue());
  y(0) = scale * fixed(0);
  z(0) += 1;
}

static void control() {
  Var<Idx> total = 0;
  for (Index i : range(4))
    total += i;
  for (Index i : range(2, 9)) {
    when(i == 3, [] { continueLoop(); });
    when(i == 5, [] { breakLoop(); }, [&] { total += i; });
  }
  for (Index i : range(0, 9, 4))
    total += i;
  whileLoop([&] { return total < 100; }, [&] { total *= 2; });
  check(total == 192, 1);

  auto a = alloc<Idx>(2, 3);
  for (auto [i, j] : parallel(a.shape()))
    a(i, j) = i + j;
  for (auto [i, j] : parallel(2, 3))
    a(i, j) *= 2;
  EXPECT(a(1, 2) == 6);
}

static void forms() {
  auto x = constantArray<float>({1, 2, 4});
  auto term = [&](Index i) { return x(i); };
  auto square = [&](Index i) { return std::tuple{x(i), x(i)}; };
  auto plus = [](Real a, Real b) { return a + b; };
  EXPECT(sum(3, term) == 7 &&
         sum({3, 3}, [&](Index i, Index j) { return x(i) * x(j); }) == 49);
  EXPECT(reduce(3, 0, term, BinOp::Max) == 4 &&
         reduce(3, 1, term, plus, Order::Halving) == 8);
  EXPECT(std::get<1>(reduce(3, std::tuple{0, 1}, square, BinOp::Add)) == 8);
  EXPECT(contract(3, 8, term, BinOp::Sub) == 1 &&
         contract(3, 0, term, plus, Order::Blocked) == 7);
  EXPECT(contractFused(3, 0, square) == 21 &&
         contractFused(3, 1, square, Order::Blocked) == 22);

  auto y = alloc<float>(3);
  scan(3, term, plus, [&](Index i, Real prefix) { y(i) = prefix; });
  Destinations<1, float> destinations = into(y);
  auto byParity = [&](Index i) { return std::tuple{i % 2, x(i)}; };
  scatter(3, destinations, byParity, plus);
  scatter(3, destinations, byParity, BinOp::Add, Order::Blocked);
  pairwise(
      3, destinations, [&](Index i, Index j) { return std::tuple{x(j), x(i)}; },
      BinOp::Add);
  EXPECT(y(0) == 17 && y(1) == 12 && y(2) == 10);

  dispatch<3>(1, [&](Index, Index lane) {
    auto shared = workgroupAlloc<float, 3>();
    shared(lane) = x(lane);
    barrier();
    y(lane) = shared(2 - lane);
  });
  EXPECT(y(0) == 4);
}

static void kernels() {
  auto x = constantArray<float>({1, 2, 4});
  auto y = alloc<float>(3);
  auto twice = map([](Real v) { return v * 2; });
  launch(load(x) | twice | identity<Real>() | store(y), 3);
  EXPECT(y(2) == 8);

  using W = Workgroup<2, 3, 4>;
  static_assert(W::sizes[0] == 4 && Workgroup<2>::sizes[2] == 2);
  using Pair = std::tuple<Index, Real>;
  auto whole = load<W>(x) | identity<Real, W>() | withIndex<Real, W>() |
               map<W>([](Pair p) {
                 return std::get<1>(p) + cast<float>(std::get<0>(p));
               }) |
               emit<W>([](Real v) { EXPECT(v > 0); }) | store<W>(y);
  using Whole = decltype(whole);
  static_assert(std::is_same_v<Whole::Group, W> &&
                std::is_same_v<Whole::Input, Unit> &&
                std::is_same_v<Whole::Output, Unit>);
  launch(whole, 3);
  EXPECT(y(2) == 6);

  Recorded<Real> recorded = twice.run(0, 5);
  CHECK(
      !Recorded<Real>{recorded.value, recorded.statements}.statements.empty());
  auto minus = twice.andThen([](Real first) {
    return Kernel<AnyWorkgroup, Real, Real>(
        [=](Index, Real v) { return first - v; });
  });
  EXPECT(recorded.value == 10 && minus(0, 5) == 5 &&
         std::get<0>(withIndex<Real>()(1, 5)) == 1);
  emit([&](Real v) { y(0) = v; }, [&](Real v) { y(0) += v; })(0, 5);
  EXPECT(y(0) == 10);
}

static void relations() {
  Elements bodies("bodies");
  Array<const float, 1> mass =
      bodies.field<const float>("mass", Layout::Strided);
  Array<float, 1> x = bodies.field<float>("x");
  EXPECT(bodies.size() == 2);
  bodies.pairwise(into(x), [&](Partner a, Partner b) {
    a[x] += b[mass] * cast<float>(b.getIndex());
    b[x] -= a[mass];
  });
  bodies.self([&](Element body) {
    body[x] = body[x] * 10 + cast<float>(body.getIndex());
  });
}

static void checkFunctions() {
  Program program = *build("main", [](Int n, Array<float, 1> out) {
    dyn::Builder &builder = getBuilder();
    Function<Int, Int> f = define(builder, "f", [](Return<Int> leave, Int x) {
      declareGpuLegal();
      when(x < 0, [&] { leave(0); });
      return x;
    });
    defineVariant(builder, f, "twice", [](Int x) { return x + x; });
    out(0) = cast<float>(Function<Int, Int>(f.getName())(n));
  });
  Floats out{1};
  run(program, {-3, out});
  CHECK(out[0] == 0 && program.getSignature()->parameters[1].name == "arg1");
  run(*selectVariants(program, {{"f", "twice"}}), {-3, out});
  CHECK(out[0] == -6);

  auto wrong = [] {
    Located located(Location{"source", 4});
    Expr<uint8_t> tooLarge(256, Site::current());
    return tooLarge;
  };
  CHECK(build("wrong", wrong).error().location.line == 4);
}

void checkTyped() {
  for (auto body :
       {scalars, integers, floats, library, hardware, control, forms, kernels})
    run(body);
  Floats x{1, 2, 3, 4, 5, 6}, y{0}, z{3};
  run(arrays, {2.0f, x, y, z});
  CHECK(y[0] == 6 && z[0] == 4);
  Floats mass{2, 3}, position{0, 0};
  run(relations, {mass, position});
  CHECK(position == Floats{30, -19});
  checkFunctions();
}
