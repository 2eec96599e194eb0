#include "tests/conform/runner/Impostor.h"

#include "conform/reference/Reference.h"
#include "ir/core/Try.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::conform;

namespace {
struct FakeInvocation : Invocation {
  Status run() override {
    auto honestly = [&] { return real->run(); };
    return impostor.onRun ? impostor.onRun(arguments, honestly) : honestly();
  }
  Result<std::vector<Buffer>> collect() override { return real->collect(); }

  Impostor impostor;
  std::unique_ptr<Invocation> real;
  std::vector<Buffer> arguments;
};

struct FakeExecutable : Executable {
  const Signature &getSignature() const override {
    return real->getSignature();
  }
  std::string explain() const override { return real->explain(); }
  Result<std::unique_ptr<Invocation>>
  bind(std::span<const Buffer> arguments) const override {
    VYRE_LET(bound, real->bind(arguments));
    auto invocation = std::make_unique<FakeInvocation>();
    invocation->impostor = impostor;
    invocation->real = std::move(bound);
    invocation->arguments.assign(arguments.begin(), arguments.end());
    return invocation;
  }

  Impostor impostor;
  std::unique_ptr<Executable> real;
};

struct FakeBackend : Backend {
  std::string getName() const override { return "impostor"; }
  std::string getDeviceName() const override { return "a <fake> \"device\""; }
  std::string getDriverVersion() const override { return "not UTF-8: \xff"; }
  bool supports(const OpQuery &query) const override {
    return !impostor.supports || impostor.supports(query);
  }
  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    std::string text = program.print();
    if (impostor.onCompile)
      VYRE_TRY(impostor.onCompile(text));
    VYRE_LET(edited, text == program.print() ? program
                                             : Program::parse(text, "edited"));
    VYRE_LET(reference, openBackend("reference"));
    VYRE_LET(compiled, reference->compile(edited, options));
    auto executable = std::make_unique<FakeExecutable>();
    executable->impostor = impostor;
    executable->real = std::move(compiled);
    return executable;
  }

  Impostor impostor;
};
} // namespace

RunOptions conform::choose(std::vector<std::string> names,
                           const Impostor &impostor) {
  registerReferenceBackend();
  return {.suite = {.names = std::move(names)},
          .backend = "impostor",
          .open = [impostor](const DeviceOptions &)
              -> Result<std::unique_ptr<Backend>> {
            auto backend = std::make_unique<FakeBackend>();
            backend->impostor = impostor;
            return backend;
          },
          .jobs = 2};
}

const Suite &conform::getTestSuite() {
  static const Suite suite = *buildSuite({.level = ConformanceLevel::Programs});
  return suite;
}

Report conform::run(const RunOptions &options) {
  Result<Report> report = runSuite(getTestSuite(), options);
  REQUIRE_MESSAGE(report, report.error().str());
  return *std::move(report);
}
