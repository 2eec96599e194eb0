// The decisions, from profiles that are given. Nothing here runs or is timed.

#include "backends/placement/Decide.h"
#include "tests/ir/core/Expect.h"

#include <random>

using namespace vyre;
using namespace vyre::placement;
using namespace vyre::test;

/// Three stages in a row: %x -> b1 -> b2 -> b3, which is the result.
static Graph makeChain() {
  Graph graph{{"chain", {{"x", DataType::F32, true, {{}}}}}};
  graph.data = {{"%x", true}, {"b1", true}, {"b2", true}, {"b3", true}};
  for (DatumId id = 0; id < 3; ++id)
    graph.stages.push_back({"map", {}, {{id}, {}, {id + 1}}});
  graph.results = {3};
  return graph;
}

static std::vector<Candidate> makeCandidates() {
  return {{"cpu", hostMemory, false, {true, true, true}},
          {"gpu", 2, true, {true, true, true}}};
}

using Three = std::array<double, 3>;

static Workload makeWorkload(Three cpu, Three gpu, double copy) {
  Workload workload{.whole = {{"cpu", cpu[0] + cpu[1] + cpu[2]},
                              {"gpu", gpu[0] + gpu[1] + gpu[2] + 2 * copy}}};
  for (size_t stage = 0; stage < 3; ++stage)
    workload.stages.push_back({{"cpu", cpu[stage]}, {"gpu", gpu[stage]}});
  for (const Datum &datum : makeChain().data)
    workload.uploads[datum.name] =
        workload.downloads[datum.name] = {{"gpu", copy}};
  return workload;
}

static const Workloads::value_type small{
    {{100}}, makeWorkload({1, 1, 1}, {10, 10, 10}, 5)};
