// Emits as it parses. Each operation on arrays becomes a loop into a new
// buffer, which is the simplest thing to write; vyre fuses the loops and drops
// the buffers.

#include "Translate.h"

#include "Lexer.h"

#include <vyre/dyn/Builder.h>

#include <algorithm>
#include <charconv>
#include <map>

using namespace arrays;
using namespace vyre;
using dyn::Value;

static constexpr unsigned maxNesting = 200;

namespace {
/// A number, or with a length an array.
struct Term {
  Value value = {};
  std::optional<int64_t> length = std::nullopt;
};
using Terms = std::vector<Term>;

/// After an error, it sees only the end of the file, and so unwinds.
class Translator {
public:
  explicit Translator(std::vector<Token> tokens) : tokens(std::move(tokens)) {}

  Result<Program> run();

private:
  const Token &peek(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  const Token &take() {
    const Token &token = peek();
    ++position;
    return token;
  }
  bool accept(std::string_view symbol);
  void expect(const std::string &symbol);
  Term fail(const Token &token, const std::string &message,
            ErrorCode code = ErrorCode::SyntaxError);

  Term parseSum();
  Term parseProduct();
  Term parseFactor();
  Terms parseList(const std::string &closer);
  Term parseIota();
  Term parseArray(const Token &opener);
  Term parseCall(const Token &name);

  Value index(int64_t value) { return b.constant(DataType::Index, value); }
  Term allocate(int64_t length);
  Value read(const Term &term, Value i);
  Term apply(const Token &where, Opcode opcode, const Terms &operands);
  Term accumulate(const Term &array, bool keepsPrefixes);

  std::vector<Token> tokens;
  size_t position = 0;
  unsigned nesting = 0;
  std::map<std::string, Term> variables;
  std::optional<Error> error;
  dyn::Builder b;
};
} // namespace

static std::string quote(const Token &token) {
  return token.kind < Token::EndOfLine ? "'" + token.text + "'" : token.text;
}

bool Translator::accept(std::string_view symbol) {
  bool matches = peek().kind == Token::Symbol && peek().text == symbol;
  position += matches ? 1 : 0;
  return matches;
}

void Translator::expect(const std::string &symbol) {
  if (!accept(symbol))
    fail(peek(), "expected '" + symbol + "', but found " + quote(peek()));
}

Term Translator::fail(const Token &token, const std::string &message,
                      ErrorCode code) {
  if (!error)
    error = Error{code, message, token.location};
  position = tokens.size();
  return {};
}

Term Translator::allocate(int64_t length) {
  return {b.apply(Opcode::Alloc, {index(length)}, {.type = DataType::F32}),
          length};
}

Value Translator::read(const Term &term, Value i) {
  return term.length ? b.apply(Opcode::Load, {term.value, i}) : term.value;
}

Term Translator::apply(const Token &where, Opcode opcode,
                       const Terms &operands) {
  std::optional<int64_t> length;
  for (const Term &operand : operands) {
    if (length && operand.length && length != operand.length)
      return fail(where,
                  "the arrays have lengths " + std::to_string(*length) +
                      " and " + std::to_string(*operand.length),
                  ErrorCode::InvalidProgram);
    length = length ? length : operand.length;
  }
  b.setLocation(where.location);
  auto compute = [&](Value i) {
    dyn::Values elements;
    for (const Term &operand : operands)
      elements.push_back(read(operand, i));
    // A comparison gives 0 or 1.
    Value result = b.apply(opcode, elements);
    return result.type.element == DataType::F32
               ? result
               : b.apply(Opcode::Cast, {result}, {.type = DataType::F32});
  };
  if (!length)
    return {compute({})};
  Term result = allocate(*length);
  Value i = b.beginForm(Opcode::Map, {index(*length)})[0];
  b.apply(Opcode::Store, {compute(i), result.value, i});
  b.end();
  return result;
}

Term Translator::accumulate(const Term &array, bool keepsPrefixes) {
  Value length = index(*array.length);
  Term result = keepsPrefixes ? allocate(*array.length) : Term();
  Value i = keepsPrefixes ? b.beginForm(Opcode::Scan, {length})[0]
                          : b.beginForm(Opcode::Reduce, {length},
                                        {b.literal(DataType::F32, "0")},
                                        {.order = dyn::Order::Halving})[0];
  Value total = b.apply(Opcode::Add, b.next({read(array, i)}));
  if (!keepsPrefixes)
    return {b.end({total})[0]};
  dyn::Values prefix = b.next({total});
  b.apply(Opcode::Store, {prefix[1], result.value, prefix[0]});
  b.end();
  return result;
}

Terms Translator::parseList(const std::string &closer) {
  Terms terms;
  do
    terms.push_back(parseSum());
  while (accept(","));
  expect(closer);
  return terms;
}

Term Translator::parseIota() {
  const Token &number = take();
  const char *end = number.text.data() + number.text.size();
  int64_t length = 0;
  auto [stop, problem] = std::from_chars(number.text.data(), end, length);
  if (stop != end || problem != std::errc())
    return fail(number, "expected a length, but found " + quote(number));
  expect(")");
  Term result = allocate(length);
  Value i = b.beginForm(Opcode::Map, {index(length)})[0];
  b.apply(Opcode::Store, {b.apply(Opcode::Cast, {i}, {.type = DataType::F32}),
                          result.value, i});
  b.end();
  return result;
}

Term Translator::parseArray(const Token &opener) {
  Terms elements = parseList("]");
  Term result = allocate(std::ssize(elements));
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    if (elements[i].length)
      return fail(opener, "an array holds only numbers",
                  ErrorCode::InvalidProgram);
    b.apply(Opcode::Store, {elements[i].value, result.value, index(i)});
  }
  return result;
}

