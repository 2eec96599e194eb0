#include "tests/ir/core/Expect.h"

#include <vyre/dyn/Builder.h>

#include <filesystem>
#include <set>

using namespace vyre;
using namespace vyre::dyn;
using namespace vyre::test;

static Program parse(std::string_view text) {
  return expectValue(Program::parse(text, "text"));
}

static std::set<Opcode> getOpcodes(const Function &function) {
  std::set<Opcode> opcodes;
  walk(function.body, [&](const Node &node) { opcodes.insert(node.opcode); });
  return opcodes;
}

TEST_CASE("a tree holds all of a program") {
  std::vector<std::string> paths{"tests/dialects/syntax.mlir"};
  for (const auto &entry : std::filesystem::directory_iterator("spec/corpus"))
    if (entry.is_directory())
      paths.push_back(entry.path() / "program.mlir");
  REQUIRE(paths.size() > 10);
  for (const std::string &path : paths) {
    INFO(path);
    Program program = expectValue(Program::load(path));
    CHECK(expectValue(assemble(inspect(program))).print() == program.print());
  }
}

TEST_CASE("a node shows its lists, attributes and location") {
  Function function = inspect(parse(R"(vyre.func @f(%x: f32[%n], %v: f32) {
    %r = reduce halving (%i) in (%n) init(%v : f32) {
      %t = slice %x offsets [%i] sizes [%n] : f32[?]
      yield %v : f32
    } combine (%a, %b) { yield %b : f32 }
    %no = const false : bool
    check %no, 4294967295 "why"
  })"))
                          .functions.at(0);
  const Values &arguments = function.body.arguments;
  CHECK(function.getSizeNames() == std::vector<std::string>{"n"});
  CHECK(arguments[0].type.str() == "f32[?]");
  CHECK(arguments[1].kind == ExprKind::Parameter);

  const Node &reduce = function.body.nodes.at(0);
  CHECK(reduce.order == Order::Halving);
  CHECK(reduce.location.line == 2);
  CHECK(reduce.getList(0) == Values{arguments[2]});
  CHECK(reduce.getList(0)[0].kind == ExprKind::Size);
  CHECK(reduce.getList(1) == Values{arguments[1]});
  CHECK(reduce.getList(2).empty());
  const Node &slice = reduce.regions.at(0).nodes.at(0);
  CHECK(slice.getList(1) == reduce.regions[0].arguments);
  CHECK(slice.getList(3).empty());
  const Node &check = function.body.nodes.at(2);
  CHECK(check.numbers == std::vector<int64_t>{UINT32_MAX});
  CHECK(check.text == "why");
}

TEST_CASE(
    "an expanded entry has its permissions applied, and only primitives") {
  Program program = parse(R"(module attributes {vyre.allow = ["contract"]} {
    vyre.func @g(%x: f32) -> bool { %r = is_nan %x : f32  return %r : bool }
    vyre.func @f(%x: f32) -> bool {
      %p = mul %x, %x : f32
      %s = add %p, %x : f32
      %r = call @g(%s) : (f32) -> bool
      return %r : bool
    }})");
  CHECK(inspect(program).permissions == std::vector{Permission::Contract});
  std::set<Opcode> opcodes = getOpcodes(expectValue(expand(program)));
  opcodes.erase(Opcode::Mul);
  CHECK(opcodes == std::set{Opcode::Return, Opcode::Ne, Opcode::Fma});
  expectError(expand(program, "h"), ErrorCode::InvalidArgument, "'h'");
}

TEST_CASE("a damaged tree is refused") {
  Module whole = inspect(expectValue(Program::load("examples/histogram.mlir")));
  using Damage = void (*)(Node &);
  const Damage damages[] = {
      [](Node &node) { node.opcode = Opcode::NonExhaustive; },
      [](Node &node) { node.opcode = Opcode::Func; },
      [](Node &node) { node.opcode = Opcode::Slice; },
      [](Node &node) { node.opcode = Opcode::For; },
      [](Node &node) { node.operands.emplace_back(); },
      [](Node &node) { node.results.push_back({99, {DataType::F32, 33}}); },
      [](Node &node) { node.results.push_back({99}); },
      [](Node &node) { node.regions.emplace_back(); },
      [](Node &node) { node.numbers.push_back(-1); },
      [](Node &node) { node.text = "stray"; },
      [](Node &node) { node.order = Order::Blocked; }};
  for (Damage damage : damages)
    for (size_t i = 0; i < whole.functions[0].body.nodes.size(); ++i) {
      Module module = whole;
      Node &node = module.functions[0].body.nodes[i];
      damage(node);
      Result<Program> program = assemble(module);
      REQUIRE_FALSE(static_cast<bool>(program));
      CHECK(program.error().location.line != 0);
    }
}