/// No stage gains as much as its own two copies cost, but the three do.
static const Workloads::value_type large{
    {{10'100}}, makeWorkload({100, 100, 100}, {23, 20, 20}, 100)};

static Choice choose(const Workloads &workloads,
                     const std::vector<Candidate> &given = makeCandidates()) {
  Decision decision = decide(makeChain(), given, workloads, false);
  REQUIRE(decision.choices.size() == 1);
  return decision.choices[0];
}

TEST_CASE("sizes on one side of the crossover leave no test") {
  CHECK(choose({small}).route == Route{0, 0, 0});
  CHECK(choose({large}).route == Route{1, 1, 1});
  Choice two = choose({small, {{{200}}, small.second}});
  CHECK(two.route == Route{0, 0, 0});
  CHECK_FALSE(two.test);
}

TEST_CASE("sizes on both sides leave one test, at the crossover") {
  Choice choice = choose({small, large});
  CHECK(choice.route == Route{0, 0, 0});
  CHECK(choice.large == Route{1, 1, 1});
  // The GPU is 37 behind at 100, and 37 ahead at 10,100.
  CHECK(choice.test.value_or(SizeTest{}).threshold == 5101);
}

TEST_CASE("stages that decide alone miss what they gain together") {
  Decision decision = decide(makeChain(), makeCandidates(), {large}, true);
  REQUIRE(decision.choices.size() == 3);
  for (const Choice &choice : decision.choices)
    CHECK(choice.route == Route{0});
}

TEST_CASE("a stage moves only if it gains more than the copies cost") {
  auto withCopies = [](double copy) {
    return choose({{{{1}}, makeWorkload({900, 10, 900}, {10, 200, 10}, copy)}});
  };
  CHECK(withCopies(10).route == Route{1, 0, 1});
  CHECK(withCopies(100).route == Route{1, 1, 1});
}

TEST_CASE("one slow run of the whole program buys no seam") {
  Workload noisy = makeWorkload({120, 900, 900}, {10, 10, 10}, 100);
  noisy.whole["gpu"] *= 2;
  CHECK(choose({{{{1}}, noisy}}).route == Route{1, 1, 1});
}

TEST_CASE("a time in the profile does not make a backend support a stage") {
  std::vector<Candidate> candidates = makeCandidates();
  candidates[1].supports[2] = false;
  CHECK(choose({{{{1}}, makeWorkload({90, 90, 90}, {1, 1, 1}, 1)}}, candidates)
            .route == Route{1, 1, 0});
}

TEST_CASE("with no times, the size is tested only if there is an accelerator") {
  Choice guessed = choose({});
  CHECK(guessed.route == Route{0, 0, 0});
  CHECK(guessed.test.has_value());
  CHECK(guessed.large == Route{1, 1, 1});

  std::vector<Candidate> candidates = makeCandidates();
  candidates[1].isAccelerator = false;
  CHECK_FALSE(choose({}, candidates).test);
  candidates[0].supports[1] = candidates[1].supports[0] = false;
  CHECK(choose({}, candidates).route == Route{0, 1, 0});
}

TEST_CASE("with no times, whatever gives the size of the work is tested") {
  auto findTested = [](Parameter parameter) {
    Graph graph = makeChain();
    graph.signature.parameters = {std::move(parameter)};
    return decide(graph, makeCandidates(), {}, false).choices[0].test;
  };
  CHECK(findTested({"n", DataType::Index}));
  CHECK(findTested({"x", DataType::F32, true, {{.size = 1 << 24}}}));
  CHECK_FALSE(findTested({"x", DataType::F32, true, {{.size = 4}}}));
  CHECK_FALSE(findTested({"seed", DataType::U64}));
}

TEST_CASE("no route beats the chosen one by more than the margin") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  std::mt19937 random(1);
  auto draw = [&] { return static_cast<double>(random() % 100 + 1); };
  for (int round = 0; round < 300; ++round) {
    std::array<Three, 2> times{Three{draw(), draw(), draw()},
                               Three{draw(), draw(), draw()}};
    double copy = draw() / 4;
    auto price = [&](const Route &route) {
      double cost = route[0] * copy + route[2] * copy;
      for (size_t stage = 0; stage < 3; ++stage)
        cost += times[route[stage]][stage] +
                (stage != 0 && route[stage] != route[stage - 1] ? copy : 0);
      return cost;
    };
    double chosen =
        price(choose({{{{1}}, makeWorkload(times[0], times[1], copy)}}).route);
    for (unsigned bits = 0; bits < 8; ++bits)
      REQUIRE(chosen <= 1.05 * price({bits & 1, bits >> 1 & 1, bits >> 2}));
  }
}

TEST_CASE("profiles merge in any order, and survive being written") {
  Profile first{{{"cpu", "a \"chip\""}}, {{"f", "fast"}}, {small, large}};
  Profile second{first.fingerprint,
                 {},
                 {{small.first, makeWorkload({2, 0.5, 1}, {10, 10, 10}, 4)}}};
  Profile forwards = first, backwards = second;
  expectValue(forwards.merge(second, "second"));
  expectValue(backwards.merge(first, "first"));
  CHECK(forwards.print() == backwards.print());

  Profile read = expectValue(Profile::parse(forwards.print(), "p.json"));
  CHECK(read.print() == forwards.print());
  CHECK(read.variants.at("f") == "fast");
  const Workload &merged = read.workloads.at(small.first);
  CHECK(merged.runs == 2);
  CHECK(merged.stages[0].at("cpu") == 1);
  CHECK(merged.stages[1].at("cpu") == 0.5);
  CHECK(merged.uploads.at("b1").at("gpu") == 4);
}

TEST_CASE("a stale profile is not merged, and each change is named") {
  Profile current{{{"cpu", "new"}, {"program", "p"}, {"nvvm", "card"}}};
  Profile old{{{"cpu", "old"}, {"program", "p"}}, {}, {small}};
  Error error = expectError(current.merge(old, "p.json"),
                            ErrorCode::InvalidArgument, "p.json");
  REQUIRE(error.notes.size() == 2);
  CHECK(error.notes[0].message == R"(cpu was "old", and is now "new")");
  CHECK(error.notes[1].message == R"(nvvm was absent, and is now "card")");
  CHECK(current.workloads.empty());
}

TEST_CASE("a damaged profile is refused, and the fault is named") {
  std::string good = Profile{{}, {}, {small}}.print();
  auto refuse = [&](std::string_view from, std::string_view to,
                    std::string_view words) {
    std::string text = good;
    text.replace(text.find(from), from.size(), to);
    expectError(Profile::parse(text, "p.json"), ErrorCode::InvalidFile, words);
  };
  refuse("\"vyre_profile\": 1", "\"vyre_profile\": 0", "must be a version");
  refuse("vyre_profile", "other", "profile.vyre_profile");
  refuse("\"runs\": 1", "\"runs\": 0", "profile.workloads[0].runs");
  refuse("[[100]]", "[[-1]]", "a size is negative");
  refuse("3.000", "-3", "a time is negative");
  refuse("3.000", "1e999", "too large");
  refuse("3.000", "\"3\"", "profile.workloads[0].whole.cpu");
  expectError(Profile::parse(std::string(1'000'000, '['), "p.json"),
              ErrorCode::LimitExceeded, "nests more than 64");
  for (size_t size = 0; size + 1 < good.size(); ++size)
    REQUIRE_FALSE(Profile::parse(good.substr(0, size), "p.json"));
}
