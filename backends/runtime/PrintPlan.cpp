#include "backends/runtime/Operator.h"
#include "backends/runtime/Plan.h"
#include "ir/core/Shape.h"

using namespace vyre;
using namespace vyre::plan;

static std::string formatRegister(Register r) {
  return "r" + std::to_string(r);
}

static std::string formatPlace(const Location &location) {
  std::string text = location.str();
  return text.empty() ? text : "  // " + text;
}

template <typename Range, typename Format>
static std::string join(const Range &items, Format format) {
  std::string text;
  for (const auto &item : items)
    text += (text.empty() ? "" : ", ") + format(item);
  return text;
}

namespace {
class Printer {
public:
  explicit Printer(const Plan &plan) : plan(plan) {}

  std::string print() && {
    const Signature &signature = plan.signature;
    line("plan " + signature.name + "(" +
         join(signature.parameters,
              [](const Parameter &parameter) {
                return "%" + parameter.name + ": " + parameter.formatType();
              }) +
         ") on " + plan.backend);
    ++depth;
    for (const ConstantArray &constant : plan.constants)
      line(formatSlot(constant.slot) + " = constant " +
           formatArrayType(constant.contents.getType(),
                           constant.contents.getShape()));
    print(plan.steps);
    printResults();
    --depth;
    for (const Note &remark : plan.remarks) {
      std::string place = remark.location.str();
      line((place.empty() ? "" : place + ": ") + "remark: " + remark.message);
    }
    return std::move(text);
  }

private:
  void line(const std::string &contents) {
    text += std::string(2 * depth, ' ') + contents + "\n";
  }

  std::string formatSlot(Slot slot) const {
    const std::vector<Parameter> &parameters = plan.signature.parameters;
    return slot < parameters.size() ? "%" + parameters[slot].name
                                    : "b" + std::to_string(slot);
  }

  void printResults() {
    size_t position = 0;
    if (!plan.results.empty())
      line("return " + join(plan.results, [&](uint32_t result) {
             return plan.signature.results[position++].isBuffer
                        ? formatSlot(result)
                        : formatRegister(result);
           }));
  }

  void print(const Steps &steps) {
    for (const Step &step : steps)
      std::visit([this](const auto &action) { print(action); }, step.action);
  }

  void printBlock(const std::string &heading, const Steps &steps) {
    line(heading);
    ++depth;
    print(steps);
    --depth;
  }

  void assign(Register result, const std::string &value) {
    line(formatRegister(result) + " = " + value);
  }

  void print(const Set &set) { assign(set.result, std::to_string(set.value)); }

  void print(const Compute &compute) {
    assign(compute.result, std::string(findOperator(compute.op)->name) + " " +
                               join(compute.operands, formatRegister));
  }

  void print(const Inspect &inspect) {
    std::string parameter = formatSlot(inspect.parameter);
    if (inspect.property == Inspect::Property::Scalar)
      return assign(inspect.result, parameter);
    if (inspect.property == Inspect::Property::Address)
      return assign(inspect.result, "address " + parameter);
    assign(inspect.result,
           (inspect.property == Inspect::Property::Size ? "size " : "stride ") +
               parameter + ", " + std::to_string(inspect.axis));
  }

  void print(const Allocate &allocate) {
    line(formatSlot(allocate.slot) + " = allocate " +
         (allocate.zeroed ? "zeroed " : "") +
         std::string(getName(allocate.type)) + "[" +
         join(allocate.shape, formatRegister) + "]" +
         formatPlace(allocate.location));
  }

  void print(const Release &release) {
    line("release " + formatSlot(release.slot));
  }

  void print(const Dispatch &dispatch) {
    const Kernel &kernel = plan.kernels[dispatch.kernel];
    std::string buffers =
        join(dispatch.buffers, [this](Slot slot) { return formatSlot(slot); });
    std::string scalars = join(dispatch.scalars, formatRegister);
    line("dispatch " + kernel.name + "(" + buffers +
         (buffers.empty() || scalars.empty() ? "" : ", ") + scalars +
         ") groups " + formatRegister(dispatch.groups) + " of " +
         std::to_string(kernel.workgroupSize) + formatPlace(kernel.location));
  }

  void print(const Read &read) {
    assign(read.result, "read " + formatSlot(read.slot) + "[" +
                            std::to_string(read.element) + "]");
  }

  void print(const Loop &loop) {
    printBlock("loop", loop.test);
    printBlock("while " + formatRegister(loop.condition), loop.body);
  }

  void print(const Branch &branch) {
    printBlock("if " + formatRegister(branch.condition), branch.whenTrue);
    if (!branch.whenFalse.empty())
      printBlock("else", branch.whenFalse);
  }

  void print(const Raise &raise) {
    line("raise " + formatRegister(raise.failure));
  }

  const Plan &plan;
  std::string text;
  size_t depth = 0;
};
} // namespace

std::string plan::print(const Plan &plan) { return Printer(plan).print(); }
