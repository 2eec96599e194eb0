// Equations between scalar terms: the one form in which laws and rewrite rules
// reach the simplifier, the prover and the conformance cases.

#ifndef VYRE_DIALECTS_EQUATION_H
#define VYRE_DIALECTS_EQUATION_H

#include "dialects/Builder.h"

#include <vyre/Error.h>

namespace vyre {

/// A position in `Equation::terms`.
using TermId = unsigned;

struct Term {
  enum class Kind : uint8_t { Variable, Constant, Apply };

  Kind kind;
  DataType type;
  /// A variable's position in `Equation::variables`, or a constant's bits.
  uint64_t value = 0;
  Opcode opcode = Opcode::None;
  llvm::SmallVector<TermId, 3> operands = {};
};

struct Variable {
  std::string name;
  DataType type;
  /// In a rewrite, whether it matches constants alone. A proof ignores this.
  bool isConstant = false;
};

/// States that each term of `left` has the same bits as its partner in `right`,
/// for all bit patterns of the variables that make `condition` true.
struct Equation {
  std::vector<Variable> variables;
  /// An operand comes before its users.
  std::vector<Term> terms;
  llvm::SmallVector<TermId, 2> left;
  llvm::SmallVector<TermId, 2> right;
  std::optional<TermId> condition;

  TermId addVariable(Variable variable);
  TermId addConstant(DataType type, uint64_t bits);
  TermId addApply(Opcode opcode, llvm::ArrayRef<TermId> operands,
                  DataType result);

  /// What T stands for in an application: the type of its last operand.
  DataType getOperandType(const Term &term) const {
    return terms[term.operands.back()].type;
  }
};

/// The bits of a literal as `const` spells it, or of `lowest` or `highest` (the
/// infinities, for a float), `ones` (every bit set) or `width` (the bit width).
Result<uint64_t> parseNamedConstant(llvm::StringRef text, DataType type);

/// Reads `TERMS -> TERMS [if TERM]`, such as "max(x, 0) -> x if ge(x, 0)".
///
/// The variables `x`, `y` and `z` have the type `t`, as have `c1` and `c2`,
/// which stand for constants; `p` and `q` are bools. A constant takes its type
/// from its place. A conversion names its result: `cast<T>(x)`, `cast<U>(x)`.
/// Fails with `InvalidArgument`, also if an op lacks the type.
Result<Equation> parseEquation(llvm::StringRef text, DataType t,
                               DataType u = DataType::NonExhaustive);

/// Unwraps a law or rule of vyre's own tables. A mistake in those is no user's
/// error, and stops every test that simplifies a program.
template <typename T>
T expectWellFormed(Result<T> result) {
  if (!result)
    llvm::reportFatalInternalError(llvm::StringRef(result.error().message));
  return *std::move(result);
}

/// The value of every term, given one value per variable.
Values buildTerms(IrBuilder &builder, const Equation &equation,
                  mlir::ValueRange variables);

} // namespace vyre

#endif // VYRE_DIALECTS_EQUATION_H
