// A law is a case whose right value is always true. Its right side reads copies
// of the operands, or the simplifier would use the law to prove the law and
// leave the device nothing to compute.

#include "dialects/Laws.h"

#include "conform/cases/Notation.h"
#include "conform/cases/Sources.h"
#include "dialects/Literal.h"
#include "dialects/SourceLibrary.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;

namespace {
/// Writes the terms of an equation as vyre text.
class TermWriter {
public:
  explicit TermWriter(const Equation &equation) : equation(equation) {}

  /// Defines %r as whether the equation holds.
  std::string writeHolds() && {
    std::string holds = define("const true : bool");
    for (auto [left, right] : llvm::zip_equal(equation.left, equation.right)) {
      DataType type = equation.terms[left].type;
      std::string x = writeBits(left, 'x');
      std::string y = writeBits(right, 'y');
      std::string same = define(
          formatv("eq {0}, {1} : {2}", x, y,
                  getName(isFloat(type) ? getUnsignedType(type) : type)));
      holds = define(formatv("and {0}, {1} : bool", holds, same));
    }
    std::string applies = equation.condition ? write(*equation.condition, 'y')
                                             : define("const true : bool");
    std::string exempt = define(formatv("not {0} : bool", applies));
    return text + formatv("%r = or {0}, {1} : bool", exempt, holds).str();
  }

private:
  std::string define(const std::string &value) {
    std::string name = "%t" + std::to_string(count++);
    text += name + " = " + value + "\n";
    return name;
  }

  /// `side` is the letter of the operands that the term reads.
  std::string write(TermId id, char side) {
    const Term &term = equation.terms[id];
    if (term.kind == Term::Kind::Variable)
      return formatv("%{0}{1}", side, term.value);
    if (term.kind == Term::Kind::Constant)
      return define(formatv("const {0} : {1}",
                            formatLiteral(term.value, term.type),
                            getName(term.type)));
    std::vector<std::string> operands;
    for (TermId operand : term.operands)
      operands.push_back(write(operand, side));
    const OpInfo &op = *lookupOp(term.opcode);
    return define(
        formatv("{0} {1} : {2}", op.name, llvm::join(operands, ", "),
                getSubject(op, equation.getOperandType(term), term.type).type));
  }

  std::string writeBits(TermId id, char side) {
    DataType type = equation.terms[id].type;
    std::string value = write(id, side);
    return isFloat(type)
               ? define(formatv("bitcast {0} : {1} to {2}", value,
                                getName(type), getName(getUnsignedType(type))))
               : value;
  }

  const Equation &equation;
  std::string text;
  unsigned count = 0;
};
} // namespace

Status conform::addLaws(Suite &suite, const SuiteOptions &) {
  std::map<DataType, std::vector<Expression>> groups;
  for (const Law &law : getLaws()) {
    Expression expression{.name = formatv("{0}/{1}/{2}", law.op->name,
                                          getName(law.type),
                                          replaceAll(law.name, " ", "-")),
                          .subject = getSubject(*law.op, law.type, law.type),
                          .level = ConformanceLevel::Laws,
                          .body = "// " + law.statement + "\n" +
                                  TermWriter(law.equation).writeHolds(),
                          .expected = {1},
                          .hasCopies = true};
    for (const Variable &variable : law.equation.variables)
      expression.operands.push_back(variable.type);
    groups[law.type].push_back(std::move(expression));
  }
  for (const auto &[type, expressions] : groups)
    addExpressions(suite, expressions, Variant::Law);
  return {};
}
