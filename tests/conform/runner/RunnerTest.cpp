#include "conform/cases/Notation.h"
#include "conform/runner/JUnit.h"
#include "ir/core/File.h"
#include "tests/conform/runner/Impostor.h"

#include <vyre/Npy.h>

#include "llvm/Support/FileSystem.h"

#include <doctest/doctest.h>

#include <cfenv>
#include <csignal>
#include <unistd.h>

using namespace vyre;
using namespace vyre::conform;
using doctest::Contains;

using Names = std::vector<std::string>;
using Action = std::function<Status()>;

static const Names threeOps = {"add/i32/vector", "sub/i32/vector",
                               "xor/i32/vector"};

static Names listNames(const Report &report, CaseOutcome outcome) {
  Names names;
  for (const CaseResult &result : report.results)
    if (result.verdict.outcome == outcome)
      names.push_back(result.of->name);
  return names;
}

static Names listFailures(const Report &report) {
  return listNames(report, CaseOutcome::Failed);
}

static doctest::String getFirstFailure(const Report &report) {
  for (const CaseResult &result : report.results)
    if (result.verdict.outcome == CaseOutcome::Failed)
      return result.verdict.message.c_str();
  return "nothing failed";
}

static Impostor swapping(const char *from, const char *to) {
  return {.onCompile = [=](std::string &text) {
    text = replaceAll(text, from, to);
    return Status();
  }};
}

/// Does something in the compile of any program that holds `word`.
static Impostor trippingOn(const char *word, const Action &action) {
  return {.onCompile = [=](std::string &text) {
    return llvm::StringRef(text).contains(word) ? action() : Status();
  }};
}

static Action refuse(const char *message, unsigned line = 1) {
  return [=] {
    return Error{ErrorCode::UnsupportedByBackend, message, {"program", line}};
  };
}

TEST_CASE("an honest backend passes") {
  Report report = run(choose(threeOps));
  CHECK(report.hasPassed());
  CHECK(listNames(report, CaseOutcome::Passed) == threeOps);
  CHECK(report.results[0].verdict.checked > 1000);
}

TEST_CASE("a wrong op fails alone, with its operands and both values") {
  Report report = run(choose(threeOps, swapping("= xor ", "= or ")));
  CHECK(listFailures(report) == Names{"xor/i32/vector"});
  CHECK(getFirstFailure(report) ==
        Contains("of -1 (0xffffffff), -1 (0xffffffff): expected 0 "
                 "(0x00000000), got -1 (0xffffffff)"));
}

TEST_CASE("a broken law fails, though each side is computed by the backend") {
  Report report =
      run(choose({"add/i32/commutative"}, swapping("= add ", "= sub ")));
  CHECK(getFirstFailure(report) == Contains("expected true, got false"));
}

TEST_CASE("the corpus is held to its frozen outputs") {
  Impostor idle{.onRun = [](auto arguments, const Action &honestly) {
    Status status = honestly();
    for (const Buffer &argument : arguments)
      std::ranges::fill(argument.getBytes(), std::byte{1});
    return status;
  }};
  CHECK(run(choose({"corpus/atomics/"})).hasPassed());
  CHECK(listFailures(run(choose({"corpus/atomics/"}, idle))).size() == 2);
}

TEST_CASE("an approximation is held to its bound, and has no hash") {
  Report honest = run(choose({"approx_rsqrt/f32/vector"}));
  CHECK(honest.hasPassed());
  CHECK(!honest.results[0].verdict.hash);

  // Four ULP from the nearest value is outside every bound.
  Impostor sloppy{.onRun = [](auto arguments, const Action &honestly) {
    Status status = honestly();
    const Buffer &out = arguments.back();
    for (int64_t i = 0; i < out.getElementCount(); ++i)
      out.setBits(i, out.getBits(i) + 4);
    return status;
  }};
  CHECK(run(choose({"approx_"}, sloppy)).count(CaseOutcome::Failed) >= 4 * 5);
  CHECK(getFirstFailure(run(choose({"tensor_matmul/f16/m=16,k=0"}, sloppy))) ==
        Contains("is allowed"));
}

