// What the typed builder emits, and how it reports misuse.

#include "tests/ir/dsl/Run.h"

#include <vyre/vyre.h>

#include <cmath>
#include <fstream>
#include <sstream>
#include <thread>

using namespace vyre;
using namespace vyre::dsl;
using namespace vyre::test;

using Float = Expr<float>;

static int count(const Program &program, Opcode opcode) {
  int found = 0;
  walk(expectValue(dyn::expand(program)).body,
       [&](const dyn::Node &node) { found += node.opcode == opcode; });
  return found;
}

static Float energy() {
  auto x = input<float>("x", {"n"});
  Var<float> sum = 0;
  Var<float> element = 1;
  for (Index i : range(x.size())) {
    element = x(i);
    sum += element * element;
  }
  return sum;
}

TEST_CASE("an accumulation is the loop that text would have") {
  Program text = expectValue(Program::parse(R"(
    vyre.func @energy(%x: f32[%n]) -> f32 {
      %zero = const 0.0 : f32
      %first = const 0 : index
      %total = for %i = %first to %n carry(%sum = %zero : f32) {
        %v = load %x[%i] : f32
        %square = mul %v, %v : f32
        %next = add %sum, %square : f32
        yield %next : f32
      }
      return %total : f32
    })",
                                            "text"));
  Program built = expectValue(build("energy", energy));
  CHECK(built.print() == text.print());
  auto allowing = [&](Permission permission) {
    return expectValue(built.allow({&permission, 1}));
  };
  CHECK(count(allowing(Permission::Reassociate), Opcode::Reduce) == 1);
  CHECK(count(allowing(Permission::Contract), Opcode::Fma) == 1);
}

TEST_CASE("only a loop that may be left early becomes a while") {
  auto buildWith = [](void (*jump)(Site)) {
    return expectValue(build("f", [&](Index n) {
      for (Index i : range(n))
        for (Index j : range(n))
          when(i < j, [&] { jump(Site::current()); });
    }));
  };
  CHECK(count(buildWith(continueLoop), Opcode::For) == 2);
  CHECK(count(buildWith(breakLoop), Opcode::For) == 1);
  CHECK(count(buildWith(breakLoop), Opcode::While) == 1);
  CHECK(count(buildWith(breakLoop), Opcode::Alloc) == 0);
}

TEST_CASE("a loop with a break neither overflows nor runs backwards") {
  auto countTrips = [](int64_t lower, int64_t step) {
    Result<Program> program = build("f", [&] {
      Var<Idx> trips = 0;
      for (Index i : range(lower, INT64_MAX, step)) {
        trips += 1;
        when(trips == 9 || i == 0, [] { breakLoop(); });
      }
      return trips;
    });
    return run(program)[0].getBits();
  };
  CHECK(countTrips(INT64_MAX - 4, 3) == 2);
  CHECK(countTrips(5, 0) == 0);
  CHECK(countTrips(5, -1) == 0);
}

TEST_CASE("variables and elements copy and assign as in C++") {
  std::vector<int32_t> x{1, 2, 3};
  run(build("f",
            [](Array<int32_t, 1> a) {
              Expr first = a(0);
              a(0) = a(1);
              a(1) = first;
              Var u = a(2);
              Var v = u;
              u *= 10;
              std::swap(u, v);
              a(2) = v - u;
            }),
      {x});
  CHECK(x == std::vector{2, 1, 27});
}

TEST_CASE("a function may return early with the buffer that it returns last") {
  using Row = Array<Idx, 1>;
  Result<Program> program = build("f", [](Return<Row, Index> leave, Index n) {
    auto squares = alloc<Idx>(4);
    for (Index i : range(4)) {
      when(i == n, [&] { leave(squares, i); });
      squares(i) = i * i;
    }
    return std::tuple{squares, -1};
  });
  std::vector<Buffer> early = run(program, {int64_t{3}});
  CHECK(getBits(early[0]) == Bits{0, 1, 4, 0});
  CHECK(early[1].getBits() == 3);
  CHECK(run(program, {int64_t{7}})[1].getBits() == UINT64_MAX);
}

