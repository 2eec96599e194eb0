#include "conform/fuzz/Fuzz.h"

#include "conform/reference/Reference.h"
#include "ir/core/File.h"
#include "tests/ir/core/Scratch.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::conform;

namespace {
/// The reference, but for what `tamper` does to the program's text.
class Faulty : public Backend {
public:
  using Tamper = Status (*)(std::string &);
  explicit Faulty(Tamper tamper) : tamper(tamper) {
    registerReferenceBackend();
  }

  std::string getName() const override { return "faulty"; }
  std::string getDeviceName() const override { return ""; }
  std::string getDriverVersion() const override { return ""; }
  bool supports(const OpQuery &) const override { return true; }
  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    std::string original = program.print();
    std::string text = original;
    if (Status status = tamper(text); !status)
      return status.error();
    return (*openBackend("reference"))
        ->compile(text == original ? program : *Program::parse(text, "changed"),
                  options);
  }

private:
  Tamper tamper;
};
} // namespace

/// Shrinking ends by itself, so no result need depend on the machine's speed.
static constexpr std::chrono::years never(1);

static Status leaveAlone(std::string &) { return {}; }

/// Leaves programs with checks alone, since printing moves their lines.
static Status confuseRotations(std::string &text) {
  if (size_t at = text.find("rotl");
      at != std::string::npos && text.find("check") == std::string::npos)
    text[at + 3] = 'r';
  return {};
}

static std::string readKept(const FuzzOptions &options,
                            const std::string &backend,
                            const FuzzFailure &failure,
                            const std::string &name) {
  Result<std::string> text =
      readFile(options.keep + "/" + backend + "-1-" +
               std::to_string(failure.number) + "/" + name);
  REQUIRE(text);
  return *text;
}

TEST_CASE("a wrong op is found, shrunk and kept") {
  test::Scratch folder;
  FuzzOptions options{.programs = 300,
                      .maxFailures = 1,
                      .keep = folder.getPath("kept"),
                      .shrinkTime = never};
  Result<FuzzSummary> summary = fuzz(Faulty(confuseRotations), options);
  REQUIRE(summary);
  REQUIRE(summary->failures.size() == 1);
  const FuzzFailure &failure = summary->failures.front();
  CHECK(failure.fault.stage == backendStage);
  CHECK(failure.fault.code == ErrorCode::ResultMismatch);

  std::string program = readKept(options, "faulty", failure, "program.mlir");
  INFO(program);
  CHECK(program.find("rotl") != std::string::npos);
  CHECK(std::ranges::count(program, '\n') <= 20);
  CHECK(readKept(options, "faulty", failure, "replay.sh")
            .find("vyre-run program.mlir --check --backend faulty") !=
        std::string::npos);
}

TEST_CASE("a refusal is a failure") {
  Faulty refusing([](std::string &) -> Status {
    return Error{ErrorCode::UnsupportedByBackend, "no"};
  });
  Result<FuzzSummary> summary = fuzz(refusing, {.maxFailures = 2, .keep = ""});
  CHECK(summary->programs == 2);
  CHECK(summary->failures.size() == 2);
}

TEST_CASE("a program that races is laid to the generator") {
  Sample racing{R"(vyre.func @main() {
    %n = const 2 : index
    %t = alloc [] : index
    map (%i) in (%n) { store %i, %t[] : index } })",
                {{}}};
  std::optional<Fault> fault = judgeSample(racing, Faulty(leaveAlone)).fault;
  REQUIRE(fault);
  CHECK(fault->stage == generatorStage);
  CHECK(fault->code == ErrorCode::DataRace);
}

TEST_CASE("workers give the hash that one process does") {
  FuzzOptions options{.seed = 2, .programs = 10, .keep = ""};
  Result<FuzzSummary> alone = fuzz(Faulty(leaveAlone), options);
  Result<FuzzSummary> shared = fuzzInWorkers(
      {.backend = "reference", .jobs = 3, .timeout = never}, options);
  REQUIRE(shared);
  CHECK(shared->failures.empty());
  CHECK(shared->runs == 30);
  CHECK(shared->hash == alone->hash);
  ++options.first;
  CHECK(fuzz(Faulty(leaveAlone), options)->hash != alone->hash);
}

TEST_CASE("a crash is one failure, and is shrunk too") {
  REQUIRE(registerBackend("crashing", [](const DeviceOptions &) {
    return std::make_unique<Faulty>([](std::string &text) {
      if (text.find("barrier") != std::string::npos)
        std::_Exit(9);
      return Status();
    });
  }));
  registerReferenceBackend();
  test::Scratch folder;
  FuzzOptions options{
      .maxFailures = 1, .keep = folder.getPath("kept"), .shrinkTime = never};
  Result<FuzzSummary> summary = fuzzInWorkers(
      {.backend = "crashing", .jobs = 1, .timeout = never}, options);
  REQUIRE(summary);
  REQUIRE(summary->failures.size() == 1);
  CHECK(summary->failures[0].fault.stage == workerStage);
  std::string program =
      readKept(options, "crashing", summary->failures[0], "program.mlir");
  INFO(program);
  CHECK(std::ranges::count(program, '\n') <= 10);
}