TEST_CASE("a failure that names no case is bisected to the op at fault") {
  Action action;
  const char *message = "";
  SUBCASE("an error") {
    action = [] { return Error{ErrorCode::Internal, "no pattern"}; };
    message = "no pattern";
  }
  SUBCASE("a refusal of what is claimed") {
    action = refuse("more than 5 ops");
    message = "refuses what it claims to support";
  }
  SUBCASE("a crash") {
    action = [] { return std::raise(SIGKILL), Status(); };
    message = "crashed";
  }
  SUBCASE("an exit") {
    action = []() -> Status { _exit(0); };
    message = "exited with status 0";
  }
  Report report = run(choose(threeOps, trippingOn("= sub ", action)));
  CHECK(listFailures(report) == Names{"sub/i32/vector"});
  CHECK(report.count(CaseOutcome::Passed) == 2);
  CHECK(getFirstFailure(report) == Contains(message));
}

TEST_CASE("a hang is a failed case") {
  RunOptions options =
      choose({"sub/i32/vector"},
             trippingOn("= sub ", [] { return pause(), Status(); }));
  options.timeout = std::chrono::seconds(2);
  CHECK(getFirstFailure(run(options)) == Contains("hung"));
}

TEST_CASE("a failure that needs two cases together is not lost") {
  Impostor impostor{.onCompile = [](std::string &text) -> Status {
    if (llvm::StringRef(text).contains("= add ") &&
        llvm::StringRef(text).contains("= xor "))
      return Error{ErrorCode::Internal, "out of registers"};
    return {};
  }};
  Report report = run(choose(threeOps, impostor));
  CHECK(listFailures(report) == threeOps);
  CHECK(getFirstFailure(report) == Contains("but not together"));
}

TEST_CASE("a device that faults is opened anew for the other cases") {
  Impostor impostor{.onCompile = [](std::string &text) -> Status {
    static bool isLost = false;
    isLost |= llvm::StringRef(text).contains("= add ");
    return isLost ? Status(Error{ErrorCode::DeviceFault, "lost"}) : Status();
  }};
  CHECK(listFailures(run(choose(threeOps, impostor))) ==
        Names{"add/i32/vector"});
}

TEST_CASE(
    "a disclaimed intrinsic is unsupported only if it is refused by name") {
  auto runWith = [](const Action &action) {
    Impostor impostor = trippingOn("approx_exp2", action);
    impostor.supports = [](const OpQuery &q) { return q.op != "approx_exp2"; };
    return run(
        choose({"approx_exp2/f32/vector", "approx_log2/f32/vector"}, impostor));
  };
  Report report = runWith(refuse("'approx_exp2' needs hardware"));
  CHECK(report.hasPassed());
  CHECK(listNames(report, CaseOutcome::Unsupported) ==
        Names{"approx_exp2/f32/vector"});
  CHECK(getFirstFailure(runWith([] { return Status(); })) ==
        Contains("but compiles it"));
  CHECK(getFirstFailure(runWith(refuse("no"))) ==
        Contains("names and locates"));
  CHECK(getFirstFailure(runWith(refuse("approx_exp2", 0))) ==
        Contains("names and locates"));
}

TEST_CASE(
    "a portable op may be disclaimed only with the whole of a rarer type") {
  auto runWith = [](const char *name, bool (*supports)(const OpQuery &)) {
    Impostor impostor = trippingOn("", refuse("'add' on f64 or f32"));
    impostor.supports = supports;
    return run(choose({name}, impostor));
  };
  CHECK(runWith("add/f64/vector", [](const OpQuery &q) {
          return q.type != DataType::F64;
        }).count(CaseOutcome::Unsupported) == 1);
  CHECK(getFirstFailure(runWith("add/f64/vector", [](const OpQuery &q) {
          return q.op != "add";
        })) == Contains("which is portable"));
  CHECK(getFirstFailure(runWith("add/f32/vector", [](const OpQuery &q) {
          return q.type != DataType::F32;
        })) == Contains("which is portable"));
}