TEST_CASE("threads build at once") {
  std::string expected = expectValue(build("energy", energy)).print();
  std::string other;
  // The other thread builds while this one has a function open.
  Result<Program> program = build("energy", [&] {
    std::thread([&] { other = build("energy", energy)->print(); }).join();
    return energy();
  });
  CHECK(other == expected);
  CHECK(expectValue(program).print() == expected);
}

//===----------------------------------------------------------------------===//
// Misuse
//===----------------------------------------------------------------------===//

static unsigned blamed = 0;

/// Marks the line that the error must name.
static void here(Site site = Site::current()) { blamed = site.line(); }

template <typename Body>
static Error expectMisuse(std::string_view words, const Body &body) {
  Error error = expectError(build("f", body), ErrorCode::InvalidProgram, words);
  INFO(error.str());
  CHECK(error.location.file.ends_with("BuildTest.cpp"));
  CHECK(error.location.line == blamed);
  return error;
}

TEST_CASE("a value out of its scope is an error at its use") {
  std::optional<Index> kept;
  auto leak = [&](Index n) {
    for (Index i : range(n))
      kept.emplace(i);
  };
  const std::function<void(Index)> uses[] = {
      [&](Index n) { here(), n + *kept; },
      [&](Index) { here(), 2 * *kept; },
      [&](Index) { here(), -*kept; },
      [&](Index n) { here(), void(*kept == n); },
      [&](Index n) { here(), min(n, *kept); },
      [&](Index n) { here(), alloc<Idx>(n)(*kept) = 1; },
      [&](Index n) { here(), alloc<Idx>(n)(0) += *kept; },
      [&](Index) { here(), Var<Idx>(0) += *kept; },
      [&](Index) { here(), sum(*kept, [](Index i) { return i; }); }};
  for (const auto &use : uses) {
    Error error = expectMisuse("outside the region", [&](Index n) {
      leak(n);
      use(n);
    });
    CHECK(error.notes.at(0).location.line < blamed);
    expectMisuse("another function or builder", use);
  }

  here(), *kept + *kept;
  expectMisuse("no function is being built", [] {});
  expectValue(build("f", [] {}));
}

TEST_CASE("a rule that C++ cannot see is an error at the line that breaks it") {
  expectMisuse("300", [](Expr<uint8_t> x) { here(), x + 300; });
  expectMisuse("range of f16", [](Expr<F16> x) { here(), x + 65520.0; });
  expectMisuse("range of f32", [](Float x) { here(), x + -1e300; });
  CHECK(build("f", [](Expr<F16> x) { return x + 65519.0 + INFINITY + 1e-30; }));
  expectMisuse("would be the entry",
               [] { here(), define(getBuilder(), "main", [] {}); });
  expectError(build("", [] {}), ErrorCode::InvalidProgram, "needs a name");
  expectMisuse("is index, not f32",
               [](Index n) { here(), Float(n.getValue()); });
  expectMisuse("must stand in a 'dispatch'", [] { here(), barrier(); });
  expectMisuse("reads 'y', which is write-only", [] {
    auto y = output<float>("y", {4});
    here(), y(0) += 1;
  });
  expectMisuse("cannot assign a variable from outside", [](Index n) {
    Var total = n;
    Var other = n;
    for ([[maybe_unused]] Index i : parallel(n))
      here(), total = other;
  });
  expectMisuse("'map' cannot jump", [](Return<> leave, Index n) {
    for (Index i : parallel(n))
      when(i > 3, [&] { here(), leave(); });
  });
  expectMisuse("use breakLoop()", [](Index n) {
    for (here(); [[maybe_unused]] Index i : range(n))
      break;
  });
  expectMisuse("the same buffers", [](Return<Array<float, 1>> leave, Index n) {
    when(n > 0, [&] { leave(alloc<float>(n)); });
    here(), leave(alloc<float>(1));
  });
  expectMisuse("has no field", [] { here(), Elements("none").size(); });
  expectMisuse("its 'into' lacks", [] {
    Elements set("n");
    auto x = set.field<float>("x");
    auto y = set.field<float>("y");
    set.pairwise(into(x),
                 [&](const Partner &a, const Partner &) { here(), a[y] += 1; });
  });
  expectMisuse("names a field twice", [] {
    Elements set("n");
    auto x = set.field<float>("x");
    here(), set.pairwise(into(x, x), [](const Partner &, const Partner &) {});
  });
}

