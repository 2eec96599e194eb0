#include "conform/corpus/Corpus.h"
#include "conform/outputs/Outputs.h"
#include "conform/reference/Reference.h"
#include "ir/Module.h"
#include "tests/ir/format/Programs.h"

#include <set>

using namespace vyre;
using namespace vyre::conform;
using vyre::test::parseValid;

static std::vector<CorpusEntry> getEntries() {
  Result<std::vector<CorpusEntry>> entries = loadCorpus();
  REQUIRE_MESSAGE(entries, (entries ? "" : entries.error().str()));
  REQUIRE(entries->size() >= 15);
  return *entries;
}

TEST_CASE("each stored program is saved again as the same bytes") {
  for (const CorpusEntry &entry : getEntries())
    CHECK_MESSAGE((parseValid(entry.vyb).encode() == entry.vyb), entry.name);
}

TEST_CASE("each text is the stored program") {
  for (const CorpusEntry &entry : getEntries())
    CHECK_MESSAGE((parseValid(entry.text).encode(false) ==
                   parseValid(entry.vyb).encode(false)),
                  entry.name);
}

TEST_CASE("the reference gives every expected output, and no other") {
  registerReferenceBackend();
  std::unique_ptr<Backend> reference = *openBackend("reference");
  for (const CorpusEntry &entry : getEntries()) {
    INFO(entry.name);
    Program program = parseValid(entry.vyb);
    CHECK_FALSE(program.findNondeterminism()->has_value());
    Outcome outputs =
        runOnCopies(**reference->compile(program, {}), entry.arguments);
    REQUIRE_MESSAGE(outputs, (outputs ? "" : outputs.error().str()));
    REQUIRE(outputs->size() == entry.expected.size());
    for (const Output &output : *outputs) {
      INFO(output.name);
      const Buffer &expected = entry.expected.at(output.position);
      REQUIRE(isPassableAs(expected.getType(), output.type));
      REQUIRE(llvm::equal(expected.getShape(), output.buffer.getShape()));
      CHECK(findFirstDifference(output.buffer, expected).value_or(-1) == -1);
    }
  }
}

TEST_CASE("the corpus uses every portable primitive") {
  std::set<Opcode> used;
  for (const CorpusEntry &entry : getEntries())
    copyModule(parseValid(entry.vyb)).module->walk([&](mlir::Operation *op) {
      used.insert(getOpcode(op));
    });
  for (const OpInfo &info : getRegistry())
    if (info.category == Category::A && info.composition.empty())
      CHECK_MESSAGE(used.contains(info.opcode), info.name.str());
}

TEST_CASE("a file that changes, disappears or strays is refused") {
  auto blame = [](llvm::function_ref<void(CorpusFiles &)> damage) {
    CorpusFiles files = getCorpusFiles();
    damage(files);
    Result<std::vector<CorpusEntry>> entries = loadCorpus(files);
    return entries ? "nothing" : entries.error().location.file;
  };
  CHECK(blame([](CorpusFiles &files) {
          files.at("primes/out-1.npy").back() ^= 1;
        }) == "spec/corpus/primes");
  CHECK(blame([](CorpusFiles &files) { files.erase("primes/out-2.npy"); }) ==
        "spec/corpus/primes");
  CHECK(blame([](CorpusFiles &files) { files["new/in-0.npy"] = ""; }) ==
        "spec/corpus/new/in-0.npy");
}
