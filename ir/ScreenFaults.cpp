#include "ir/ScreenFaults.h"

#include "dialects/Diagnostics.h"
#include "dialects/import/Assumptions.h"
#include "dialects/import/Import.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace vyre;

/// MLIR allocates a blob with the alignment that the blob itself asks for.
static constexpr uint32_t maxAlignment = 1 << 16;

/// Starts of the names of ops that vyre neither imports nor prints. Their
/// parsers need never run. linalg loads the dialect `tensor`.
static constexpr StringLiteral unreadOps[] = {
    "affine.dma_", "affine.vector_",   "linalg.pack", "linalg.unpack",
    "memref.dma_", "linalg.winograd_", "tensor."};

/// In the brackets after these, a word is a name that the author chose.
static constexpr StringLiteral nameHolders[] = {"affine_map", "affine_set",
                                                "dense_resource"};

namespace {
/// A place in the text, always at the start of a token. A copy looks ahead.
class Cursor {
public:
  explicit Cursor(StringRef text = {}) : rest(text) { take(); }
  StringRef peek() const { return token; }
  bool isAtEnd() const { return token.empty(); }
  bool isAt(StringRef marks) const {
    return token.size() == 1 && marks.contains(token[0]);
  }
  StringRef take();
  bool accept(StringRef wanted) { return token == wanted && !take().empty(); }
  /// Skips a token, or a bracket and all up to its partner.
  void skipGroup();
  /// Skips to the next element of a list. False at the end of the list.
  bool skipElement();

private:
  StringRef token, rest;
};

enum class Element : uint8_t { Float, Integer, Bool, Index, Other };

/// What stands between the name of a linalg op and its region or its axes.
struct Header {
  StringRef kind;
  /// Those of the inputs, and then those of the outputs.
  SmallVector<Cursor> types;
  size_t inputCount = 0;
};

class FaultScreen {
public:
  FaultScreen(StringRef text, std::string_view name) : text(text), name(name) {}
  Status run(size_t start);

private:
  /// The definition, if `at` is at an alias.
  Cursor resolve(Cursor at) const;
  Element getElement(Cursor type) const;
  bool isShaped(Cursor type) const;
  /// Each of these starts after the token `word`.
  Status checkWord(StringRef word, Cursor at);
  Status checkLinalg(StringRef word, Cursor at);
  Status checkAxes(StringRef word, Cursor at) const;
  Status checkTraits(Cursor at);
  Status checkElementwise(StringRef word, const Header &header) const;
  Status checkBatched(StringRef word, const Header &header) const;
  Status checkBlob(StringRef blob) const;
  vyre::Error refuse(StringRef token, const Twine &message,
                     ErrorCode code = ErrorCode::SyntaxError) const;

  StringRef text;
  std::string name;
  StringMap<Cursor> aliases;
  /// Many ops may share one long attribute.
  DenseSet<const char *> checked;
};
} // namespace

