#include "ir/Screen.h"

#include "ir/ScreenFaults.h"
#include "ir/Structure.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace vyre;

/// Leaves room for the brackets of the ops in the deepest region.
static constexpr unsigned maxBrackets = 2 * maxNesting;
/// A float of any type is decided by fewer digits, and reading is quadratic.
static constexpr size_t maxNumberLength = 2048;
/// An affine expression is read, and kept, by recursion at each operator.
static constexpr unsigned maxOperators = 512;
/// An alias may use earlier ones, and so stand for far more than it spells.
static constexpr uint64_t maxAliasUses = 1 << 16;

namespace {
/// What an alias stands for: how deep it nests, and how many aliases it holds.
struct Expansion {
  size_t depth = 1;
  uint64_t aliasCount = 1;
};

/// Splits text into tokens as MLIR's lexer would. Each `take` method starts at
/// the first character of its token.
class Screen {
public:
  Screen(StringRef text, std::string_view name, size_t start = 0)
      : text(text), rest(text.substr(start)), token(rest), name(name) {}
  Status run(TextKind kind);
  TextKind findKind();

private:
  StringRef takeWhile(function_ref<bool(char)> belongs);
  void skipSpace();
  void takeString();
  StringRef takeName();
  Status takeValue();
  Status takeAlias();
  Status takePlainString();
  Status takeWord();
  Status takeWidth();
  Status takeBracket();
  Status takeToken();
  Status takeUpstreamAlias();
  Status takeUpstreamToken();
  void endDefinition();
  Status reachDepth(size_t depth);

  /// These locate the error at the current token.
  vyre::Error refuse(ErrorCode code, const Twine &message) const;
  vyre::Error refuseSyntax(const Twine &what) const {
    return refuse(ErrorCode::SyntaxError,
                  what + " not part of vyre's program text");
  }

  StringRef text;
  StringRef rest;
  StringRef token;
  std::string name;
  /// The bracket that closes each open one.
  std::string closers;
  /// Since the last token that no affine expression holds.
  unsigned operatorCount = 0;
  StringMap<Expansion> aliases;
  /// The alias that is being defined, if any, and what it holds so far.
  StringRef defining;
  Expansion definition;
  /// The highest result number of each value name, and the sum of those.
  StringMap<uint64_t> highestResults;
  uint64_t resultCount = 0;
};
} // namespace

vyre::Error Screen::refuse(ErrorCode code, const Twine &message) const {
  StringRef before = text.drop_back(token.size());
  auto line = static_cast<unsigned>(before.count('\n') + 1);
  auto column = static_cast<unsigned>(before.size() - before.rfind('\n'));
  return {code, message.str(), {name, line, column}};
}

StringRef Screen::takeWhile(function_ref<bool(char)> belongs) {
  StringRef taken = rest.take_while(belongs);
  rest = rest.drop_front(taken.size());
  return taken;
}

void Screen::skipSpace() {
  for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
    takeWhile([](char c) { return c != '\n' && c != '\r'; });
}

void Screen::takeString() {
  rest = rest.drop_front();
  while (!rest.empty() && !rest.consume_front("\"") && rest[0] != '\n')
    rest = rest.substr(rest[0] == '\\' ? 2 : 1);
}

StringRef Screen::takeName() {
  rest = rest.drop_front();
  if (!rest.empty() && isDigit(rest[0]))
    return takeWhile(isDigit);
  return takeWhile(
      [](char c) { return isAlnum(c) || StringRef("$._-").contains(c); });
}

/// For `%x#N`, MLIR makes a table of N entries. No op has more results than the
/// text has characters to spell their types.
Status Screen::takeValue() {
  StringRef value = takeName();
  skipSpace();
  if (!rest.consume_front("#"))
    return {};
  uint32_t number = 0;
  if (!takeWhile(isDigit).getAsInteger(10, number)) {
    uint64_t &highest = highestResults[value];
    resultCount += number - std::min<uint64_t>(number, highest);
    highest = std::max<uint64_t>(number, highest);
    if (resultCount < text.size())
      return {};
  }
  return refuse(ErrorCode::SyntaxError, "%" + value + " has no such result");
}

/// An alias of a function type could be built on another, to any depth.
Status Screen::takeAlias() {
  takeName();
  skipSpace();
  if (rest.consume_front("=")) {
    skipSpace();
    if (rest.starts_with("("))
      return refuseSyntax("an alias of a function type is");
  }
  return {};
}

/// A string before a bracket names an op, or the location in that bracket.
Status Screen::takePlainString() {
  takeString();
  skipSpace();
  if (!rest.consume_front("("))
    return {};
  skipSpace();
  bool isOp = rest.starts_with("%") || rest.starts_with(")");
  return refuseSyntax(isOp ? "MLIR's generic form of an op is"
                           : "a named location is");
}

Status Screen::takeWord() {
  bool isNumber = isDigit(rest[0]);
  StringRef word = takeWhile([](char c) { return isAlnum(c) || c == '_'; });
  if (isNumber && word.size() > maxNumberLength)
    return refuse(ErrorCode::LimitExceeded, "a number has more than " +
                                                Twine(maxNumberLength) +
                                                " digits in a row");
  // A constant of the type i16000000 would take megabytes.
  StringRef width = word.substr(word.rfind('x') + 1).ltrim("su");
  if (width.consume_front("i") && width.size() > 2 && all_of(width, isDigit))
    return refuseSyntax("the type " + word + " is");
  return {};
}

