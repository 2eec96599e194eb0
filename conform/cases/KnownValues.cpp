// Reads known-values.txt, which explains its own format.

#include "conform/cases/Notation.h"
#include "conform/cases/Sources.h"
#include "conform/cases/Values.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

static const EmbeddedFile files[] = {
#include "conform/KnownValues.inc"
};

/// With more tuples than this, the variants with constants take a sample.
static constexpr size_t maxConstantTuples = 8;

namespace {
class Reader {
public:
  Status readLine(StringRef line);
  /// One for each type of each entry.
  std::vector<Expression> expressions;

private:
  Status readHeading(llvm::ArrayRef<StringRef> words);
  std::vector<DataType> types;
};
} // namespace

Status Reader::readHeading(llvm::ArrayRef<StringRef> words) {
  auto operands = words.drop_front().take_until(
      [](StringRef word) { return word == "->"; });
  auto rest = words.drop_front(1 + operands.size());
  if (rest.size() < 4 || rest[2] != "for")
    return makeNotationError("expected 'name TYPES -> TYPE for TYPES'");
  VYRE_LET(listed, parseTypes(rest.drop_front(3)));
  types = listed;
  for (DataType type : types) {
    std::string slots =
        substituteType(llvm::join(operands, " ") + " " + rest[1].str(), type);
    VYRE_LET(slotTypes, parseTypes(splitWords(slots)));
    std::string typeName(getName(type));
    expressions.push_back({.name = "known/" + words[0].str() + "/" + typeName,
                           .subject = {"known", typeName},
                           .operands = {slotTypes.begin(), slotTypes.end() - 1},
                           .result = slotTypes.back()});
  }
  return {};
}

static Status readRow(llvm::ArrayRef<StringRef> words, Expression &expression) {
  if (words.size() != expression.operands.size() + 2)
    return makeNotationError("expected a value for each operand, '->' and one");
  VYRE_LET(expected, parseValue(words.back(), expression.result));
  auto range = parseRange(words[0]);
  for (int64_t step : range ? llvm::seq_inclusive(range->first, range->second)
                            : llvm::seq_inclusive<int64_t>(0, 0)) {
    Tuple &tuple = expression.tuples.emplace_back();
    for (auto [word, type] : llvm::zip(words, expression.operands)) {
      VYRE_LET(bits, range ? fromInteger(type, step) : parseValue(word, type));
      tuple.push_back(bits);
    }
    expression.expected.push_back(expected);
  }
  return {};
}

Status Reader::readLine(StringRef line) {
  Words words = splitWords(line);
  if (words.empty() || line.starts_with("#"))
    return {};
  if (!line.starts_with(" "))
    return readHeading(words);
  for (auto [expression, type] : llvm::zip_equal(
           llvm::MutableArrayRef(expressions).take_back(types.size()), types))
    if (words[0].starts_with("%"))
      expression.body += substituteType(line, type) + "\n";
    else
      VYRE_TRY(readRow(words, expression));
  return {};
}

/// The same expression on a few of its tuples, evenly spaced.
static Expression thinOut(const Expression &full) {
  Expression thin = full;
  thin.tuples.clear();
  thin.expected.clear();
  size_t step = llvm::divideCeil(full.tuples.size(), maxConstantTuples) | 1;
  for (size_t i = 0; i < full.tuples.size(); i += step) {
    thin.tuples.push_back(full.tuples[i]);
    thin.expected.push_back(full.expected[i]);
  }
  return thin;
}

Status conform::addKnownValues(Suite &suite, const SuiteOptions &) {
  Reader reader;
  size_t number = 0;
  for (StringRef line : llvm::split(files[0].text, '\n'))
    VYRE_TRY(locate(reader.readLine(line), "known-values.txt", ++number));

  std::map<unsigned, std::vector<Expression>> full, thin;
  for (const Expression &expression : reader.expressions) {
    DataType type = *parseDataType(expression.subject.type);
    unsigned group = isFloat(type) ? getBitWidth(type) : 0;
    full[group].push_back(expression);
    thin[group].push_back(thinOut(expression));
  }
  for (const auto &[group, expressions] : full) {
    addExpressions(suite, expressions,
                   {Variant::Vector, Variant::Tail, Variant::CallerMode});
    addExpressions(suite, thin[group],
                   {Variant::Serial, Variant::Constants, Variant::OneConstant});
  }
  return {};
}
