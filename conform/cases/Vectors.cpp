// Outside vectors: every .tsv file of a folder. A row is an op as WebAssembly
// names it, the operands' bits in hex, and the result's bits or "nan".

#include "conform/cases/Notation.h"
#include "conform/cases/Sources.h"
#include "dialects/Literal.h"
#include "dialects/Registry.h"
#include "dialects/SourceLibrary.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <filesystem>

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

/// The few operations that are more than one op of vyre.
static StringRef getCompoundBody(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("eqz", "%zero = const 0 : !T\n%r = eq %x0, %zero : !T")
      .Case("extend8_s", "%n = cast %x0 : !T to i8\n%r = cast %n : i8 to !T")
      .Case("extend16_s", "%n = cast %x0 : !T to i16\n%r = cast %n : i16 to !T")
      .Case("extend32_s", "%n = cast %x0 : !T to i32\n%r = cast %n : i32 to !T")
      .Default("");
}

static Result<Expression> translate(StringRef foreignName) {
  auto [typeName, name] = foreignName.split('.');
  Error unknown = makeNotationError("'" + foreignName + "' is not a known op");
  std::optional<DataType> type = parseDataType(typeName);
  if (!type)
    return unknown;

  Expression expression;
  if (StringRef body = getCompoundBody(name); !body.empty()) {
    expression.operands = {*type};
    expression.result = name == "eqz" ? DataType::Bool : *type;
    expression.body = substituteType(body, *type);
  } else {
    if (name.consume_back("_u"))
      type = getUnsignedType(*type);
    name.consume_back("_s");
    const OpInfo *op = lookupOp(llvm::StringSwitch<StringRef>(name)
                                    .Case("nearest", "round_even")
                                    .Case("popcnt", "popcount")
                                    .Default(name));
    if (!op || !op->isScalar() || op->isConversion() || !op->supports(*type))
      return unknown;
    expression = makeOpExpression(*op, *type, *type);
  }
  expression.name = "vectors/" + foreignName.str();
  expression.subject = {"vectors", std::string(getName(*type))};
  return expression;
}

static Result<uint64_t> parseBits(StringRef word, DataType type) {
  return parseLiteral(word == "nan" ? word.str() : "0x" + word.str(), type);
}

static Status readRow(StringRef line,
                      std::map<std::string, Expression> &expressions) {
  Words words = splitWords(line);
  if (words.empty())
    return {};
  auto [entry, isNew] = expressions.try_emplace(words[0].str());
  Expression &expression = entry->second;
  if (isNew) {
    VYRE_LET(translated, translate(words[0]));
    expression = translated;
  }
  if (words.size() != expression.operands.size() + 2)
    return makeNotationError(llvm::formatv(
        "'{0}' takes {1} operands and a result, but has {2} values", words[0],
        expression.operands.size(), words.size() - 1));
  Tuple &tuple = expression.tuples.emplace_back();
  for (auto [word, type] :
       llvm::zip(llvm::drop_begin(words), expression.operands)) {
    VYRE_LET(bits, parseBits(word, type));
    tuple.push_back(bits);
  }
  VYRE_LET(expected, parseBits(words.back(), expression.result));
  expression.expected.push_back(expected);
  return {};
}

static Result<std::vector<std::string>> listFiles(const std::string &folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error))
    if (entry->path().extension() == ".tsv")
      paths.push_back(entry->path());
  if (error)
    return Error{ErrorCode::IoError, error.message(), {folder}};
  llvm::sort(paths);
  return paths;
}

Status conform::addVectors(Suite &suite, const SuiteOptions &options) {
  if (options.vectors.empty())
    return {};
  VYRE_LET(paths, listFiles(options.vectors));
  std::map<std::string, Expression> expressions;
  for (const std::string &path : paths) {
    VYRE_LET(text, readFile(path));
    size_t number = 0;
    for (StringRef line : llvm::split(skipByteOrderMark(text), '\n'))
      VYRE_TRY(locate(readRow(line, expressions), path, ++number));
  }
  if (expressions.empty())
    return Error{ErrorCode::InvalidArgument,
                 "the folder has no .tsv file with a row in it",
                 {options.vectors}};
  addExpressions(suite,
                 llvm::to_vector<0>(llvm::make_second_range(expressions)),
                 {Variant::Vector, Variant::Tail, Variant::Serial});
  return {};
}
