// Five kernels composed into one dispatch, with nothing in memory between them.

#include "Example.h"

using namespace vyre::dsl;
using namespace example;

using Float = Expr<float>;

static auto times(float factor) {
  return [=](Float x) { return x * factor; };
}
static auto plus(float term) {
  return [=](Float x) { return x + term; };
}
static Float relu(Float x) { return max(x, 0); }

static void chain() {
  auto x = input<float>("x", {"n"});
  auto y = output<float>("y", {"n"});
  launch(load<Workgroup<256>>(x) | map(times(2)) | map(plus(1)) | map(relu) |
             store(y),
         x.size());
}

int main(int argc, char **argv) {
  auto backend = openBackend(argc, argv);
  auto executable = must(backend->compile(must(build("chain", chain))));

  std::vector<float> x(10'000), y(x.size()), expected(x.size());
  for (uint32_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<float>(scramble(i, 2000)) / 300 - 3;
    expected[i] = std::max(x[i] * 2 + 1, 0.0F);
  }
  auto invocation = must(executable->bind({x, y}));
  must(invocation->run());
  must(invocation->collect());
  std::printf("dispatches: %d\n",
              static_cast<int>(invocation->getDispatchCount()));
  conclude(y == expected, {y});
}
