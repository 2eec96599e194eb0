// The headers of dyn/.

#include "Check.h"

#include <vyre/Backend.h>
#include <vyre/dyn/Builder.h>
#include <vyre/dyn/Registry.h>
#include <vyre/dyn/Tree.h>

using namespace vyre;
using namespace vyre::dyn;
using enum DataType;

static int64_t run(const Program &program, int64_t argument) {
  auto executable = *(*openBackend("reference"))->compile(program);
  return *executable->run({argument})->at(0).get<int64_t>();
}

static void checkRegistry() {
  static_assert(getOpcode(UnOp::Neg) == Opcode::Neg &&
                getOpcode(BinOp::Add) == Opcode::Add &&
                getOpcode(AtomicOp::AtomicOr) == Opcode::AtomicOr);
  CHECK(getOpRecords()[0].opcode == Opcode::Func && !findOpRecord("no op"));
  const OpRecord &add = *findOpRecord(Opcode::AddSat);
  CHECK(findOpRecord("add_sat") == &add && add.name == "add_sat");
  CHECK(add.supports(U8) && !add.supports(F32) &&
        add.hasLaw(AlgebraicLaw::Commutative, U8));

  SlotRecord slot{"x", F32, 2, BufferAccess::Write};
  CHECK(slot.name == "x" && slot.type == F32 && slot.rank == 2u &&
        slot.access == BufferAccess::Write);
  LawRecord law{AlgebraicLaw::Identity, {U8}, {"0"}};
  CHECK(law.kind == AlgebraicLaw::Identity && law.types[0] == U8 &&
        law.arguments[0] == "0");
  OpRecord op{Opcode::Dot, "name",      "summary", NodeKind::Library,
              {1, 0},      Category::A, "needs",   true,
              {U8},        {slot},      {},        {law}};
  CHECK(op.opcode == Opcode::Dot && op.name == "name" &&
        op.summary == "summary" && op.kind == NodeKind::Library);
  CHECK(op.since == SpecVersion{1, 0} && op.category == Category::A &&
        op.needs == "needs" && op.isComposition);
  CHECK(op.types[0] == U8 && op.inputs.size() == 1 && op.outputs.empty() &&
        op.laws.size() == 1);
}

static void checkTree() {
  Type type{F32, 2};
  CHECK(type.element == F32 && type.rank == 2u && type.isBuffer() &&
        type.str() == "f32[?, ?]" && type != Type{F32});
  Value x{1, {I64}, ExprKind::Parameter}, y{2, {I64}};
  CHECK(x.id == 1 && x.type == Type{I64} && x.kind == ExprKind::Parameter &&
        x && x != y);
  Values both{x, y};
  CHECK(both.size() == 2 && both[1] == y && !both[2]);

  Node node{Opcode::Check,  {x},     {y}, {Region()}, {7}, "text",
            Order::Blocked, {"f", 3}};
  CHECK(node.opcode == Opcode::Check && node.operands[0] == x &&
        node.results[0] == y && node.regions.size() == 1);
  CHECK(node.numbers[0] == 7 && node.text == "text" &&
        node.order == Order::Blocked && node.location.line == 3);
  CHECK(node.getList(0)[0] == x);
  Variant variant{"f", "fast", true};
  CHECK(variant.function == "f" && variant.name == "fast" &&
        variant.isSelected);

  Region body{{x}, {{Opcode::Neg, {x}, {y}}, {Opcode::Return, {y}}}};
  CHECK(body.arguments[0] == x && body.nodes.size() == 2);
  Function function{{"f", {{"x", I64}}, {{I64}}}, body, true, std::nullopt};
  CHECK(function.signature.name == "f" && function.body.nodes.size() == 2 &&
        function.isGpuLegal && !function.variant);
  CHECK(function.getSizeNames().empty());
  Program program = *assemble(Module{{function}, {Permission::Contract}});
  CHECK(run(program, 5) == -5);
  Module module = inspect(program);
  CHECK(module.functions.size() == 1 &&
        module.permissions.at(0) == Permission::Contract);
  CHECK(expand(program, "f")->signature.name == "f");
  int negations = 0;
  walk(expand(program)->body,
       [&](const Node &each) { negations += each.opcode == Opcode::Neg; });
  CHECK(negations == 1);
}

/// Gives the builder's calls `site...`, which is a Site or nothing.
template <typename... S>
static void checkBuilder(S... site) {
  Builder b;
  b.beginFunction("half", site...);
  b.declareGpuLegal(site...);
  b.end({b.addParameter({"x", Index}, site...)}, site...);
  b.beginFunction("shifted");
  b.declareVariant({"half", "shifted", true}, site...);
  Value x = b.addParameter({"x", Index});
  b.end(
      {b.apply(Opcode::Shr, {x, b.constant(Index, 1, site...)}, {}, site...)});

  b.beginFunction("main");
  Value n = b.addParameter({"n", Index});
  Value zero = b.literal(Index, "0", site...), one = b.constant(Index, 1);
  b.beginIf(b.apply(Opcode::Lt, {n, zero}), site...);
  b.returnEarly({zero}, site...);
  b.next();
  b.end();

  Variable total = b.declare(zero, site...);
  auto addToTotal = [&](Value term) {
    b.write(total, b.apply(Opcode::Add, {b.read(total, site...), term}),
            site...);
  };
  addToTotal(b.beginFor(zero, n));
  b.continueLoop(site...);
  b.end();
  addToTotal(b.beginFor(one, n, n, site...));
  b.end();
  b.beginWhile(site...);
  b.next({b.literal(Bool, "true")}, site...);
  addToTotal(b.getSize(b.apply(Opcode::Alloc, {n}, {F32}), 0, site...));
  b.breakLoop(site...);
  b.end();

  b.beginForm(Opcode::Map, {n});
  b.end();
  Values indices = b.beginForm(Opcode::Reduce, {n}, {zero},
                               {.order = Order::Halving}, site...);
  Values pair = b.next(indices);
  addToTotal(b.end({b.apply(Opcode::Max, pair)})[0]);

  Values halved;
  std::vector<Node> nodes =
      b.record([&] { halved = b.call("half", {b.read(total)}, site...); });
  CHECK(nodes.size() == 1 && nodes[0].text == "half");
  b.end(halved);
  CHECK(b.getStatus());
  Program program = *b.finish();
  CHECK(run(program, 10) == (45 + 1 + 10 + 9) / 2 && run(program, -1) == 0);

  CHECK(!b.setLocation(Location{"source", 4}));
  b.fail("own", site...);
  CHECK(failsWith(b.finish(), ErrorCode::InvalidProgram) &&
        b.getStatus().error().location.line == 4);
}

void checkDynamic() {
  checkRegistry();
  checkTree();
  Attributes attributes{F32, {1}, "text", Order::Blocked};
  CHECK(attributes.type == F32 && attributes.numbers[0] == 1 &&
        attributes.text == "text" && attributes.order == Order::Blocked);
  CHECK(Variable{3}.id == 3);
  static_assert(std::is_same_v<Site, std::source_location>);
  checkBuilder();
  checkBuilder(Site::current());
}