TEST_CASE(
    "only a case near a limit may be refused, and the limit must be named") {
  auto runWith = [](const char *message) {
    return run(choose({"long-loop/i32/"}, trippingOn("", refuse(message))));
  };
  Report report = runWith("the driver stops at 65535 trips");
  CHECK(listFailures(report) == Names{"long-loop/i32/n=1000,x=[1]"});
  CHECK(report.count(CaseOutcome::Unsupported) == 1);
  CHECK(listFailures(runWith("too long for i32")).size() == 2);
}

TEST_CASE("a write just outside an argument fails") {
  Impostor impostor{.onRun = [](auto arguments, const Action &honestly) {
    std::span<std::byte> bytes = arguments.back().getBytes();
    *(bytes.data() + bytes.size()) = std::byte{0};
    return honestly();
  }};
  CHECK(getFirstFailure(run(choose({"add/i32/vector"}, impostor))) ==
        Contains("outside argument 1"));
}

TEST_CASE("the caller's floating-point mode may be neither changed nor used") {
  Impostor changes{.onRun = [](auto, const Action &honestly) {
    std::fesetround(FE_TOWARDZERO);
    return honestly();
  }};
  CHECK(getFirstFailure(run(choose({"add/f32/vector"}, changes))) ==
        Contains("mode was left changed"));

  Impostor uses{.onRun = [](auto arguments, const Action &honestly) {
    Status status = honestly();
    if (std::fegetround() != FE_TONEAREST)
      arguments.back().setBits(0, 1);
    return status;
  }};
  CHECK(listFailures(run(choose({"add/f32/"}, uses))) ==
        Names{"add/f32/caller-mode"});
}

TEST_CASE("a failed check must have the reference's code and location") {
  auto runWith = [](void (*edit)(Error &)) {
    Impostor impostor{.onRun = [=](auto, const Action &honestly) -> Status {
      Error error = honestly().error();
      edit(error);
      return error;
    }};
    return run(choose({"check-ends-a-loop/"}, impostor)).hasPassed();
  };
  CHECK(runWith([](Error &) {}));
  CHECK(!runWith([](Error &error) { ++error.checkCode; }));
  CHECK(!runWith([](Error &error) { ++error.location.line; }));
}

TEST_CASE("an op with no case fails the run") {
  RunOptions options = choose({});
  options.suite.ops = {"barrier"};
  Result<Report> report = runSuite(Suite(), options);
  REQUIRE(report);
  CHECK(report->uncovered == std::vector<Subject>{{"barrier", ""}});
  CHECK(!report->hasPassed());
}

TEST_CASE("a run that stops early does not pass off the rest as done") {
  RunOptions options = choose({"xor/"}, swapping("= xor ", "= or "));
  options.maxFailures = 1;
  Report report = run(options);
  CHECK(report.skipped > 0);
  CHECK(!report.hasPassed());
}

TEST_CASE("a failure is kept as its own program, inputs and command") {
  llvm::SmallString<64> folder;
  REQUIRE(!llvm::sys::fs::createUniqueDirectory("vyre-keep", folder));
  RunOptions options = choose(threeOps, swapping("= xor ", "= or "));
  options.keep = folder.str();
  CHECK(getFirstFailure(run(options)) == Contains("replay: sh "));

  std::string kept = options.keep + "/xor.i32.vector/";
  Result<Program> program = Program::load(kept + "program.mlir");
  REQUIRE(program);
  CHECK(!llvm::StringRef(program->print()).contains("= add "));
  CHECK(readNpy(kept + "in_i32.npy")->getShape()[0] == 2);
  CHECK(readFile(kept + "replay.sh")->c_str() ==
        Contains("--arg=in_i32=in_i32.npy"));
  CHECK(!llvm::sys::fs::remove_directories(folder));
}

TEST_CASE("JUnit XML counts and escapes failures") {
  Report report = run(choose(threeOps, trippingOn("= sub ", [] {
                               return Error{ErrorCode::Internal, "a < b\x01"};
                             })));
  doctest::String xml = formatJUnit(report, "impostor").c_str();
  CHECK(xml == Contains(R"(tests="3" failures="1" skipped="0")"));
  CHECK(xml == Contains("a &lt; b?</failure>"));
}
