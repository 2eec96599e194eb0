#include "dialects/Laws.h"

#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

namespace {
/// One way to state a kind of law. In its texts `F` is the op, and `A` and `B`
/// are the law's arguments.
struct Schema {
  AlgebraicLaw kind;
  unsigned arity;
  /// The law's last argument, for the kinds that may hold on one side alone.
  StringRef side;
  StringRef name;
  StringRef statement;
};
} // namespace

using enum AlgebraicLaw;

// Order is stated as "not greater", so that a NaN result breaks no law.
static constexpr Schema schemas[] = {
    {Commutative, 2, "", "commutative", "F(x, y) -> F(y, x)"},
    {Associative, 2, "", "associative", "F(F(x, y), z) -> F(x, F(y, z))"},
    {Identity, 2, "both", "identity A", "F(x, A), F(A, x) -> x, x"},
    {Identity, 2, "right", "right identity A", "F(x, A) -> x"},
    {Absorbing, 2, "both", "absorbing A", "F(x, A), F(A, x) -> A, A"},
    {Absorbing, 2, "left", "left absorbing A", "F(A, x) -> A"},
    {Absorbing, 2, "right", "right absorbing A", "F(x, A) -> A"},
    {Idempotent, 1, "", "idempotent", "F(F(x)) -> F(x)"},
    {Idempotent, 2, "", "idempotent", "F(x, x) -> x"},
    {Involution, 1, "", "involution", "F(F(x)) -> x"},
    {SelfInverse, 2, "", "self-inverse to A", "F(x, x) -> A"},
    {Distributive, 1, "both", "distributive over A",
     "F(A(x, y)) -> A(F(x), F(y))"},
    {Distributive, 2, "both", "distributive over A",
     "F(x, A(y, z)), F(A(y, z), x) -> A(F(x, y), F(x, z)), A(F(y, x), F(z, "
     "x))"},
    {Distributive, 2, "right", "right distributive over A",
     "F(A(x, y), z) -> A(F(x, z), F(y, z))"},
    {DeMorgan, 2, "", "De Morgan dual of B under A",
     "A(F(x, y)) -> B(A(x), A(y))"},
    {Monotone, 1, "both", "monotone", "gt(F(x), F(y)) -> false if le(x, y)"},
    {Monotone, 2, "both", "monotone",
     "gt(F(x, z), F(y, z)), gt(F(z, x), F(z, y)) -> false, false if le(x, y)"},
    {Monotone, 2, "left", "monotone in the left operand",
     "gt(F(x, z), F(y, z)) -> false if le(x, y)"},
    {Bounded, 1, "", "bounded by A and B",
     "lt(F(x), A), gt(F(x), B) -> false, false"},
};

/// Fails if a placeholder has no argument.
static std::optional<std::string> substitute(StringRef text, StringRef op,
                                             ArrayRef<StringRef> arguments) {
  std::string result;
  for (char letter : text) {
    if (letter == 'F') {
      result += op;
    } else if (letter == 'A' || letter == 'B') {
      size_t position = letter - 'A';
      if (position >= arguments.size())
        return std::nullopt;
      result += arguments[position];
    } else {
      result += letter;
    }
  }
  return result;
}

Result<Law> vyre::stateLaw(const OpInfo &op, const LawInfo &law,
                           DataType type) {
  for (const Schema &schema : schemas) {
    if (schema.kind != law.kind || schema.arity != op.inputs.size())
      continue;
    ArrayRef<StringRef> arguments = law.arguments;
    if (!schema.side.empty()) {
      if (arguments.empty() || arguments.back() != schema.side)
        continue;
      arguments = arguments.drop_back();
    }
    auto name = substitute(schema.name, op.name, arguments);
    auto statement = substitute(schema.statement, op.name, arguments);
    if (!name || !statement)
      continue;
    VYRE_LET(equation, parseEquation(*statement, type));
    return Law{&op, law.kind, type, *name, *statement, std::move(equation)};
  }
  return Error{ErrorCode::InvalidArgument,
               llvm::formatv("law {0} does not apply to '{1}' with the "
                             "arguments [{2}]",
                             static_cast<unsigned>(law.kind), op.name,
                             llvm::join(law.arguments, ", "))};
}

ArrayRef<Law> vyre::getLaws() {
  static const std::vector<Law> laws = [] {
    std::vector<Law> laws;
    for (const OpInfo &op : getRegistry())
      for (const LawInfo &law : op.laws)
        for (DataType type : law.types)
          laws.push_back(expectWellFormed(stateLaw(op, law, type)));
    return laws;
  }();
  return laws;
}