/// Angle brackets hold a subgroup's width, and nothing else.
Status Screen::takeWidth() {
  rest = rest.drop_front();
  skipSpace();
  rest.consume_front("-");
  bool isNumber = !rest.empty() && isDigit(rest[0]);
  if (isNumber)
    VYRE_TRY(takeWord());
  skipSpace();
  if (!isNumber || !rest.consume_front(">"))
    return refuseSyntax("types and attributes in angle brackets are");
  return {};
}

Status Screen::reachDepth(size_t depth) {
  definition.depth = std::max(definition.depth, depth + 1);
  if (depth <= maxBrackets)
    return {};
  return refuse(ErrorCode::LimitExceeded,
                "brackets nest more than " + Twine(maxBrackets) + " deep");
}

/// Takes any one character, and keeps count if it is a bracket.
Status Screen::takeBracket() {
  char first = rest[0];
  rest = rest.drop_front();
  if (size_t kind = StringRef("([{<").find(first); kind != StringRef::npos)
    closers.push_back(")]}>"[kind]);
  else if (closers.ends_with(first))
    closers.pop_back();
  return reachDepth(closers.size());
}

Status Screen::takeToken() {
  switch (char first = rest[0]) {
  case '%':
    return takeValue();
  case '!':
    return takeAlias();
  case '<':
    return takeWidth();
  case '#':
    return refuseSyntax("attributes that start with # are");
  case '^':
    return refuseSyntax("block labels are");
  case '@':
    rest = rest.drop_front();
    if (rest.starts_with("\""))
      takeString();
    else
      takeWhile(
          [](char c) { return isAlnum(c) || StringRef("$._").contains(c); });
    return {};
  case '"':
    return takePlainString();
  default:
    if (isAlnum(first))
      return takeWord();
    return takeBracket();
  }
}

void Screen::endDefinition() {
  if (!defining.empty())
    aliases[std::exchange(defining, {})] = definition;
}

Status Screen::takeUpstreamAlias() {
  takeName();
  StringRef alias = token.drop_back(rest.size());
  skipSpace();
  if (closers.empty() && rest.starts_with("=")) {
    endDefinition();
    defining = alias;
    definition = {};
    return {};
  }
  Expansion used = aliases.lookup(alias);
  definition.aliasCount += used.aliasCount;
  if (!defining.empty() && definition.aliasCount > maxAliasUses)
    return refuse(ErrorCode::LimitExceeded,
                  defining + " expands to more than " + Twine(maxAliasUses) +
                      " aliases");
  return reachDepth(closers.size() + used.depth - 1);
}

Status Screen::takeUpstreamToken() {
  char first = rest[0];
  if (first == '#' || first == '!')
    return takeUpstreamAlias();
  if (first == '"') {
    takeString();
    return {};
  }
  // No type or attribute holds a value or a block.
  if (first == '%' || first == '^')
    endDefinition();
  if (first == '%' || first == '@')
    return takeToken();
  if (first == '^') {
    takeName();
    return {};
  }
  if (rest.consume_front("->"))
    return {};
  // The comparisons of an affine set are no brackets.
  if (closers.ends_with(')') && first == '<' &&
      rest.drop_front().ltrim().starts_with("=")) {
    rest = rest.drop_front();
    return {};
  }

  VYRE_TRY(isAlnum(first) ? takeWord() : takeBracket());
  StringRef taken = token.drop_back(rest.size());
  if (StringRef(",:={}").contains(first))
    operatorCount = 0;
  else if (StringRef("+-*").contains(first) || taken.contains("mod") ||
           taken.contains("div"))
    ++operatorCount;
  if (operatorCount <= maxOperators)
    return {};
  return refuse(ErrorCode::LimitExceeded, "an expression has more than " +
                                              Twine(maxOperators) +
                                              " operators");
}

TextKind Screen::findKind() {
  for (skipSpace(); !rest.empty(); skipSpace()) {
    StringRef start = rest;
    if (rest[0] == '"')
      takeString();
    else
      takeName();
    StringRef word = start.drop_back(rest.size()).trim('"');
    if (word.ends_with("vyre.func"))
      break;
    if (word.ends_with("func.func"))
      return TextKind::Upstream;
  }
  return TextKind::Vyre;
}

Status Screen::run(TextKind kind) {
  for (skipSpace(); !rest.empty(); skipSpace()) {
    token = rest;
    VYRE_TRY(kind == TextKind::Vyre ? takeToken() : takeUpstreamToken());
  }
  return {};
}

Status vyre::checkIsText(std::string_view text, std::string_view name) {
  if (!StringRef(text).contains('\0') && !text.starts_with("ML\xEFR"))
    return {};
  return vyre::Error{
      ErrorCode::InvalidFile,
      "this is not a vyre program: it is binary, or is text in an "
      "encoding other than UTF-8",
      {std::string(name)}};
}

TextKind vyre::getTextKind(std::string_view text) {
  return Screen(text, "").findKind();
}

Status vyre::screenText(std::string_view text, std::string_view name,
                        TextKind kind) {
  VYRE_TRY(Screen(text, name).run(kind));
  return kind == TextKind::Upstream ? screenParserFaults(text, name) : Status();
}

Status vyre::screenParts(std::string_view text, std::string_view name,
                         std::string_view marker) {
  for (size_t start = 0;;) {
    size_t end = marker.empty() ? StringRef::npos : text.find(marker, start);
    std::string_view upToEnd = text.substr(0, end);
    VYRE_TRY(Screen(upToEnd, name, start).run(TextKind::Upstream));
    VYRE_TRY(screenParserFaults(upToEnd, name, start));
    VYRE_TRY(screenVerifierFaults(upToEnd, name, start));
    if (end == StringRef::npos)
      return {};
    start = end + marker.size();
  }
}
