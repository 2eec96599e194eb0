#include "dialects/Equation.h"

#include "dialects/Literal.h"
#include "dialects/SourceLibrary.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;

TermId Equation::addVariable(Variable variable) {
  terms.push_back({Term::Kind::Variable, variable.type, variables.size()});
  variables.push_back(std::move(variable));
  return terms.size() - 1;
}

TermId Equation::addConstant(DataType type, uint64_t bits) {
  terms.push_back({Term::Kind::Constant, type, bits});
  return terms.size() - 1;
}

TermId Equation::addApply(Opcode opcode, ArrayRef<TermId> operands,
                          DataType result) {
  terms.push_back(
      {Term::Kind::Apply, result, 0, opcode, SmallVector<TermId, 3>(operands)});
  return terms.size() - 1;
}

Result<uint64_t> vyre::parseNamedConstant(StringRef text, DataType type) {
  unsigned width = getBitWidth(type);
  uint64_t ones = llvm::maxUIntN(width);
  if (text == "ones")
    return ones;
  if (text == "width")
    return parseLiteral(std::to_string(width), type);
  if (text != "lowest" && text != "highest")
    return parseLiteral(text, type);
  if (isFloat(type))
    return parseLiteral(text == "lowest" ? "-inf" : "inf", type);
  uint64_t highest = isSigned(type) ? ones >> 1 : ones;
  return text == "highest" ? highest : ones ^ highest;
}

namespace {
class EquationParser {
public:
  EquationParser(StringRef text, DataType t, DataType u)
      : text(text), rest(text), t(t), u(u) {}

  Result<Equation> parse() {
    do {
      VYRE_LET(term, parseTerm(t));
      equation.left.push_back(term);
    } while (consume(","));
    for (TermId left : equation.left) {
      VYRE_TRY(expect(equation.right.empty() ? "->" : ","));
      VYRE_LET(term, parseTermOfType(equation.terms[left].type));
      equation.right.push_back(term);
    }
    if (consume("if")) {
      VYRE_LET(term, parseTermOfType(DataType::Bool));
      equation.condition = term;
    }
    if (!rest.empty())
      return fail("unexpected '" + rest + "'");
    return std::move(equation);
  }

private:
  Error fail(const Twine &message) const {
    return {ErrorCode::InvalidArgument,
            ("in '" + text + "' at " + getName(t) + ": " + message).str()};
  }

  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  Status expect(StringRef token) {
    if (!consume(token))
      return fail("expected '" + token + "'");
    return {};
  }

  Result<TermId> parseTermOfType(DataType type) {
    VYRE_LET(term, parseTerm(type));
    if (equation.terms[term].type != type)
      return fail(Twine("expected a term of type ") + getName(type));
    return term;
  }

  /// `hint` is the type that a constant would take here.
  Result<TermId> parseTerm(DataType hint) {
    rest = rest.ltrim();
    StringRef word = rest.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_.-").contains(c);
    });
    rest = rest.drop_front(word.size());
    if (const OpInfo *info = lookupOp(word); info && info->isScalar())
      return parseApply(*info, hint);
    if (word == "p" || word == "q")
      return getVariable(word, DataType::Bool);
    if (llvm::is_contained({"x", "y", "z", "c1", "c2"}, word))
      return getVariable(word, t);
    Result<uint64_t> bits = parseNamedConstant(word, hint);
    if (!bits)
      return fail(bits.error().message);
    return equation.addConstant(hint, *bits);
  }

  TermId getVariable(StringRef name, DataType type) {
    auto [known, isNew] = variables.try_emplace(name);
    if (isNew)
      known->second =
          equation.addVariable({name.str(), type, name.starts_with("c")});
    return known->second;
  }

  Result<TermId> parseApply(const OpInfo &info, DataType hint) {
    const SlotInfo &output = info.outputs.front();
    DataType result = output.type;
    if (info.isConversion()) {
      result = consume("<T>") ? t : u;
      consume("<U>");
      for (DataType named : getDataTypes())
        if (consume("<" + std::string(getName(named)) + ">"))
          result = named;
      if (!info.supports(result))
        return fail("'" + info.name + "' lacks its result type");
    }

    // The first operand of type T fixes it for the others.
    DataType type = output.variable == TypeVariable::T ? hint : t;
    bool isFixed = false;
    SmallVector<TermId, 3> operands;
    for (const SlotInfo &slot : info.inputs) {
      VYRE_TRY(expect(operands.empty() ? "(" : ","));
      bool isT = slot.variable == TypeVariable::T;
      VYRE_LET(operand, isT && !isFixed
                            ? parseTerm(type)
                            : parseTermOfType(isT ? type : slot.type));
      operands.push_back(operand);
      if (isT) {
        type = equation.terms[operand].type;
        isFixed = true;
      }
    }
    VYRE_TRY(expect(")"));
    if (!info.supports(type))
      return fail("'" + info.name + "' does not take " + getName(type));
    return equation.addApply(info.opcode, operands,
                             output.variable == TypeVariable::T ? type
                                                                : result);
  }

  StringRef text;
  StringRef rest;
  DataType t;
  DataType u;
  Equation equation;
  llvm::SmallDenseMap<StringRef, TermId> variables;
};
} // namespace

Result<Equation> vyre::parseEquation(StringRef text, DataType t, DataType u) {
  return EquationParser(text, t, u).parse();
}

Values vyre::buildTerms(IrBuilder &builder, const Equation &equation,
                        ValueRange variables) {
  Values values;
  for (const Term &term : equation.terms) {
    if (term.kind == Term::Kind::Variable) {
      values.push_back(variables[term.value]);
    } else if (term.kind == Term::Kind::Constant) {
      values.push_back(builder.constant(term.type, term.value));
    } else {
      Values operands;
      for (TermId operand : term.operands)
        operands.push_back(values[operand]);
      values.push_back(builder
                           .createOp(term.opcode, operands,
                                     equation.getOperandType(term), term.type)
                           ->getResult(0));
    }
  }
  return values;
}