TEST_CASE("a frontend's location replaces that of the C++ code") {
  Location place{"model.lang", 7, 2};
  auto body = [](Expr<uint8_t> x) { here(), x + 256; };
  {
    Located located(place);
    CHECK(expectError(build("f", body), ErrorCode::InvalidProgram).location ==
          place);
  }
  expectMisuse("256", [&](Expr<uint8_t> x) {
    (void)Located(place);
    body(x);
  });
}

TEST_CASE("an exception from a body leaves the thread able to build") {
  CHECK_THROWS_AS((void)build("f",
                              [](Index n) {
                                for ([[maybe_unused]] Index i : range(n))
                                  throw std::runtime_error("stop");
                              }),
                  std::runtime_error);
  expectValue(build("energy", energy));
}

//===----------------------------------------------------------------------===//
// Kernels and relations
//===----------------------------------------------------------------------===//

using Step = Kernel<AnyWorkgroup, Float, Float>;

static Program launchAround(const Step &step) {
  return expectValue(build("f", [&](Array<float, 1> x) {
    launch(load<Workgroup<8, 4>>(x) | step | store(x), x.size());
  }));
}

TEST_CASE(
    "composition is associative, has an identity, and makes one dispatch") {
  Step f = map([](Float x) { return x * 2; });
  Step g = map([](Float x) { return x + 1; });
  Step h = emit([](Float x) { check(x != 0, 1); });
  auto text = [](const Step &step) { return launchAround(step).print(); };
  CHECK(text((f | g) | h) == text(f | (g | h)));
  CHECK(text(identity<Float>() | f) == text(f));
  CHECK(text(f | identity<Float>()) == text(f));
  CHECK(text(f | g) != text(g | f));

  Program chain = launchAround(f | g | h);
  CHECK(count(chain, Opcode::Dispatch) == 1);
  CHECK(count(chain, Opcode::Store) == 1);
  CHECK(count(chain, Opcode::Alloc) == 0);
}

TEST_CASE("a launch visits each index below its count once") {
  auto visit = [](auto workgroup, int64_t n) {
    std::vector<uint32_t> visits(70);
    run(build("f",
              [&](Array<uint32_t, 1> counts) {
                launch(withIndex<Unit, decltype(workgroup)>() |
                           map([&](const std::tuple<Index, Unit> &at) {
                             atomicAdd(counts(std::get<0>(at)), 1);
                             return Unit();
                           }),
                       n);
              }),
        {visits});
    std::vector<uint32_t> expected(70);
    std::fill_n(expected.begin(), std::max<int64_t>(n, 0), 1);
    CHECK(visits == expected);
  };
  for (int64_t n : {-3, 0, 1, 24, 49}) {
    visit(Workgroup<4, 3, 2>(), n);
    visit(Workgroup<1>(), n);
    visit(AnyWorkgroup(), n);
  }
}

TEST_CASE("a callable on the right of && or || runs only if it decides") {
  auto program =
      build("f", [](Expr<bool> x, Expr<bool> y, Array<int32_t, 1> runs) {
        auto note = [&](int which) {
          return [&, which] {
            runs(which) += 1;
            return y;
          };
        };
        return std::tuple{x && note(0), x || note(1)};
      });
  for (bool x : {false, true})
    for (bool y : {false, true}) {
      std::vector<int32_t> runs(2);
      std::vector<Buffer> results = run(program, {x, y, runs});
      CHECK(expectValue(results[0].get<bool>()) == (x && y));
      CHECK(expectValue(results[1].get<bool>()) == (x || y));
      CHECK(runs == std::vector<int32_t>{x, !x});
    }
}

