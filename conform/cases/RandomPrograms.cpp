// Level 4: the fuzzer's first programs, as cases.

#include "conform/cases/Compare.h"
#include "conform/cases/Sources.h"
#include "conform/cases/random/Sample.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;

static constexpr uint64_t programCount = 60;

namespace {
class RandomProgram : public Batch {
public:
  explicit RandomProgram(uint64_t number) : number(number) {
    cases.push_back({.name = "random/" + std::to_string(number),
                     .subjects = {{"random", ""}},
                     .level = ConformanceLevel::Random,
                     .track = getSampleTrack(number)});
  }

  Result<Trial> build(Selection, uint64_t seed) const override {
    VYRE_LET(sample, generateSample(seed, number));
    auto judge = [](Outputs actual, Outputs reference,
                    std::map<size_t, Evidence> &evidence) {
      for (auto [i, got, wanted] : llvm::enumerate(actual, reference)) {
        compareBuffers("output " + std::to_string(i), got, wanted, evidence[0]);
        hashElements(got, evidence[0]);
      }
    };
    Trial trial{sample.program};
    for (const std::vector<Buffer> &inputs : sample.runs)
      trial.runs.push_back(
          {.cases = {0},
           .makeArguments = [inputs] { return placeArguments(inputs); },
           .judge = judge,
           .mayFailCheck = true});
    return trial;
  }

  bool hasOneProgram() const override { return true; }

private:
  uint64_t number;
};
} // namespace

Status conform::addRandomPrograms(Suite &suite, const SuiteOptions &) {
  for (uint64_t number = 0; number < programCount; ++number)
    suite.push_back(std::make_unique<RandomProgram>(number));
  return {};
}