TEST_CASE("the registry gives each op's kind, category and laws") {
  for (const OpRecord &record : getOpRecords()) {
    CHECK(findOpRecord(record.opcode) == &record);
    CHECK(findOpRecord(record.name) == &record);
    CHECK(record.needs.empty() == (record.category == Category::A));
  }
  const OpRecord &add = *findOpRecord(getOpcode(BinOp::Add));
  CHECK(add.kind == NodeKind::Binary);
  CHECK(add.hasLaw(AlgebraicLaw::Associative, DataType::I32));
  CHECK_FALSE(add.hasLaw(AlgebraicLaw::Associative, DataType::F32));
  CHECK_FALSE(add.supports(DataType::Bool));
  CHECK(findOpRecord(getOpcode(UnOp::Exp))->isComposition);
  CHECK(findOpRecord(getOpcode(AtomicOp::AtomicAdd))->kind == NodeKind::Atomic);
  CHECK(findOpRecord("yield")->kind == NodeKind::Terminator);
  CHECK(findOpRecord("matmul")->inputs.at(2).access == BufferAccess::Write);
  CHECK(findOpRecord("nothing") == nullptr);
  CHECK(findOpRecord(Opcode::None) == nullptr);
}

TEST_CASE("a variable in a loop is carried, as in text") {
  Builder b;
  b.beginFunction("f");
  Value x = b.addParameter({"x", DataType::F32, true, {{.name = "n"}}});
  Variable sum = b.declare(b.literal(DataType::F32, "0.5"));
  Variable scratch = b.declare(b.constant(DataType::F32, 0));
  Value i = b.beginFor(b.constant(DataType::Index, 0), b.getSize(x, 0));
  b.write(scratch, b.apply(Opcode::Load, {x, i}));
  b.write(sum, b.apply(Opcode::Add, {b.read(sum), b.read(scratch)}));
  b.end();
  b.end({b.read(sum)});
  CHECK(expectValue(b.finish()).print() == parse(R"(
    vyre.func @f(%x: f32[%n]) -> f32 {
      %half = const 0.5 : f32
      %zero = const 0 : index
      %r = for %i = %zero to %n carry(%sum = %half : f32) {
        %v = load %x[%i] : f32
        %next = add %sum, %v : f32
        yield %next : f32
      }
      return %r : f32
    })")
                                               .print());
}

TEST_CASE("misuse of the builder is an error at the frontend's location") {
  using Misuse = void (*)(Builder &, Value);
  const std::pair<const char *, Misuse> cases[] = {
      {"value is missing", [](Builder &b, Value) { b.beginIf({}); }},
      {"variable is missing", [](Builder &b, Value) { b.read({}); }},
      {"no op 7777", [](Builder &b, Value) { b.apply(Opcode{7777}, {}); }},
      {"of its own", [](Builder &b, Value n) { b.apply(Opcode::Map, {n}); }},
      {"gives its type",
       [](Builder &b, Value n) { b.apply(Opcode::Cast, {n}); }},
      {"gives its type", [](Builder &b, Value) { b.apply(Opcode::Pick, {}); }},
      {"gives its type",
       [](Builder &b, Value) { b.literal(DataType{99}, "1"); }},
      {"256", [](Builder &b, Value) { b.literal(DataType::U8, "256"); }},
      {"no finished function", [](Builder &b, Value) { b.call("f", {}); }},
      {"no further region", [](Builder &b, Value) { b.next(); }},
      {"to break", [](Builder &b, Value) { b.breakLoop(); }},
      {"never ended", [](Builder &b, Value n) { b.beginFor(n, n); }},
      {"takes a parallel form",
       [](Builder &b, Value n) { b.beginForm(Opcode::Add, {n}); }},
      {"no function is being built",
       [](Builder &b, Value n) {
         b.end();
         b.declare(n);
       }},
      {"is not defined on index",
       [](Builder &b, Value n) {
         b.apply(Opcode::Sqrt, {n});
         b.end();
       }},
      {"assigns index to a variable of u8",
       [](Builder &b, Value n) {
         b.write(b.declare(b.constant(DataType::U8, 0)), n);
       }},
      {"has a further region",
       [](Builder &b, Value n) {
         b.end(b.beginForm(Opcode::Reduce, {n}, {n}));
       }},
      {"cannot jump",
       [](Builder &b, Value) {
         b.beginWhile();
         b.breakLoop();
       }},
      {"an earlier return gives (index)",
       [](Builder &b, Value n) {
         b.returnEarly({n});
         b.returnEarly({});
       }},
      {"nest more than 256",
       [](Builder &b, Value n) {
         for (int i = 0; i < 100'000; ++i)
           b.beginFor(n, n);
       }},
      {"nest more than 256", [](Builder &b, Value n) {
         Value equal = b.apply(Opcode::Eq, {n, n});
         for (int i = 0; i < 1000; ++i) {
           b.beginIf(equal);
           b.returnEarly({});
           b.end();
         }
         b.end();
       }}};
  for (auto [words, misuse] : cases) {
    Builder b;
    b.beginFunction("f");
    Value n = b.addParameter({"n", DataType::Index});
    Location place{"query.sql", 3, 14};
    b.setLocation(place);
    misuse(b, n);
    Result<Program> program = b.finish();
    REQUIRE_FALSE(static_cast<bool>(program));
    CHECK(expectError(program, program.error().code, words).location == place);
  }
}
