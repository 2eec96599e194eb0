// A case in Inputs/ is a program under these lines:
//
//   //! case NAME
//   //! allow PERMISSION ...   what it is granted, if anything
//   //! forms OUTLINE          the loops and forms that lifting leaves
//   //! refused KIND ...       why loops stay serial, if any do
//
// Sizes are drawn freely, so that they need not match and accesses leave their
// buffers. One named `rows` is drawn beyond the blocks of every order.

#include "dialects/lift/Lift.h"
#include "conform/cases/random/Nests.h"
#include "conform/outputs/Outputs.h"
#include "conform/reference/Reference.h"
#include "dialects/transforms/Passes.h"
#include "dialects/transforms/Tags.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/IR/Verifier.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

namespace {
struct LoopCase {
  std::map<StringRef, std::string> lines;
  std::string text;

  Entry prepare(std::string_view entry = "main") {
    std::string granted;
    if (entry == "main")
      for (StringRef name : llvm::split(lines["allow"], ' '))
        if (!name.empty())
          granted += (granted.empty() ? "\"" : ", \"") + name.str() + "\"";
    Result<Program> program = Program::parse(
        "module attributes {vyre.allow = [" + granted + "]} {" + text + "}",
        "case.mlir");
    REQUIRE_MESSAGE(program, program.error().str());
    return *prepareEntry(*program, entry);
  }
};
} // namespace

static std::vector<LoopCase> readCases(llvm::ArrayRef<StringRef> names) {
  static constexpr std::pair<StringRef, StringRef> files[] = {
#include "tests/LiftCases.inc"
  };
  std::vector<LoopCase> cases;
  for (auto [name, text] : files) {
    if (!llvm::is_contained(names, name))
      continue;
    for (StringRef line : llvm::split(text.substr(text.find("//!")), '\n')) {
      if (line.starts_with("//! case"))
        cases.emplace_back();
      if (line.consume_front("//! "))
        cases.back().lines[line.split(' ').first] = line.split(' ').second;
      else
        cases.back().text += line.str() + "\n";
    }
  }
  REQUIRE(!cases.empty());
  return cases;
}

/// Such as "map2{contract.fused}". The originals for failed tests are left out.
static std::string outline(mlir::Region &region) {
  std::vector<std::string> parts;
  for (mlir::Operation &op : region.getOps()) {
    if (op.getNumRegions() == 0)
      continue;
    std::string name = lookupOp(&op)->name.str();
    std::string inside = outline(op.getRegion(0));
    if (hasTag(&op, Tag::Versioned))
      name = "version";
    else if (hasTag(&op, Tag::Pieces))
      name = "pieces";
    else if (llvm::isa<IfOp>(op))
      name = std::exchange(inside, "") + outline(op.getRegion(1));
    else if (llvm::isa<MapOp>(op))
      name += std::to_string(op.getNumOperands());
    if (llvm::isa<ReduceOp, ContractOp, ScatterOp>(op)) {
      Order order = op.getAttrOfType<OrderAttr>("order").getValue();
      bool isFused = op.getRegion(1).empty();
      if (!isFused || order != Order::Sequential)
        name += "." + stringifyOrder(order).str();
      name += isFused ? ".fused" : "";
    }
    if (!name.empty())
      parts.push_back(inside.empty() ? name : name + "{" + inside + "}");
  }
  return llvm::join(parts, " ");
}

static void prepareToLift(const Entry &entry) {
  REQUIRE(succeeded(inlineCalls(*entry.module)));
  REQUIRE(succeeded(simplify(*entry.module)));
}

static Entry lift(Entry entry) {
  prepareToLift(entry);
  REQUIRE(succeeded(liftLoops(*entry.module)));
  REQUIRE(succeeded(mlir::verify(*entry.module)));
  return entry;
}

static std::vector<Buffer> drawInputs(const Signature &signature, unsigned run,
                                      Random &random) {
  std::map<std::string, int64_t> named{{"rows", random.between(4097, 4200)}};
  std::vector<Buffer> inputs;
  for (const Parameter &parameter : signature.parameters) {
    std::vector<int64_t> shape;
    shape.reserve(parameter.shape.size());
    for (const Dimension &axis : parameter.shape)
      shape.push_back(axis.size.value_or(
          axis.name.empty()
              ? random.between(0, 40)
              : named.emplace(axis.name, random.between(run == 0 ? 3 : 0, 6))
                    .first->second));
    Buffer &buffer =
        inputs.emplace_back(*Buffer::allocate(parameter.type, shape));
    for (int64_t i = 0; i < buffer.getElementCount(); ++i)
      buffer.setBits(i, !isFloat(parameter.type) || run % 4 == 2
                            ? fromInteger(parameter.type, random.between(-1, 6))
                        : run % 4 == 3 ? drawAny(parameter.type, random)
                                       : drawTame(parameter.type, random));
  }
  return inputs;
}

