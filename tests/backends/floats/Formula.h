#ifndef VYRE_TESTS_BACKENDS_FLOATS_FORMULA_H
#define VYRE_TESTS_BACKENDS_FLOATS_FORMULA_H

#include "dialects/Registry.h"
#include "tests/ir/core/Expect.h"

#include <vyre/Program.h>

namespace vyre::test {

/// Text that defines %r of type !R from %x, %y and %z of type !T.
struct Formula {
  std::string text;
  unsigned arity;
  DataType type;
  DataType result = type;
};

Formula getFormula(const OpInfo &info, DataType type);
/// Each primitive op at each float type.
std::vector<Formula> getOpFormulas();
/// Each cast to or from a float.
std::vector<Formula> getCastFormulas();

std::string describe(const Formula &formula);

/// A program that takes rows of three operands, and writes a result for each.
Program parse(const Formula &formula);
Buffer makeRows(const Formula &formula);

/// Fails at the first difference, and shows its operands.
void checkResults(const Buffer &rows, const Bits &actual, const Bits &expected);

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_FLOATS_FORMULA_H