Term Translator::parseCall(const Token &name) {
  if (name.text == "iota")
    return parseIota();
  Terms operands = parseList(")");
  b.setLocation(name.location);
  if (name.text == "sum" || name.text == "cumsum")
    return operands.size() == 1 && operands[0].length
               ? accumulate(operands[0], name.text == "cumsum")
               : fail(name, quote(name) + " takes one array",
                      ErrorCode::InvalidProgram);
  const dyn::OpRecord *op = dyn::findOpRecord(name.text);
  if (!op || !op->supports(DataType::F32) ||
      (op->kind != dyn::NodeKind::Unary && op->kind != dyn::NodeKind::Binary))
    return fail(name, "there is no function " + quote(name),
                ErrorCode::InvalidProgram);
  if (operands.size() != op->inputs.size())
    return fail(name,
                quote(name) + (op->inputs.size() == 1 ? " takes one argument"
                                                      : " takes two arguments"),
                ErrorCode::InvalidProgram);
  return apply(name, op->opcode, operands);
}

Term Translator::parseFactor() {
  const Token &token = take();
  if (++nesting > maxNesting)
    return fail(token, "the expression nests too deeply",
                ErrorCode::LimitExceeded);
  b.setLocation(token.location);
  Term term;
  if (token.kind == Token::Number) {
    term = {b.literal(DataType::F32, token.text)};
  } else if (token.kind == Token::Name && accept("(")) {
    term = parseCall(token);
  } else if (token.kind == Token::Name) {
    term = variables.contains(token.text)
               ? variables.at(token.text)
               : fail(token, quote(token) + " has no value",
                      ErrorCode::InvalidProgram);
  } else if (token.text == "-") {
    term = apply(token, Opcode::Neg, {parseFactor()});
  } else if (token.text == "[") {
    term = parseArray(token);
  } else if (token.text == "(") {
    term = parseSum();
    expect(")");
  } else {
    fail(token, "expected a value, but found " + quote(token));
  }
  --nesting;
  return term;
}

Term Translator::parseProduct() {
  Term term = parseFactor();
  for (const Token *op = &peek(); accept("*") || accept("/"); op = &peek())
    term = apply(*op, op->text == "*" ? Opcode::Mul : Opcode::Div,
                 {term, parseFactor()});
  return term;
}

Term Translator::parseSum() {
  Term term = parseProduct();
  for (const Token *op = &peek(); accept("+") || accept("-"); op = &peek())
    term = apply(*op, op->text == "+" ? Opcode::Add : Opcode::Sub,
                 {term, parseProduct()});
  return term;
}

Result<Program> Translator::run() {
  b.setLocation(peek().location);
  b.beginFunction("main");
  std::optional<Term> last;
  while (peek().kind != Token::EndOfFile || !last) {
    if (peek().kind == Token::EndOfLine) {
      take();
      continue;
    }
    std::string name;
    if (peek().kind == Token::Name && peek(1).text == "=") {
      name = take().text;
      take();
    }
    last = variables[name] = parseSum();
    if (peek().kind < Token::EndOfLine)
      fail(peek(), "expected an operator, but found " + quote(peek()));
  }
  if (error)
    return *error;
  b.end({last->value});
  return b.finish();
}

Result<Program> arrays::translate(std::string_view text,
                                  const std::string &file) {
  return Translator(tokenize(text, file)).run();
}
