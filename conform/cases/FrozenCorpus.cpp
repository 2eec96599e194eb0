#include "conform/cases/Compare.h"
#include "conform/cases/Sources.h"
#include "conform/corpus/Corpus.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::conform;

namespace {
/// One entry in one of its forms. The frozen outputs stand for the reference.
class CorpusBatch : public Batch {
public:
  CorpusBatch(std::shared_ptr<const CorpusEntry> source, bool isStored)
      : entry(std::move(source)), isStored(isStored) {
    bool hasFloats = llvm::any_of(getDataTypes(), [&](DataType type) {
      return isFloat(type) &&
             llvm::StringRef(entry->text).contains(getName(type));
    });
    cases.push_back({"corpus/" + entry->name + (isStored ? "/vyb" : "/text"),
                     {{"corpus", entry->name}},
                     ConformanceLevel::Programs,
                     hasFloats ? Track::Float : Track::Integer});
  }

  Result<Trial> build(Selection selection, uint64_t seed) const override;
  bool hasOneProgram() const override { return true; }

private:
  std::shared_ptr<const CorpusEntry> entry;
  bool isStored;
};
} // namespace

static void judge(const CorpusEntry &entry, Outputs actual, Evidence &found) {
  for (const auto &[position, expected] : entry.expected) {
    std::string name = "output" + std::to_string(position);
    if (position >= actual.size() ||
        !haveOneShape(actual[position], expected)) {
      found.addWrong(
          [&] { return name + " is not " + describeShape(expected); });
      continue;
    }
    compareBuffers(name, actual[position], expected, found);
    hashElements(actual[position], found);
  }
}

Result<Trial> CorpusBatch::build(Selection, uint64_t) const {
  Run run{.cases = {0},
          .makeArguments = [entry = entry]() -> Result<Arguments> {
            Arguments arguments;
            for (const Buffer &buffer : entry->arguments)
              VYRE_TRY(arguments.addCopy(buffer));
            return arguments;
          },
          .judge =
              [entry = entry](Outputs actual, Outputs,
                              std::map<size_t, Evidence> &evidence) {
                judge(*entry, actual, evidence[0]);
              },
          .usesReference = false};
  return Trial{isStored ? entry->vyb : entry->text, {run}};
}

Status conform::addCorpus(Suite &suite, const SuiteOptions &) {
  VYRE_LET(entries, loadCorpus());
  for (CorpusEntry &entry : entries) {
    auto shared = std::make_shared<const CorpusEntry>(std::move(entry));
    for (bool isStored : {false, true})
      suite.push_back(std::make_unique<CorpusBatch>(shared, isStored));
  }
  return {};
}
