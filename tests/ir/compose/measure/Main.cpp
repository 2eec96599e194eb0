// Prints what a chain of five elementwise steps costs beside one step, on each
// backend that is named, or on `cpu`.

#include "ir/core/Try.h"
#include "tools/timing/Timing.h"

#include <vyre/vyre.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>

using namespace vyre;
using namespace vyre::dsl;

using Float = Expr<float>;
using Step = Float (*)(Float);

/// 64 MiB an array, so that a step is bound by memory.
static constexpr int64_t elementCount = int64_t{1} << 24;
static constexpr int roundCount = 21;
static constexpr std::array<Step, 5> steps{
    [](Float x) { return x * 2; }, [](Float x) { return x + 1; },
    [](Float x) { return max(x, 0); }, [](Float x) { return x * x; },
    [](Float x) { return x - 3; }};

/// `load | map | ... | store`, with a `map` for each step.
template <typename W = AnyWorkgroup>
static Result<Program> buildChain(std::span<const Step> chain) {
  return build("chain", [&] {
    auto x = input<float>("x", {"n"});
    auto y = output<float>("y", {"n"});
    auto kernel = load<W>(x);
    for (Step step : chain)
      kernel = kernel | map(step);
    launch(kernel | store(y), x.size());
  });
}

static Result<Program> composeAll(std::span<const Program> programs) {
  Program whole = programs.front();
  for (const Program &program : programs.subspan(1)) {
    VYRE_LET(longer, compose(whole, program, {{.from = "y", .to = "x"}}));
    whole = longer;
  }
  return whole;
}

namespace {
struct Stage {
  std::unique_ptr<Executable> executable;
  /// In milliseconds.
  double fastest = std::numeric_limits<double>::infinity();
};

struct Row {
  const char *name;
  /// Each takes the output of the one before.
  std::vector<Program> programs;
  std::vector<Stage> stages = {};

  double getTime() const {
    double total = 0;
    for (const Stage &stage : stages)
      total += stage.fastest;
    return total;
  }
};
} // namespace

/// The first row does one step, and the others do all five.
static Result<std::vector<Row>> buildRows() {
  std::vector<Program> singles;
  singles.reserve(steps.size());
  for (const Step &step : steps) {
    VYRE_LET(single, buildChain({&step, 1}));
    singles.push_back(single);
  }
  VYRE_LET(piped, buildChain(steps));
  VYRE_LET(grouped, buildChain<Workgroup<256>>(steps));
  VYRE_LET(composed, composeAll(singles));
  std::vector<Row> rows;
  rows.push_back({"one step", {singles.front()}});
  rows.push_back({"five kernels, joined by |", {piped}});
  rows.push_back({"the same in workgroups of 256", {grouped}});
  rows.push_back({"five Programs, composed", {composed}});
  rows.push_back({"five Programs, run in turn", singles});
  return rows;
}

/// Leaves the output in `y`, since a row has an odd number of programs.
static Status run(const Backend &backend, Row &row, Buffer x, Buffer y,
                  Buffer spare) {
  for (Stage &stage : row.stages) {
    Stopwatch watch;
    std::clock_t start = std::clock();
    VYRE_TRY(stage.executable->run({x, y}));
    // The processor's time leaves out that of other processes.
    double time =
        backend.getName() == "cpu"
            ? 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC
            : watch.getMilliseconds();
    stage.fastest = std::min(stage.fastest, time);
    x = y;
    std::swap(y, spare);
  }
  return {};
}

static Status measure(const char *name) {
  // On a busy machine, several threads would mostly wait for each other.
  VYRE_LET(backend, openBackend(name, {.threads = 1}));
  VYRE_LET(rows, buildRows());
  std::vector<float> values(elementCount);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(i % 1001) / 100 - 5;
  VYRE_LET(x, backend->upload(values));
  VYRE_LET(y, backend->allocate(DataType::F32, {elementCount}));
  VYRE_LET(spare, backend->allocate(DataType::F32, {elementCount}));

  std::vector<float> expected;
  for (Row &row : rows) {
    for (const Program &program : row.programs) {
      VYRE_LET(executable, backend->compile(program));
      row.stages.push_back({std::move(executable)});
    }
    VYRE_TRY(y.copyFrom(x));
    VYRE_TRY(run(*backend, row, x, y, spare));
    VYRE_LET(output, y.toVector<float>());
    if (&row == &rows[1])
      expected = std::move(output);
    else if (&row != rows.data() && output != expected)
      return Error{ErrorCode::ResultMismatch,
                   std::string(row.name) + ": the output differs"};
  }

  // The rows take turns, so that other work on the machine slows all alike.
  for (int round = 0; round < roundCount; ++round)
    for (Row &row : rows)
      VYRE_TRY(run(*backend, row, x, y, spare));
  std::printf("%s: %s\n", name, backend->getDeviceName().c_str());
  for (const Row &row : rows)
    std::printf("  %-32s %9.3f ms %6.2f\n", row.name, row.getTime(),
                row.getTime() / rows.front().getTime());
  return {};
}

int main(int argc, char **argv) {
  std::vector<const char *> names(argv + 1, argv + argc);
  if (names.empty())
    names.push_back("cpu");
  for (const char *name : names)
    if (Status status = measure(name); !status) {
      std::fprintf(stderr, "%s\n", status.error().str().c_str());
      return getExitStatus(status.error().code);
    }
}
