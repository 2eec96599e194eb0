#include "conform/cases/Operands.h"
#include "conform/cases/Sources.h"
#include "conform/cases/Template.h"
#include "conform/cases/Values.h"
#include "dialects/Laws.h"
#include "ir/Module.h"

#include <doctest/doctest.h>

#include <set>

using namespace vyre;
using namespace vyre::conform;

static const Suite &getSuite() {
  static const Suite suite =
      *buildSuite({.level = ConformanceLevel::Programs, .large = true});
  return suite;
}

static std::set<Tuple> listTuples(Opcode opcode, DataType type) {
  std::vector<Tuple> tuples =
      makeOperands(makeOpExpression(*lookupOp(opcode), type, type),
                   Variant::Vector, /*seed=*/1)
          .tuples;
  return {tuples.begin(), tuples.end()};
}

TEST_CASE("every op has a case at every type, and every law has one") {
  for (const Subject &subject : findUncovered(getSuite()))
    FAIL_CHECK(subject.str());
  size_t laws = 0;
  for (const auto &batch : getSuite())
    for (const Case &each : batch->getCases())
      laws += each.level == ConformanceLevel::Laws;
  CHECK(laws == getLaws().size());
}

TEST_CASE("no two cases share a name") {
  std::set<std::string> names;
  for (const auto &batch : getSuite())
    for (const Case &each : batch->getCases())
      if (!names.insert(each.name).second)
        FAIL_CHECK(each.name);
}

TEST_CASE("a template holds every op that it claims to cover") {
  Suite suite;
  REQUIRE(addTemplates(suite, {.large = true}));
  for (const auto &batch : suite) {
    REQUIRE(!batch->getCases().empty());
    const Case &first = batch->getCases().front();
    CAPTURE(first.name);
    Result<Trial> trial = batch->build(size_t{0}, /*seed=*/1);
    REQUIRE(trial);
    if (trial->rejection)
      continue;
    std::set<llvm::StringRef> ops;
    copyModule(*Program::parse(trial->program, ""))
        .module->walk([&](mlir::Operation *op) {
          if (const OpInfo *info = lookupOp(op))
            ops.insert(info->name);
        });
    CHECK(!first.subjects.empty());
    for (const Subject &subject : first.subjects)
      CHECK_MESSAGE(ops.contains(subject.op), subject.op);
  }
}

TEST_CASE(
    "8-bit operands are exhaustive, and wider ones cross all their edges") {
  CHECK(listTuples(Opcode::Div, DataType::I8).size() == 256 * 256);
  for (DataType type :
       {DataType::U16, DataType::I64, DataType::BF16, DataType::F32}) {
    std::set<Tuple> tuples = listTuples(Opcode::Div, type);
    for (uint64_t x : getEdges(type))
      CHECK(llvm::all_of(getEdges(type),
                         [&](uint64_t y) { return tuples.contains({x, y}); }));
  }
}

TEST_CASE("a template's alternatives are crossed") {
  auto templates =
      parseTemplates("t", "//! case a\n//! sweep m=1|4..6 n=2|3 -> fails=7\n");
  REQUIRE(templates);
  REQUIRE(templates->front().runs.size() == 8);
  const TemplateRun &last = templates->front().runs.back();
  CHECK(last.inputs == Bindings{{"m", "6"}, {"n", "3"}});
  CHECK(last.level == ConformanceLevel::Programs);
  CHECK(last.checkCode == 7);
}

TEST_CASE("a mistake in a directive is located") {
  for (const char *line :
       {"//! typse f32", "//! types f33", "//! run n", "//! allow all"}) {
    auto templates = parseTemplates("t", std::string("//! case a\n") + line);
    REQUIRE(!templates);
    CHECK(templates.error().location.str() == "t:2");
  }
}
