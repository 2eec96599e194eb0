#include "conform/cases/Bounds.h"
#include "conform/cases/Sources.h"
#include "dialects/Registry.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;

Expression conform::makeOpExpression(const OpInfo &op, DataType t, DataType u) {
  auto resolve = [&](const SlotInfo &slot) {
    return slot.variable == TypeVariable::T   ? t
           : slot.variable == TypeVariable::U ? u
                                              : slot.type;
  };
  Subject subject = getSubject(op, t, u);
  Expression expression{.name = subject.op + "/" + std::string(getName(t)),
                        .subject = subject};
  if (op.isConversion())
    expression.name.append("-").append(getName(u));
  std::vector<std::string> names;
  for (auto [position, slot] : llvm::enumerate(op.inputs)) {
    expression.operands.push_back(resolve(slot));
    names.push_back("%x" + std::to_string(position));
  }
  expression.result = resolve(op.outputs.front());
  expression.body = llvm::formatv("%r = {0} {1} : {2}", op.name,
                                  llvm::join(names, ", "), subject.type);
  expression.isLarge =
      !op.composition.empty() && expression.result != DataType::Bool;
  expression.bound = findErrorBound(op.name);
  return expression;
}

Status conform::addScalarOps(Suite &suite, const SuiteOptions &) {
  // Intrinsics stand apart because a device may lack them.
  std::map<std::tuple<Category, bool, DataType>, std::vector<Expression>>
      groups;
  for (const OpInfo &op : getRegistry())
    if (op.isScalar())
      for (auto [t, u] : listTypes(op)) {
        Expression expression = makeOpExpression(op, t, u);
        groups[{op.category, expression.isLarge, t}].push_back(expression);
      }
  for (const auto &[key, expressions] : groups)
    addExpressions(suite, expressions,
                   {Variant::Vector, Variant::Tail, Variant::CallerMode,
                    Variant::Serial, Variant::Parameters, Variant::Constants,
                    Variant::OneConstant});
  return {};
}
