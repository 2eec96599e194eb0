// Cases about a function of a few scalars: an op, a law, or a known value.
//
// A compiler may treat one expression differently according to where it stands
// and which operands it can see, so each is tried in several variants.

#ifndef VYRE_CONFORM_CASES_EXPRESSION_H
#define VYRE_CONFORM_CASES_EXPRESSION_H

#include "conform/cases/Case.h"

#include "llvm/ADT/SmallVector.h"

namespace vyre::conform {

/// The bits of each operand.
using Tuple = llvm::SmallVector<uint64_t, 3>;

/// What a tuple is passed by.
enum class Variant : uint8_t {
  /// A long `map`, with every edge value crossed with every other.
  Vector,
  /// The same program on fewer elements than fill a vector.
  Tail,
  /// The same program, while the caller has an odd floating-point mode.
  CallerMode,
  /// A loop that cannot be made parallel.
  Serial,
  /// Scalar parameters and results, outside any loop.
  Parameters,
  /// Constants alone, for the folder.
  Constants,
  /// One constant, for identities and strength reduction.
  OneConstant,
  /// One `map`, with fewer tuples than `Vector`: a law's ops have had those.
  Law,
};

/// Says how a result is outside an op's stated error, or nothing if within.
using ErrorBound = std::optional<std::string> (*)(double x, double result);

struct Expression {
  /// Unique, such as "add/f32".
  std::string name;
  Subject subject;
  ConformanceLevel level = ConformanceLevel::Ops;
  std::vector<DataType> operands = {};
  DataType result = DataType::Bool;
  /// Vyre text that defines %r from the operands %x0, %x1 and so on.
  std::string body = {};
  /// Whether it expands to much code, so that it gets few constants.
  bool isLarge = false;

  /// The operands to try; if there are none, they are generated.
  std::vector<Tuple> tuples = {};
  /// The right results, repeated as needed; the reference must give them too.
  /// If there are none, the reference decides.
  std::vector<uint64_t> expected = {};
  /// Set for an approximation, which is then not compared with the reference.
  ErrorBound bound = nullptr;
  /// Whether the body also has %y0, %y1 and so on: copies of the operands that
  /// the compiler cannot know to be equal to them.
  bool hasCopies = false;
};

/// Adds a case for each expression in each of `variants` that suits it. The
/// expressions share programs, so give those that can compile together.
void addExpressions(Suite &suite, llvm::ArrayRef<Expression> expressions,
                    llvm::ArrayRef<Variant> variants);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_EXPRESSION_H
