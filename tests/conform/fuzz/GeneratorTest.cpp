#include "conform/cases/random/Sample.h"

#include "ir/Module.h"

#include <doctest/doctest.h>

#include <set>

using namespace vyre;
using namespace vyre::conform;

TEST_CASE("a sample depends on its seed and number alone") {
  std::string first = generateSample(5, 3)->program;
  CHECK(generateSample(5, 4)->program != first);
  CHECK(generateSample(6, 3)->program != first);
  CHECK(generateSample(5, 3)->program == first);
}

TEST_CASE("programs are deterministic, keep to their track, and reach every "
          "portable op") {
  std::set<llvm::StringRef> missing;
  for (const OpInfo &info : getRegistry())
    if (info.category == Category::A)
      missing.insert(info.name);

  for (uint64_t number = 0; number < 200 || !missing.empty(); ++number) {
    INFO("program ", number,
         "; unseen: ", missing.empty() ? "" : missing.begin()->str());
    REQUIRE(number < 20'000);
    Result<Program> program =
        Program::parse(generateSample(1, number)->program, "sample");
    REQUIRE(program);
    if (number < 200)
      CHECK(!*program->findNondeterminism());
    bool hasFloat = false;
    copyModule(*program).module->getBody()->walk([&](mlir::Operation *op) {
      missing.erase(lookupOp(op)->name);
      for (mlir::Value result : op->getResults())
        hasFloat |= isFloat(getDataType(result));
    });
    CHECK((!hasFloat || getSampleTrack(number) == Track::Float));
  }
}
