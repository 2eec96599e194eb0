// The code of docs/tutorial.md, which a test holds to this file.

#include "Example.h"

#include <vyre/vyre.h>

using namespace vyre;
using namespace vyre::dsl;
using example::must;

static void multiply() {
  auto a = input<float>("a", {"m", "k"});
  auto b = input<float>("b", {"k", "n"});
  auto c = output<float>("c", {"m", "n"});
  for (Index i : range(c.size(0)))
    for (Index j : range(c.size(1))) {
      Var<float> sum = 0;
      for (Index k : range(a.size(1)))
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}

static std::vector<float> runMultiply(const Backend &backend) {
  Program program = must(build("multiply", multiply));
  auto executable = must(backend.compile(program));

  std::vector<float> a{1, 2, 3, 4, 5, 6}, b{1, 0, 0, 1, 1, 1}, c(4);
  must(executable->run({must(Buffer(a).reshape({2, 3})),
                        must(Buffer(b).reshape({3, 2})),
                        must(Buffer(c).reshape({2, 2}))}));
  return c;
}

static void normalize() {
  auto x = inout<float>("x", {"rows", "n"});
  for (Index i : parallel(x.size(0))) {
    Expr length =
        sqrt(sum(x.size(1), [&](Index j) { return x(i, j) * x(i, j); }));
    for (Index j : parallel(x.size(1)))
      x(i, j) /= length;
  }
}

static Expr<int32_t> collatz(Return<Expr<int32_t>> leave, Expr<int64_t> start) {
  when(start < 1, [&] { leave(-1); });
  Var x = start;
  Var<int32_t> steps = 0;
  for ([[maybe_unused]] Index trip : range(1000)) {
    when(x == 1, [] { breakLoop(); });
    x = select(x % 2 == 0, x / 2, 3 * x + 1);
    steps += 1;
  }
  return steps;
}

static Result<Program> buildBinary(std::string_view op, DataType type) {
  const dyn::OpRecord *record = dyn::findOpRecord(op);
  dyn::Builder builder;
  builder.setLocation(Location{"formula.txt", 1, 3});
  builder.beginFunction("main");
  dyn::Value x = builder.addParameter({"x", type});
  dyn::Value two = builder.literal(type, "2");
  builder.end(
      {builder.apply(record ? record->opcode : Opcode::None, {x, two})});
  return builder.finish();
}

int main(int argc, char **argv) {
  auto backend = example::openBackend(argc, argv);
  auto run = [&](Result<Program> program, const Buffer &argument) {
    return must(
        must(backend->compile(must(std::move(program))))->run({argument}));
  };

  std::vector<float> product = runMultiply(*backend);
  std::vector<float> rows{3, 4, 0, 2};
  run(build("normalize", normalize), must(Buffer(rows).reshape({2, 2})));
  Buffer steps = run(build("collatz", collatz), int64_t{27})[0];
  Buffer shifted = run(buildBinary("shl", DataType::U8), uint8_t{65})[0];
  Result<Program> refused = buildBinary("shl", DataType::F32);
  if (!refused)
    std::printf("%s\n", refused.error().str().c_str());

  example::conclude(product == std::vector<float>{4, 5, 10, 11} &&
                        rows == std::vector<float>{0.6F, 0.8F, 0, 1} &&
                        must(steps.get<int32_t>()) == 111 &&
                        must(shifted.get<uint8_t>()) == 4 && !refused,
                    {product, rows, steps, shifted});
}
