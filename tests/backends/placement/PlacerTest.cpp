// Placed programs at work on cpu and spirv, steered by profiles that are given.

#include "backends/placement/Profile.h"
#include "conform/reference/Reference.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Digest.h>
#include <vyre/Placement.h>

#include <thread>

using namespace vyre;
using namespace vyre::placement;
using namespace vyre::test;

/// All that can cross a seam: a written argument, a temporary under a view, a
/// scalar, a size from data, and results. Stage 1 has the check.
static constexpr std::string_view programs = R"(
vyre.func @seams(%x: f32[%n], %y: read_write strided f32[%n], %limit: f32)
    -> (f32[?], f32[?], f32, index) {
  %zero = const 0.0 : f32
  %none = const 0 : index
  %one = const 1 : index
  %back = const -1 : index
  %t = alloc [%n] : f32
  %total, %count = reduce (%i) in (%n) init(%zero, %none : f32, index) {
    %a = load %x[%i] : f32
    %b = load %y[%i] : f32
    %c = add %a, %b : f32
    store %c, %y[%i] : f32
    store %b, %t[%i] : f32
    %positive = gt %a, %zero : f32
    %counted = select %positive, %one, %none : index
    yield %c, %counted : f32, index
  } combine (%a, %p, %b, %q) {
    %sum = add %a, %b : f32
    %both = add %p, %q : index
    yield %sum, %both : f32, index
  }
  %fits = lt %total, %limit : f32
  check %fits, 7 "too much"
  %last = sub %n, %one : index
  %reversed = slice %t offsets [%last] sizes [%n] steps [%back] : f32[?]
  %u = alloc [%count] : f32
  %most = reduce (%i) in (%n) init(%zero : f32) {
    %a = load %reversed[%i] : f32
    %b = mul %a, %total : f32
    store %b, %u[%i] : f32
    yield %b : f32
  } combine (%a, %b) {
    %larger = max %a, %b : f32
    yield %larger : f32
  }
  map (%i) in (%n) {
    %a = load %u[%i] : f32
    %b = load %y[%i] : f32
    %c = fma %a, %most, %b : f32
    store %c, %y[%i] : f32
  }
  %twice = add %total, %total : f32
  return %u, %u, %twice, %n : f32[?], f32[?], f32, index
}

vyre.func @tickets(%next: read_write u32[1], %y: write u32[%n]) {
  %first = const 0 : index
  %one = const 1 : u32
  map (%i) in (%n) {
    %ticket = atomic_add %one, %next[%first] : u32
    store %ticket, %y[%i] : u32
  }
}
)";

using Route = std::array<const char *, 3>;

static const Program &getProgram() {
  static const Program program =
      expectValue(Program::parse(programs, "seams.mlir"));
  return program;
}

static std::unique_ptr<Placer> createPlacer(const char *entry = "seams") {
  return expectValue(
      Placer::create(getProgram(), {.entry = entry}, {"cpu", "spirv"}));
}

static std::vector<Buffer> makeArguments(int64_t size, float limit = 1e9F) {
  Buffer x = makeBuffer(DataType::F32, {size});
  auto gapped = std::make_shared<std::vector<float>>(2 * size + 1, 0.25F);
  for (int64_t i = 0; i < size; ++i) {
    x.setBits(i, std::bit_cast<uint32_t>(static_cast<float>(i % 7) / 3 - 0.5F));
    (*gapped)[2 * i] = static_cast<float>(i % 11) / 7;
  }
  return {x,
          expectValue(
              Buffer::wrap(DataType::F32, {size}, gapped->data(), {2}, gapped)),
          limit};
}

/// The digest of the outputs, or the error.
static std::string run(const Executable &executable,
                       const std::vector<Buffer> &arguments) {
  Result<std::vector<Buffer>> outputs = executable.run(arguments);
  if (!outputs)
    return outputs.error().str();
  outputs->push_back(arguments[1]);
  return *getDigest(*outputs);
}

static std::string runReference(const std::vector<Buffer> &arguments) {
  registerReferenceBackend();
  return run(*expectValue(expectValue(openBackend("reference"))
                              ->compile(getProgram(), {.entry = "seams"})),
             arguments);
}