TEST_CASE("an output may be passed to a function that never reads it") {
  auto buildCalls = [](bool reads) {
    return build("f", [&] {
      auto put = define(getBuilder(), "put", [&](Array<float, 1> y) {
        y.slice(1, 1)(0) = reads ? Float(y(0)) : Float(7);
      });
      auto forward =
          define(getBuilder(), "forward", [&](Array<float, 1> y) { put(y); });
      forward(output<float>("y", {4}).slice(2, 2));
    });
  };
  std::vector<float> y(4);
  run(buildCalls(false), {y});
  CHECK(y == std::vector<float>{0, 0, 0, 7});
  expectError(buildCalls(true), ErrorCode::InvalidProgram, "'y'");
}

TEST_CASE("a function that takes an output may have variants") {
  Program program = expectValue(build("f", [] {
    dyn::Builder &builder = getBuilder();
    auto writing = [](float value) {
      return [=](Array<float, 1> y) { y(0) = value; };
    };
    auto inner = define(builder, "inner", writing(1));
    defineVariant(builder, inner, "early", writing(2));
    auto put = define(builder, "put", writing(3));
    put(output<float>("y", {1}));
    defineVariant(builder, put, "late", [&](Array<float, 1> y) { inner(y); });
    inner(alloc<float>(1));
  }));
  std::vector<float> y(1);
  run(selectVariants(program, {{"put", "late"}, {"inner", "early"}}), {y});
  CHECK(y[0] == 2);
}

TEST_CASE("bind gives the next kernel the first one's output") {
  std::vector<float> x{1, 2, 3}, y{10, 20, 30};
  run(build("f",
            [](Array<const float, 1> a, Array<float, 1> b) {
              launch(load(a).andThen([&](Float u) {
                return load(b) | map([=](Float v) { return v - u; });
              }) | store(b),
                     a.size());
            }),
      {x, y});
  CHECK(y == std::vector<float>{9, 18, 27});
}

TEST_CASE("running a kernel gives its value and its statements, in order") {
  expectValue(build("f", [](Array<float, 1> x, Index i, Float v) {
    auto [value, statements] =
        (emit([&](Float u) { x(i) = u; }, [](Float u) { check(u == u, 1); }) |
         map([](Float u) {
           return -u;
         })).run(i, v);
    std::vector<Opcode> opcodes;
    opcodes.reserve(statements.size());
    for (const dyn::Node &node : statements)
      opcodes.push_back(node.opcode);
    CHECK(opcodes ==
          std::vector{Opcode::Store, Opcode::Eq, Opcode::Check, Opcode::Neg});
    CHECK(statements.back().results[0] == value.getValue());
  }));
}

TEST_CASE("a pairwise rule sees old values, and may update under a condition") {
  std::vector<int32_t> score{5, 1, 3};
  std::vector<float> untouched(3, -0.0F);
  run(build("f",
            [] {
              Elements players("players");
              auto points = players.field<int32_t>("points");
              auto other = players.field<float>("other");
              players.pairwise(into(points, other), [&](Partner a, Partner b) {
                when(a[points] > b[points], [&] {
                  a[points] += b[points];
                  b[points] -= 10;
                });
              });
            }),
      {score, untouched});
  CHECK(score == std::vector{9, -9, -7});
  CHECK(getBits(untouched) == Bits(3, 0x80000000));
}

//===----------------------------------------------------------------------===//
// The tutorial
//===----------------------------------------------------------------------===//

static std::string readFile(const std::string &path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

TEST_CASE("the tutorial's code is that of the examples") {
  std::string tutorial = readFile("docs/tutorial.md");
  std::string code;
  for (std::string name : {"tutorial", "chain", "nbody"})
    code += readFile("examples/" + name + ".cpp");
  int blocks = 0;
  for (size_t at = 0; (at = tutorial.find("```cpp\n", at)) != tutorial.npos;) {
    at = tutorial.find('\n', at);
    std::string block = tutorial.substr(at, tutorial.find("```", at) - at);
    CHECK_MESSAGE(code.find(block) != code.npos, block);
    ++blocks;
  }
  CHECK(blocks > 0);
}