static Outcome observe(const Entry &entry, std::span<const Buffer> inputs) {
  VYRE_LET(arguments, copyBuffers(inputs));
  VYRE_LET(results, interpret(entry.function, arguments, 100'000'000));
  return getOutputs(entry.signature, arguments, results);
}

static void checkSame(const Entry &actual, const Entry &expected,
                      std::span<const Buffer> inputs) {
  Outcome wanted = observe(expected, inputs);
  REQUIRE_MESSAGE(wanted, wanted.error().str());
  Status same = compareOutcomes(observe(actual, inputs), wanted, "the rewrite");
  CHECK_MESSAGE(same, same.error().str());
}

TEST_CASE("each loop becomes its forms, or is refused for its reason") {
  for (LoopCase &each : readCases({"Loops", "Misses"})) {
    INFO(each.lines["case"]);
    CHECK(outline(lift(each.prepare()).function.getBody()) ==
          each.lines["forms"]);
    Entry entry = each.prepare();
    prepareToLift(entry);
    std::vector<StringRef> kinds;
    for (const Refusal &refusal : liftAndExplain(
             *entry.module, StringRef(each.lines["allow"]).contains("reassoc")))
      kinds.emplace_back(getName(refusal.kind));
    CHECK(llvm::join(kinds, " ") == each.lines["refused"]);
  }
}

TEST_CASE("lifting keeps the bytes, in bounds or not, and makes no race") {
  for (LoopCase &each : readCases({"Loops", "Misses"})) {
    INFO(each.lines["case"]);
    Entry written = each.prepare();
    Entry lifted = lift(each.prepare());
    Random random(1, each.lines["case"]);
    for (unsigned run = 0; run < 24; ++run)
      checkSame(lifted, written, drawInputs(written.signature, run, random));
  }
}

TEST_CASE("reassociate gives each sum the order that the spec says") {
  for (LoopCase &each : readCases({"Sums"})) {
    INFO(each.lines["case"]);
    Entry expected = each.prepare("expected");
    Random random(1, each.lines["case"]);
    std::vector<Buffer> inputs = drawInputs(expected.signature, 0, random);
    checkSame(each.prepare(), expected, inputs);
    checkSame(lift(each.prepare()), expected, inputs);
  }
}

TEST_CASE("reassociate sees what a call hides of a buffer") {
  for (LoopCase &each : readCases({"Aliases"})) {
    INFO(each.lines["case"]);
    Entry written = LoopCase{{}, each.text}.prepare();
    std::vector<Buffer> inputs{*Buffer::allocate(DataType::F32, {16})};
    checkSame(each.prepare(), written, inputs);
    checkSame(lift(each.prepare()), written, inputs);
  }
}

TEST_CASE("reassociate changes nothing where no sum rounds") {
  unsigned compared = 0;
  for (int number = 0; number < 150; ++number) {
    Random random(1, "exact " + std::to_string(number));
    generator::NestWriter writer(random, Track::Float, /*isExact=*/true);
    LoopCase written{{}, writer.writeProgram()};
    LoopCase granted{{{"allow", "reassociate contract"}}, written.text};
    INFO(written.text);
    // The third kind of inputs is small integers.
    std::vector<Buffer> inputs =
        *generator::drawArguments(writer.getParameters(), 2, random);
    Entry entry = written.prepare();
    Outcome outcome = observe(entry, inputs);
    REQUIRE(outcome);
    bool mayRound = llvm::any_of(*outcome, [](const Output &output) {
      return isFloat(output.type) &&
             llvm::any_of(llvm::seq(output.buffer.getElementCount()),
                          [&](int64_t i) {
                            return !(std::abs(std::bit_cast<double>(
                                         output.buffer.getBits(i))) < 1e9);
                          });
    });
    if (!mayRound) {
      ++compared;
      checkSame(granted.prepare(), entry, inputs);
    }
  }
  CHECK(compared > 100);
}
