#include "tests/backends/floats/Formula.h"

#include "dialects/Dialect.h"
#include "tests/backends/floats/Operands.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::test;

Formula test::getFormula(const OpInfo &info, DataType type) {
  unsigned arity = info.inputs.size();
  StringRef operands = StringRef("%x, %y, %z").take_front((4 * arity) - 2);
  bool isTest = info.outputs[0].variable == TypeVariable::None;
  return {("%r = " + info.name + " " + operands + " : !T").str(), arity, type,
          isTest ? DataType::Bool : type};
}

std::vector<Formula> test::getOpFormulas() {
  std::vector<Formula> formulas;
  for (const OpInfo &info : getRegistry())
    if (info.isScalar() && info.category == Category::A &&
        info.composition.empty() && !info.isConversion() &&
        info.opcode != Opcode::Select)
      for (DataType type : info.types)
        if (isFloat(type))
          formulas.push_back(getFormula(info, type));
  return formulas;
}

std::vector<Formula> test::getCastFormulas() {
  std::vector<Formula> formulas;
  for (DataType from : getDataTypes())
    for (DataType to : getDataTypes())
      if (isFloat(from) || isFloat(to))
        formulas.push_back({"%r = cast %x : !T to !R", 1, from, to});
  return formulas;
}

std::string test::describe(const Formula &formula) {
  return llvm::formatv("{0} on {1} to {2}", formula.text, getName(formula.type),
                       getName(formula.result));
}

Program test::parse(const Formula &formula) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  std::string text =
      llvm::formatv(R"(
    !T = {0}  !R = {1}
    vyre.func @main(%rows: !T[%n, 3], %results: write !R[%n]) {{
      %c0 = const 0 : index
      %c1 = const 1 : index
      %c2 = const 2 : index
      map (%i) in (%n) {{
        %x = load %rows[%i, %c0] : !T
        %y = load %rows[%i, %c1] : !T
        %z = load %rows[%i, %c2] : !T
        {2}
        store %r, %results[%i] : !R
      }
    })",
                    getScalarType(&context, formula.type),
                    getScalarType(&context, formula.result), formula.text);
  return expectValue(Program::parse(text, "formula"));
}

Buffer test::makeRows(const Formula &formula) {
  Bits bits;
  for (const Row &row : getOperands(formula.type, formula.arity))
    llvm::append_range(bits, row);
  return makeBuffer(formula.type, {static_cast<int64_t>(bits.size() / 3), 3},
                    bits);
}

void test::checkResults(const Buffer &rows, const Bits &actual,
                        const Bits &expected) {
  int64_t row = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  CHECK_MESSAGE(
      row == std::ssize(actual),
      llvm::formatv("{0:x}, {1:x}, {2:x} gave {3:x}, not {4:x}",
                    rows.getBits(3 * row), rows.getBits((3 * row) + 1),
                    rows.getBits((3 * row) + 2), actual[row], expected[row])
          .str());
}
