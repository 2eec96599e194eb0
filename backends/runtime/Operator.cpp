#include "backends/runtime/Operator.h"

#include <algorithm>
#include <functional>

using namespace vyre::plan;

/// Applies a function object to two operands seen as `T`. Unsigned ones wrap.
template <typename Function, typename T = int64_t>
static int64_t apply(const int64_t *x) {
  return static_cast<int64_t>(
      Function()(static_cast<T>(x[0]), static_cast<T>(x[1])));
}

static int64_t divide(const int64_t *x) {
  if (x[1] == -1)
    return static_cast<int64_t>(-static_cast<uint64_t>(x[0]));
  return x[1] == 0 ? 0 : x[0] / x[1];
}

static int64_t getRemainder(const int64_t *x) {
  if (x[1] == -1)
    return 0;
  return x[1] == 0 ? x[0] : x[0] % x[1];
}

static constexpr OperatorInfo operators[] = {
    {Operator::Move, "move", 1, [](const int64_t *x) { return x[0]; }},
    {Operator::Add, "add", 2, apply<std::plus<>, uint64_t>},
    {Operator::Sub, "sub", 2, apply<std::minus<>, uint64_t>},
    {Operator::Mul, "mul", 2, apply<std::multiplies<>, uint64_t>},
    {Operator::Div, "div", 2, divide},
    {Operator::Rem, "rem", 2, getRemainder},
    {Operator::Min, "min", 2,
     [](const int64_t *x) { return std::min(x[0], x[1]); }},
    {Operator::Max, "max", 2,
     [](const int64_t *x) { return std::max(x[0], x[1]); }},
    {Operator::And, "and", 2, apply<std::bit_and<>>},
    {Operator::Or, "or", 2, apply<std::bit_or<>>},
    {Operator::Xor, "xor", 2, apply<std::bit_xor<>>},
    {Operator::Eq, "eq", 2, apply<std::equal_to<>>},
    {Operator::Ne, "ne", 2, apply<std::not_equal_to<>>},
    {Operator::Lt, "lt", 2, apply<std::less<>>},
    {Operator::Le, "le", 2, apply<std::less_equal<>>},
    {Operator::Gt, "gt", 2, apply<std::greater<>>},
    {Operator::Ge, "ge", 2, apply<std::greater_equal<>>},
    {Operator::Select, "select", 3,
     [](const int64_t *x) { return x[0] != 0 ? x[1] : x[2]; }},
};

static_assert(std::ranges::all_of(operators,
                                  [](const OperatorInfo &info) {
                                    return static_cast<int>(info.op) ==
                                           &info - operators;
                                  }),
              "the table is indexed by the enumerator's value");

const OperatorInfo *vyre::plan::findOperator(Operator op) {
  auto position = static_cast<size_t>(op);
  return position < std::size(operators) ? &operators[position] : nullptr;
}
