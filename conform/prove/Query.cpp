// A float term is held as bits or as an SMT-LIB float, whichever its op gives,
// and is converted only where a user needs the other. So a chain of arithmetic
// reaches the solver as such, and its rewriter can work on it.

#include "conform/prove/Query.h"

#include "dialects/Literal.h"

using namespace llvm;
using namespace vyre;
using namespace vyre::prove;

static std::string formatSort(DataType type, bool asFloat) {
  if (asFloat)
    return "(_ FloatingPoint " + formatFloatIndices(type) + ")";
  return formatv("(_ BitVec {0})", getBitWidth(type));
}

static std::string formatAsFloat(DataType type, StringRef bits) {
  return formatv("((_ to_fp {0}) {1})", formatFloatIndices(type), bits);
}

/// States that `bits` are those of the float `value`.
static std::string formatRepresents(DataType type, StringRef bits,
                                    StringRef value) {
  return formatv("(and (= {0} {1}) (=> (fp.isNaN {1}) (= {2} {3})))",
                 formatAsFloat(type, bits), value, bits,
                 formatBits(type, getCanonicalNan(type)));
}

namespace {
class Encoder {
public:
  Encoder(const Equation &equation, ModelSource models)
      : equation(equation), models(models) {}

  Query run() {
    for (const Term &term : equation.terms)
      encoded.push_back(encodeTerm(term));
    if (equation.condition)
      query.text += "(assert (= " + getBits(*equation.condition) + " #b1))\n";
    query.text += "(assert (not (and true";
    for (auto [left, right] : zip_equal(equation.left, equation.right))
      query.text += "\n " + formatSame(left, right);
    query.text += ")))\n";
    query.variableCount = equation.variables.size();
    return std::move(query);
  }

private:
  /// Either may be empty.
  struct Encoded {
    std::string bits;
    std::string value = {};
  };

  Encoded encodeTerm(const Term &term) {
    if (term.kind == Term::Kind::Constant)
      return {formatBits(term.type, term.value)};
    if (term.kind == Term::Kind::Variable)
      return {declareBits("v" + std::to_string(term.value), term.type)};

    OpModel model =
        models(term.opcode, equation.getOperandType(term), term.type);
    query.usesFloats |= model.takesFloats || model.givesFloat;
    std::string call = defineFunction(term, model);
    for (TermId operand : term.operands)
      call += " " + (model.takesFloats ? getFloat(operand) : getBits(operand));
    std::string name = "t" + std::to_string(encoded.size());
    query.text += formatv("(define-fun {0} () {1} ({2}))\n", name,
                          formatSort(term.type, model.givesFloat), call);
    return model.givesFloat ? Encoded{"", name} : Encoded{name};
  }

  std::string declareBits(std::string name, DataType type) {
    query.text +=
        formatv("(declare-const {0} {1})\n", name, formatSort(type, false));
    return name;
  }

  std::string defineFunction(const Term &term, const OpModel &model) {
    std::string parameters;
    for (auto [name, operand] : zip(StringRef("xyz"), term.operands))
      parameters +=
          formatv("({0} {1})", name,
                  formatSort(equation.terms[operand].type, model.takesFloats));
    std::string definition =
        formatv("({0}) {1} {2}", parameters,
                formatSort(term.type, model.givesFloat), model.body);
    auto [known, isNew] = functions.try_emplace(
        definition, "f" + std::to_string(functions.size()));
    if (isNew)
      query.text += "(define-fun " + known->second + " " + definition + ")\n";
    return known->second;
  }

  std::string getFloat(TermId id) const {
    const Encoded &term = encoded[id];
    return term.value.empty()
               ? formatAsFloat(equation.terms[id].type, term.bits)
               : term.value;
  }

  /// SMT-LIB has no function from a float to its bits, so they are a new
  /// constant that an assertion fixes.
  std::string getBits(TermId id) {
    Encoded &term = encoded[id];
    if (term.bits.empty()) {
      DataType type = equation.terms[id].type;
      term.bits = declareBits("b" + std::to_string(id), type);
      query.text +=
          "(assert " + formatRepresents(type, term.bits, term.value) + ")\n";
    }
    return term.bits;
  }

  std::string formatSame(TermId left, TermId right) const {
    const Encoded *first = &encoded[left];
    const Encoded *second = &encoded[right];
    if (!first->value.empty() && !second->value.empty())
      return "(= " + first->value + " " + second->value + ")";
    if (second->value.empty())
      std::swap(first, second);
    if (second->value.empty())
      return "(= " + first->bits + " " + second->bits + ")";
    return formatRepresents(equation.terms[left].type, first->bits,
                            second->value);
  }

  const Equation &equation;
  ModelSource models;
  Query query;
  std::vector<Encoded> encoded;
  StringMap<std::string> functions;
};
} // namespace

Query prove::encode(const Equation &equation, ModelSource models) {
  return Encoder(equation, models).run();
}
