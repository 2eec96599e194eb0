#include "backends/runtime/VerifyPlan.h"

#include "backends/runtime/Operator.h"

using namespace vyre;
using namespace vyre::plan;

Error plan::describeMalformed(const std::string &fault) {
  return {ErrorCode::Internal, "the plan is malformed: " + fault};
}

namespace {
class Verifier {
public:
  explicit Verifier(const Plan &plan)
      : plan(plan), parameters(plan.signature.parameters),
        isConstant(plan.slotCount) {}

  Status verify() {
    for (Slot slot = 0; slot < parameters.size(); ++slot)
      if (parameters[slot].isBuffer)
        checkSlot(slot);
    for (const ConstantArray &constant : plan.constants) {
      require(constant.contents.isDense(), "a constant is strided");
      if (checkLocalSlot(constant.slot))
        isConstant[constant.slot] = true;
    }
    check(plan.steps);
    if (require(plan.results.size() == plan.signature.results.size(),
                "its results are not those of its signature")) {
      for (size_t i = 0; i < plan.results.size(); ++i) {
        if (plan.signature.results[i].isBuffer)
          checkSlot(plan.results[i]);
        else
          checkRegister(plan.results[i]);
      }
    }
    return status;
  }

private:
  bool require(bool holds, const char *fault) {
    if (!holds && status)
      status = describeMalformed(fault);
    return holds;
  }

  bool checkBelow(size_t position, size_t count, const char *kind) {
    return position < count ||
           require(false, (std::string("there is no ") + kind + " " +
                           std::to_string(position))
                              .c_str());
  }

  void checkRegister(Register r) {
    checkBelow(r, plan.registerCount, "register");
  }

  void checkRegisters(const std::vector<Register> &registers) {
    for (Register r : registers)
      checkRegister(r);
  }

  bool checkSlot(Slot slot) { return checkBelow(slot, plan.slotCount, "slot"); }

  bool checkLocalSlot(Slot slot) {
    return checkSlot(slot) &&
           require(!isConstant[slot] && (slot >= parameters.size() ||
                                         !parameters[slot].isBuffer),
                   "an argument or a constant is replaced");
  }

  void check(const Steps &steps) {
    for (const Step &step : steps)
      std::visit([this](const auto &action) { check(action); }, step.action);
  }

  void check(const Set &set) { checkRegister(set.result); }

  void check(const Compute &compute) {
    const OperatorInfo *info = findOperator(compute.op);
    require(info && info->arity == compute.operands.size(),
            "an operator has the wrong number of operands");
    checkRegister(compute.result);
    checkRegisters(compute.operands);
  }

  void check(const Inspect &inspect) {
    checkRegister(inspect.result);
    if (!checkBelow(inspect.parameter, parameters.size(), "parameter"))
      return;
    const Parameter &parameter = parameters[inspect.parameter];
    if (inspect.property == Inspect::Property::Scalar)
      require(!parameter.isBuffer, "a buffer is inspected as a scalar");
    else if (inspect.property == Inspect::Property::Address)
      require(parameter.isBuffer, "a scalar is inspected as a buffer");
    else
      checkBelow(inspect.axis, parameter.shape.size(), "axis");
  }

  void check(const Allocate &allocate) {
    checkLocalSlot(allocate.slot);
    checkRegisters(allocate.shape);
  }

  void check(const Release &release) { checkLocalSlot(release.slot); }

  void check(const Dispatch &dispatch) {
    checkBelow(dispatch.kernel, plan.kernels.size(), "kernel");
    checkRegister(dispatch.groups);
    checkRegister(dispatch.grain);
    checkRegisters(dispatch.scalars);
    for (Slot slot : dispatch.buffers)
      checkSlot(slot);
  }

  void check(const Read &read) {
    checkRegister(read.result);
    checkSlot(read.slot);
  }

  void check(const Loop &loop) {
    check(loop.test);
    checkRegister(loop.condition);
    check(loop.body);
  }

  void check(const Branch &branch) {
    checkRegister(branch.condition);
    check(branch.whenTrue);
    check(branch.whenFalse);
  }

  void check(const Raise &raise) { checkRegister(raise.failure); }

  const Plan &plan;
  const std::vector<Parameter> &parameters;
  std::vector<bool> isConstant;
  Status status;
};
} // namespace

Status plan::verify(const Plan &plan) { return Verifier(plan).verify(); }