/// A placer whose profile makes each route the best at its size.
static std::unique_ptr<Placer> steer(const std::map<int64_t, Route> &routes) {
  std::unique_ptr<Placer> placer = createPlacer();
  Profile profile = expectValue(Profile::parse(placer->getProfile(), "empty"));
  for (const auto &[size, route] : routes) {
    Workload workload;
    for (std::string_view wanted : route) {
      Times &times = workload.stages.emplace_back();
      for (const char *backend : {"cpu", "spirv"})
        workload.whole[backend] += times[backend] = backend == wanted ? 1 : 99;
    }
    for (const char *buffer : {"%x", "%y", "b4", "b5", "b6", "b7", "b8"})
      workload.uploads[buffer] = workload.downloads[buffer] = {{"spirv", 1}};
    profile.add({{size}, {size}, {}}, workload);
  }
  expectValue(placer->addProfile(profile.print(), "given"));
  return placer;
}

/// The placed Plan's own steps.
static std::string getSteps(const Executable &executable) {
  std::string text = executable.explain();
  return text.substr(0, text.find("decision: "));
}

static bool has(const std::string &text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("a Plan that mixes cpu and spirv gives the reference's bytes") {
  for (Route route :
       {Route{"cpu", "spirv", "cpu"}, Route{"spirv", "cpu", "spirv"},
        Route{"spirv", "spirv", "cpu"}, Route{"cpu", "spirv", "spirv"}}) {
    auto placed = expectValue(steer({{100, route}})->place({}));
    std::string steps = getSteps(*placed);
    INFO(steps);
    CHECK(placed->getBackends().size() == 2);
    CHECK(has(steps, std::string("2 on ") + route[2]));
    CHECK(has(steps, route[0] == std::string_view(route[1])
                         ? std::string("run stages 0 to 1 on spirv")
                         : std::string("run stage 0 on ") + route[0]));
    CHECK_FALSE(has(steps, "tap"));
    CHECK_FALSE(has(steps, "if "));
    for (int64_t size : {0, 1, 1000, 1000, 77})
      CHECK(run(*placed, makeArguments(size)) ==
            runReference(makeArguments(size)));
    std::string failure = run(*placed, makeArguments(50, 0));
    CHECK(has(failure, "too much"));
    CHECK(failure == runReference(makeArguments(50, 0)));
    expectError(placed->run({1.0F}), ErrorCode::InvalidArgument, "3 arguments");
  }
}

TEST_CASE("what passes between neighbours on a device never leaves it") {
  auto placer = steer({{100, {"cpu", "spirv", "spirv"}}});
  CHECK(getSteps(*expectValue(placer->place({}))) ==
        "placed plan seams\n"
        "  run stage 0 on cpu (%x, %y) -> s4, b5, s6\n"
        "  copy %y to spirv\n"
        "  copy b5 to spirv\n"
        "  run stages 1 to 2 on spirv (%y, %limit, s4, b5, s6) -> b7, s9\n"
        "  copy %y to the host\n"
        "  copy b7 to the host\n");
}

TEST_CASE("a result is the caller's, and threads may share a placed program") {
  auto placed = expectValue(steer({{9, {"cpu", "spirv", "spirv"}}})->place({}));
  std::vector<Buffer> arguments = makeArguments(40);
  std::vector<Buffer> kept = expectValue(placed->run(arguments));
  Bits before = getBits(kept[0]);
  CHECK(getBits(expectValue(placed->run(arguments))[0]) != before);
  CHECK(getBits(kept[0]) == before);
  CHECK(kept[0].getBytes().data() != kept[1].getBytes().data());

  std::array<std::string, 4> digests;
  std::vector<std::jthread> threads;
  threads.reserve(digests.size());
  for (std::string &digest : digests)
    threads.emplace_back(
        [&, own = makeArguments(300)] { digest = run(*placed, own); });
  threads.clear();
  for (const std::string &digest : digests)
    CHECK(digest == runReference(makeArguments(300)));
}

TEST_CASE("one size test picks the device, and taps show which") {
  auto placer =
      steer({{10, {"cpu", "cpu", "cpu"}}, {1010, {"spirv", "spirv", "spirv"}}});
  CHECK(getSteps(*expectValue(placer->place({}))) ==
        "placed plan seams\n"
        "  if count %x >= 511\n"
        "    run stages 0 to 2 on spirv (%x, %y, %limit) -> b7, b7, s9, %n\n"
        "  else\n"
        "    run stages 0 to 2 on cpu (%x, %y, %limit) -> b7, b7, s9, %n\n");

  for (bool stageByStage : {false, true}) {
    auto tapped = expectValue(placer->place({Taps::Counts, stageByStage}));
    for (int64_t size : {0, 100, 2000})
      CHECK(run(*tapped, makeArguments(size)) ==
            runReference(makeArguments(size)));
    std::string trace = tapped->getTrace();
    INFO(trace);
    CHECK(has(trace, R"("stage 1 on cpu":2)"));
    CHECK(has(trace, R"("stage 1 on spirv":1)"));
    CHECK(has(trace, R"("copy %y to spirv":1)"));
    CHECK(has(trace, R"("traceEvents":[])"));
  }
}

TEST_CASE("measuring times every stage and copy, and changes no argument") {
  auto placer = createPlacer();
  std::vector<Buffer> arguments = makeArguments(64);
  expectValue(placer->measure(arguments));
  CHECK(getBits(arguments[1]) == getBits(makeArguments(64)[1]));
  expectError(placer->measure(makeArguments(9, 0)), ErrorCode::CheckFailed);

  Profile profile = expectValue(Profile::parse(placer->getProfile(), "own"));
  REQUIRE(profile.workloads.size() == 1);
  const Workload &workload = profile.workloads.at({{64}, {64}, {}});
  CHECK(workload.whole.size() == 2);
  REQUIRE(workload.stages.size() == 3);
  for (const Times &times : workload.stages)
    CHECK(times.size() == 2);
  CHECK(workload.uploads.size() == 4);
  CHECK(workload.downloads.at("%y").contains("spirv"));

  expectError(createPlacer("tickets")->addProfile(profile.print(), "p"),
              ErrorCode::InvalidArgument, "program was");
  profile.workloads.begin()->second.stages.pop_back();
  expectError(placer->addProfile(profile.print(), "p"), ErrorCode::InvalidFile,
              "3 parameters and 2 stages");
}

TEST_CASE("a program that is not deterministic is never moved") {
  auto placer = createPlacer("tickets");
  Profile profile = expectValue(Profile::parse(placer->getProfile(), "empty"));
  Times times{{"cpu", 1000}, {"spirv", 1}};
  profile.add({{1}, {100}}, {.whole = times, .stages = {times}});
  expectValue(placer->addProfile(profile.print(), "given"));
  std::string text = expectValue(placer->place({}))->explain();
  CHECK(has(text, "stays on cpu, since it is not deterministic"));
  CHECK_FALSE(has(text, "spirv"));
}

namespace {
/// `cpu` under another name, which refuses any program that has an `fma`.
class Picky final : public Backend {
  std::string getName() const override { return "picky"; }
  std::string getDeviceName() const override { return "a test's device"; }
  std::string getDriverVersion() const override { return "1"; }
  bool supports(const OpQuery &query) const override {
    return query.op != "fma";
  }
  Result<std::unique_ptr<Executable>>
  compile(const Program &program,
          const CompileOptions &options) const override {
    if (has(program.print(), " fma "))
      return Error{ErrorCode::UnsupportedByBackend, "it has no fma"};
    return expectValue(openBackend("cpu"))->compile(program, options);
  }
};
} // namespace

TEST_CASE("a stage goes only to a backend that supports it") {
  for (const char *name : {"picky", "as picky"})
    expectValue(registerBackend(
        name, [](const DeviceOptions &) { return std::make_unique<Picky>(); }));
  CompileOptions options{.entry = "seams"};
  auto placer =
      expectValue(Placer::create(getProgram(), options, {"picky", "cpu"}));
  Profile profile = expectValue(Profile::parse(placer->getProfile(), "empty"));
  Times times{{"picky", 1}, {"cpu", 99}};
  profile.add({{5}, {5}, {}}, {.whole = {{"picky", 3}, {"cpu", 297}},
                               .stages = {times, times, times}});
  expectValue(placer->addProfile(profile.print(), "given"));
  auto placed = expectValue(placer->place({}));
  CHECK(has(getSteps(*placed), "run stages 0 to 1 on picky"));
  CHECK(has(getSteps(*placed), "run stage 2 on cpu"));
  CHECK(run(*placed, makeArguments(30)) == runReference(makeArguments(30)));

  expectError(
      expectValue(Placer::create(getProgram(), options, {"picky", "as picky"}))
          ->place({}),
      ErrorCode::UnsupportedByBackend, "picky: it has no fma");
}
