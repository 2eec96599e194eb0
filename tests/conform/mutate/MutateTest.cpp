#include "conform/mutate/Mutate.h"
#include "conform/reference/Reference.h"
#include "dialects/Builder.h"

#include <doctest/doctest.h>

#include <csignal>

using namespace vyre;
using namespace vyre::conform;

/// Tries a fault in `xor` against the one case that `name` gives.
static Mutation tryOnXor(void (*change)(mlir::Operation *),
                         const char *name = "xor/u32/vector") {
  registerReferenceBackend();
  auto inject = [=](mlir::Operation *op) {
    bool isXor = getOpcode(op) == Opcode::Xor;
    if (isXor)
      change(op);
    return isXor;
  };
  SuiteOptions options{.level = ConformanceLevel::Ops, .names = {name}};
  Result<Mutation> mutation = tryFault({"test", "inline", inject, "xor"},
                                       *buildSuite(options), {options});
  REQUIRE(mutation);
  return *mutation;
}

static void repeatOperand(mlir::Operation *op) {
  op->setOperand(1, op->getOperand(0));
}

TEST_CASE("a fault that changes a result is caught") {
  Mutation mutation = tryOnXor(repeatOperand);
  CHECK(mutation.fate == Fate::Caught);
  CHECK(mutation.detail == "xor/u32/vector");
}

TEST_CASE("a fault that changes no result survives") {
  CHECK(tryOnXor([](mlir::Operation *op) {
          op->setOperands({op->getOperand(1), op->getOperand(0)});
        }).fate == Fate::Survived);
}

TEST_CASE("a fault that never strikes shows nothing") {
  CHECK(tryOnXor(repeatOperand, "add/u32/vector").fate == Fate::Void);
}

TEST_CASE("a fault that only breaks the compiler is not counted as caught") {
  CHECK(tryOnXor([](mlir::Operation *op) { op->eraseOperand(1); }).fate ==
        Fate::Void);
  CHECK(tryOnXor([](mlir::Operation *) { std::raise(SIGKILL); }).fate ==
        Fate::Void);
}

TEST_CASE("there are at least 40 faults in the CPU's pipeline") {
  Result<std::vector<InjectedFault>> faults = listFaults();
  REQUIRE_MESSAGE(faults, faults.error().str());
  CHECK(llvm::count_if(*faults, [](const InjectedFault &fault) {
          return fault.backend == "cpu";
        }) >= 40);
}
