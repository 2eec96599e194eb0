// The steps that involve no device.

#include "tests/backends/runtime/Plans.h"

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

TEST_CASE("operators have the semantics of index") {
  struct Case {
    Operator op;
    std::vector<int64_t> operands;
    int64_t result;
  };
  const Case cases[] = {
      {Operator::Move, {-4}, -4},
      {Operator::Add, {INT64_MAX, 1}, INT64_MIN},
      {Operator::Sub, {INT64_MIN, 1}, INT64_MAX},
      {Operator::Mul, {INT64_MAX, 2}, -2},
      {Operator::Div, {-7, 2}, -3},
      {Operator::Div, {9, 0}, 0},
      {Operator::Div, {9, -1}, -9},
      {Operator::Div, {INT64_MIN, -1}, INT64_MIN},
      {Operator::Rem, {-7, 5}, -2},
      {Operator::Rem, {9, 0}, 9},
      {Operator::Rem, {INT64_MIN, -1}, 0},
      {Operator::Min, {-1, 1}, -1},
      {Operator::Max, {-1, 1}, 1},
      {Operator::And, {6, 3}, 2},
      {Operator::Or, {6, 3}, 7},
      {Operator::Xor, {6, 3}, 5},
      {Operator::Eq, {2, 2}, 1},
      {Operator::Ne, {2, 2}, 0},
      {Operator::Lt, {-1, 1}, 1},
      {Operator::Lt, {1, 1}, 0},
      {Operator::Le, {1, 1}, 1},
      {Operator::Gt, {1, -1}, 1},
      {Operator::Gt, {1, 1}, 0},
      {Operator::Ge, {1, 1}, 1},
      {Operator::Select, {1, 4, 5}, 4},
      {Operator::Select, {0, 4, 5}, 5},
  };
  for (const Case &row : cases) {
    CAPTURE(&row - cases);
    Target target = getCpuTarget(1);
    Compute compute{row.op, 0, {}};
    for (Register r = 0; r < row.operands.size(); ++r) {
      target.plan.steps.push_back({Set{r, row.operands[r]}});
      compute.operands.push_back(r);
    }
    target.plan.steps.push_back({compute});
    target.plan.signature.results = {{DataType::Index}};
    target.plan.results = {0};
    CHECK(expectValue(target.load()->run({}))[0].getBits() ==
          static_cast<uint64_t>(row.result));
  }
}

TEST_CASE("a register holds a scalar extended as its type says") {
  for (auto [type, extended] : {std::pair{DataType::I16, ~uint64_t{0x7F7F}},
                                {DataType::U16, 0x8080},
                                {DataType::F16, 0x8080},
                                {DataType::Bool, 1}}) {
    Target target = getCpuTarget(1);
    target.plan.signature = {"f", {{"x", type}}, {{DataType::U64}}};
    target.plan.steps = {{Inspect{Inspect::Property::Scalar, 0, 0}}};
    target.plan.results = {0};
    Buffer scalar = Buffer::scalar(type, 0x8080);
    CHECK(expectValue(target.load()->run({&scalar, 1}))[0].getBits() ==
          extended);
  }
}

TEST_CASE("a malformed Plan is an internal error, and not a crash") {
  const std::pair<Step, const char *> cases[] = {
      {{Set{8, 0}}, "no register 8"},
      {{Compute{Operator::Add, 0, {0}}}, "number of operands"},
      {{Inspect{Inspect::Property::Size, 0, 0, 1}}, "no axis 1"},
      {{Release{0}}, "an argument or a constant is replaced"},
      {{Branch{0, {{Dispatch{2, 0, 0, {}, {}}}}, {}}}, "no kernel 2"},
      {{Dispatch{0, 3, 3, {1}, {}}}, "the empty slot 1"},
      {{Read{0, 0, 1}}, "outside slot 0"},
      {{Raise{3}}, "no failure 100"},
  };
  for (const auto &[step, reason] : cases) {
    Target target = getCpuTarget(1);
    planAddBytes(target.plan);
    target.plan.steps.push_back(step);
    if (auto executable = loadPlan(target.plan, target.device))
      expectError(
          (*executable)->run({{makeBuffer(DataType::U8, {8}), makeIndex(0)}}),
          ErrorCode::Internal, reason);
    else
      expectError(executable, ErrorCode::Internal, reason);
  }
}

TEST_CASE("a Plan is explained a step a line") {
  Target target = getCpuTarget(1);
  planNewBytes(target.plan);
  target.plan.steps.push_back({Loop{
      {{Read{2, 1, 0}}},
      2,
      {{Branch{0, {{Raise{1}}}, {{Compute{Operator::Min, 0, {0, 1}}}}}}}}});
  target.plan.remarks = {{"fused two maps", {"a.vyre", 3}}};
  CHECK(target.load()->explain() == R"(plan new(%size: index) on cpu
  r0 = %size
  r1 = 1
  b1 = allocate zeroed u8[r0]  // a.vyre:2:5
  dispatch addBytes(b1, r1, r1) groups r0 of 1  // a.vyre:4:1
  loop
    r2 = read b1[0]
  while r2
    if r0
      raise r1
    else
      r0 = min r0, r1
  return b1, b1
a.vyre:3: remark: fused two maps
)");
}