static size_t measureToken(StringRef rest) {
  if (rest.empty())
    return 0;
  if (rest.starts_with("->"))
    return 2;
  if (rest.starts_with("{-#") || rest.starts_with("#-}"))
    return 3;
  if (rest[0] == '"') {
    size_t end = 1;
    while (end < rest.size() && rest[end] != '"' && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    return end + 1;
  }
  bool isName = StringRef("%#!^").contains(rest[0]);
  if (!isName && !isAlnum(rest[0]) && rest[0] != '_' && rest[0] != '@')
    return 1;
  if (isName && rest.size() > 1 && isDigit(rest[1]))
    return rest.find_if_not(isDigit, 1);
  StringRef marks = isName ? "$._-" : "$._";
  return rest.find_if_not(
      [&](char c) { return isAlnum(c) || marks.contains(c); }, 1);
}

StringRef Cursor::take() {
  for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
    rest = rest.substr(rest.find_first_of("\n\r"));
  StringRef next = rest.take_front(measureToken(rest));
  rest = rest.drop_front(next.size());
  return std::exchange(token, next);
}

void Cursor::skipGroup() {
  std::string closers;
  do {
    // The comparisons of an affine set are no brackets.
    bool compares = closers.ends_with(')') && rest.ltrim().starts_with("=");
    if (isAt(compares ? "([{" : "([{<"))
      closers.push_back(")]}>"[StringRef("([{<").find(token[0])]);
    else if (!closers.empty() && isAt(StringRef(closers).take_back()))
      closers.pop_back();
    take();
  } while (!closers.empty() && !isAtEnd());
}

bool Cursor::skipElement() {
  while (!isAtEnd() && !isAt(",)]}>"))
    skipGroup();
  return accept(",");
}

vyre::Error FaultScreen::refuse(StringRef token, const Twine &message,
                                ErrorCode code) const {
  StringRef before = text.take_front(token.data() - text.data());
  auto line = static_cast<unsigned>(before.count('\n') + 1);
  auto column = static_cast<unsigned>(before.size() - before.rfind('\n'));
  return {code, message.str(), {name, line, column}};
}

Cursor FaultScreen::resolve(Cursor at) const {
  auto found = aliases.find(at.peek());
  return found == aliases.end() ? at : found->second;
}

bool FaultScreen::isShaped(Cursor type) const {
  return is_contained({"memref", "tensor", "vector"}, resolve(type).peek());
}

Element FaultScreen::getElement(Cursor type) const {
  type = resolve(type);
  if (type.accept("memref") || type.accept("tensor")) {
    type.take();
    for (Cursor at = type; !at.isAtEnd() && !at.isAt(",<>*"); at.take())
      type = at;
  }
  StringRef word = resolve(type).peek();
  if (word.ends_with("index"))
    return Element::Index;
  word = word.substr(word.rfind('x') + 1);
  if (word.starts_with("f") || word == "bf16" || word == "tf32")
    return Element::Float;
  word = word.ltrim("su");
  if (!word.starts_with("i"))
    return Element::Other;
  return word == "i1" ? Element::Bool : Element::Integer;
}

/// The axes of a linalg.reduce, broadcast or transpose.
Status FaultScreen::checkAxes(StringRef word, Cursor at) const {
  auto acceptAxis = [&] {
    at.accept("-");
    StringRef digits = at.take();
    unsigned radix = digits.consume_front("0x") ? 16 : 10;
    int64_t axis = 0;
    return !digits.getAsInteger(radix, axis);
  };
  if (!at.accept("="))
    return {};
  if (at.accept("[")) {
    if (at.accept("]"))
      return {};
    while (acceptAxis()) {
      if (at.accept("]"))
        return {};
      if (!at.accept(","))
        break;
    }
  }
  return refuse(word, "expected a list of axes, as [0, 1]");
}

/// The parser of linalg.generic takes each iterator type for a string.
Status FaultScreen::checkTraits(Cursor at) {
  at = resolve(at);
  if (!at.isAt("{") || !checked.insert(at.take().data()).second)
    return {};
  do {
    if (at.peek().trim('"') != "iterator_types")
      continue;
    at.take();
    at.accept("=");
    Cursor list = resolve(at);
    if (!list.isAt("[") || !checked.insert(list.take().data()).second ||
        list.isAt("]"))
      continue;
    do {
      if (!resolve(list).peek().starts_with("\""))
        return refuse(list.peek(), "expected an iterator type in quotes, as "
                                   "\"parallel\" or \"reduction\"");
    } while (list.skipElement());
  } while (at.skipElement());
  return {};
}

/// Its parser builds the body, and has no way to refuse a type.
Status FaultScreen::checkElementwise(StringRef word,
                                     const Header &header) const {
  if (header.types.size() < 2)
    return {};
  Element x = getElement(header.types[0]), y = getElement(header.types[1]);
  bool fits = x == y && x < Element::Index;
  if (header.types.size() == 2)
    fits = x == Element::Float;
  else if (header.types.size() > 3)
    fits = x == Element::Bool;
  else if (header.kind.ends_with("_unsigned"))
    fits &= x == Element::Integer;
  else if (header.kind == "sub" || header.kind == "div")
    fits &= x != Element::Bool;
  else if (header.kind == "powf")
    fits &= x == Element::Float;
  if (fits)
    return {};
  return refuse(word,
                "'" + word + "' has no '" + header.kind +
                    "' for operands of these types",
                ErrorCode::InvalidProgram);
}

/// The same holds for the batched products, which cast each input to the type
/// of the output.
Status FaultScreen::checkBatched(StringRef word, const Header &header) const {
  if (header.types.empty())
    return {};
  Element sum = getElement(header.types.back());
  for (Cursor type : header.types)
    if (Element element = getElement(type);
        element == Element::Other ||
        (element == Element::Index && sum != Element::Integer &&
         sum != Element::Bool))
      return refuse(type.peek(), "'" + word + "' cannot take this type",
                    ErrorCode::InvalidProgram);
  return {};
}

Status FaultScreen::checkLinalg(StringRef word, Cursor at) {
  if (word == "linalg.generic")
    VYRE_TRY(checkTraits(at));
  Header header;
  // No header has more parts, and the bound keeps the whole scan linear.
  for (int part = 0; part < 8; ++part) {
    if (at.accept("kind")) {
      at.accept("=");
      Cursor kind = resolve(at);
      for (kind.take(); kind.accept("<");)
        header.kind = kind.take();
      if (at.take(); at.isAt("<"))
        at.skipGroup();
    } else if (at.accept("indexing_maps")) {
      at.accept("=");
      at.skipGroup();
    } else if (at.isAt("<")) {
      Cursor inner = at;
      inner.take();
      if (!resolve(inner).isAt("{"))
        return refuse(at.peek(), "expected properties, as <{name = value}>");
      at.skipGroup();
    } else if (at.isAt("{") || at.peek().starts_with("#")) {
      at.skipGroup();
    } else {
      break;
    }
  }
  for (StringRef keyword : {"ins", "outs"}) {
    header.inputCount = header.types.size();
    if (!at.accept(keyword) || !at.accept("("))
      continue;
    while (!at.isAtEnd() && !at.isAt(":)"))
      at.skipGroup();
    for (bool more = at.accept(":"); more; more = at.skipElement())
      header.types.push_back(at);
    at.accept(")");
  }

  if (word == "linalg.elementwise")
    return checkElementwise(word, header);
  if (word == "linalg.batch_matmul" || word == "linalg.batch_reduce_matmul")
    return checkBatched(word, header);
  if (word != "linalg.map" && word != "linalg.reduce")
    return {};
  if (header.types.size() == header.inputCount)
    return refuse(word, "'" + word + "' needs an output");
  if (word == "linalg.reduce" && header.types.size() != 2 * header.inputCount)
    return refuse(word, "'" + word + "' needs an input for each output");
  for (Cursor type : header.types)
    if (!isShaped(type))
      return refuse(type.peek(), "expected a memref type");
  return {};
}

/// A blob starts with its alignment, in four bytes, the lowest first.
Status FaultScreen::checkBlob(StringRef blob) const {
  uint32_t swapped = 0;
  if (blob.substr(3, 8).getAsInteger(16, swapped))
    return {};
  uint32_t alignment = byteswap(swapped);
  if (isPowerOf2_32(alignment) && alignment <= maxAlignment)
    return {};
  return refuse(blob, "a blob has the alignment " + Twine(alignment) +
                          ", which is not a power of 2 from 1 to " +
                          Twine(maxAlignment));
}

/// A string before these names an op. One in a location is followed by another.
static bool isAtOperands(Cursor at) {
  return at.accept("(") && (at.isAt(")") || at.peek().starts_with("%"));
}

Status FaultScreen::checkWord(StringRef word, Cursor at) {
  // Before these, the word would be the key of an attribute.
  if (at.isAt("=,}"))
    return {};
  if (StringRef op = isAtOperands(at) ? word.trim('"') : word; any_of(
          unreadOps, [&](StringRef start) { return op.starts_with(start); })) {
    vyre::Error error = refuse(word, "'" + op + "' has no counterpart in vyre",
                               ErrorCode::UnknownOp);
    if (op.starts_with("tensor."))
      error.notes.push_back({"bufferise the program first"});
    return error;
  }
  if (word.starts_with("linalg."))
    return checkLinalg(word, at);
  if (word == "array" && at.accept("<") && resolve(at).peek() == "index")
    return refuse(at.peek(), "an array holds integers or floats, not index");
  if (word == "memref.generic_atomic_rmw") {
    for (at.take(); at.isAt("[") || at.peek().starts_with("#");)
      at.skipGroup();
    if (at.accept(":") && resolve(at).peek() != "memref")
      return refuse(at.peek(), "expected a memref type");
  }
  return {};
}

Status FaultScreen::run(size_t start) {
  bool isInResources = false;
  StringRef previous;
  for (Cursor at(text.substr(start)); !at.isAtEnd();) {
    StringRef token = at.take();
    if (token == "{-#" || token == "#-}") {
      isInResources = token == "{-#";
    } else if (isInResources) {
      if (previous == ":" && token.starts_with("\"0x"))
        VYRE_TRY(checkBlob(token));
    } else if (token[0] == '#' || token[0] == '!') {
      if (at.accept("="))
        aliases.try_emplace(token, resolve(at));
      else if (at.isAt("<"))
        // The body of a dialect's own attribute or type.
        at.skipGroup();
    } else if (is_contained(nameHolders, token) && at.isAt("<")) {
      at.skipGroup();
    } else if (token == "dimensions" || token == "permutation") {
      // After these, the word would be the key of an attribute.
      if (previous != "{" && previous != ",")
        VYRE_TRY(checkAxes(token, at));
    } else if (isAlpha(token[0]) || (token[0] == '"' && previous != "@")) {
      VYRE_TRY(checkWord(token, at));
    }
    previous = token;
  }
  return {};
}

Status vyre::screenParserFaults(std::string_view text, std::string_view name,
                                size_t start) {
  return FaultScreen(text, name).run(start);
}

Status vyre::screenVerifierFaults(std::string_view text, std::string_view name,
                                  size_t start) {
  StringRef part = text.substr(start);
  if (!part.contains("linalg.") && !part.contains("affine.") &&
      !part.contains("scf.reduce"))
    return {};
  OwnedModule parsed;
  mlir::DialectRegistry registry;
  addUpstreamDialects(registry);
  parsed.context->appendDialectRegistry(registry);
  parsed.context->allowUnregisteredDialects();
  DiagnosticCollector diagnostics(parsed.context.get());
  parsed.module = mlir::parseSourceString<mlir::ModuleOp>(
      part.str(),
      mlir::ParserConfig(parsed.context.get(), /*verifyAfterParse=*/false),
      name);
  if (!parsed.module || succeeded(checkVerifierAssumptions(*parsed.module)))
    return {};
  vyre::Error error = diagnostics.takeError(ErrorCode::InvalidProgram);
  if (error.location.file == name)
    error.location.line += StringRef(text).take_front(start).count('\n');
  return error;
}
