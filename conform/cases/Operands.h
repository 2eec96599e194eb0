// Which operands an expression is given in each variant.

#ifndef VYRE_CONFORM_CASES_OPERANDS_H
#define VYRE_CONFORM_CASES_OPERANDS_H

#include "conform/cases/Expression.h"

namespace vyre::conform {

/// For each operand, its bits if it is a constant in the program.
using Pins = llvm::SmallVector<std::optional<uint64_t>, 3>;

struct OperandTable {
  std::vector<Tuple> tuples;
  /// In the variants with constants, the program holds the expression once for
  /// each of these, and tuple `i` is for number `i % pins.size()`.
  std::vector<Pins> pins = {};
};

/// If the expression has tuples of its own, tuple `i` of the table is its
/// number `i % tuples.size()`.
OperandTable makeOperands(const Expression &expression, Variant variant,
                          uint64_t seed);

/// Expressions with equal keys get equal tables.
std::string getOperandKey(const Expression &expression);

/// Whether its `Vector` table is so long that others should not share its loop.
bool hasLongTable(const Expression &expression);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_OPERANDS_H
