// The syntax of buffers, views, loads and stores.

#include "dialects/Literal.h"
#include "dialects/syntax/Access.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

/// `: f32`, the element type of a new buffer.
static ParseResult parseNewBuffer(Parser &parser, OperationState &state,
                                  size_t rank) {
  Type element;
  return failure(
      parseColonScalarType(parser, element) ||
      getBufferType(parser, element, rank, state.types.emplace_back()));
}

ParseResult AllocOp::parse(Parser &parser, OperationState &state) {
  int32_t rank = 0;
  return failure(parseIndices(parser, state, rank) ||
                 parseNewBuffer(parser, state, rank));
}

void AllocOp::print(Printer &printer) {
  printer << " [" << getSizes() << "] : " << getName(getDataType(getType()));
}

ParseResult WorkgroupAllocOp::parse(Parser &parser, OperationState &state) {
  DenseI64ArrayAttr &shape = state.getOrAddProperties<Properties>().shape;
  return failure(parseIntegers(parser, shape) ||
                 parseNewBuffer(parser, state, shape.size()));
}

void WorkgroupAllocOp::print(Printer &printer) {
  printer << " [" << getShape() << "] : " << getName(getDataType(getType()));
}

ParseResult ArrayOp::parse(Parser &parser, OperationState &state) {
  SmallVector<StringRef> texts;
  if (parser.parseCommaSeparatedList(
          Parser::Delimiter::Square,
          [&] { return parseLiteralText(parser, texts.emplace_back()); }) ||
      parseNewBuffer(parser, state, 1))
    return failure();
  SmallVector<int64_t> elements;
  for (StringRef text : texts) {
    uint64_t bits = 0;
    if (convertLiteral(parser, text, state.types[0], bits))
      return failure();
    elements.push_back(static_cast<int64_t>(bits));
  }
  state.getOrAddProperties<Properties>().elements =
      parser.getBuilder().getDenseI64ArrayAttr(elements);
  return success();
}

void ArrayOp::print(Printer &printer) {
  DataType type = getDataType(getType());
  printer << " [";
  llvm::interleaveComma(getElements(), printer, [&](int64_t bits) {
    printer << formatLiteral(bits, type);
  });
  printer << "] : " << getName(type);
}

ParseResult DimOp::parse(Parser &parser, OperationState &state) {
  Parser::UnresolvedOperand buffer;
  int32_t axis = 0;
  BufferType type;
  if (parser.parseOperand(buffer) || parser.parseComma() ||
      parser.parseInteger(axis) || parseColonBufferType(parser, type))
    return failure();
  state.getOrAddProperties<Properties>().axis =
      parser.getBuilder().getI32IntegerAttr(axis);
  state.addTypes(parser.getBuilder().getIndexType());
  return parser.resolveOperand(buffer, type, state.operands);
}

void DimOp::print(Printer &printer) {
  printer << ' ' << getBuffer() << ", " << getAxis() << " : "
          << formatType(getBuffer().getType());
}

ParseResult syntax::parseAccess(Parser &parser, unsigned valueCount,
                                ParsedAccess &access) {
  Operands values(valueCount), indices;
  for (Parser::UnresolvedOperand &value : values)
    if (parser.parseOperand(value) || parser.parseComma())
      return failure();
  Parser::UnresolvedOperand buffer;
  Type bufferType;
  return failure(
      parser.parseOperand(buffer) ||
      parser.parseOperandList(indices, Parser::Delimiter::Square) ||
      parseColonScalarType(parser, access.type) ||
      getBufferType(parser, access.type, indices.size(), bufferType) ||
      parser.resolveOperands(values, access.type, access.values) ||
      parser.resolveOperand(buffer, bufferType, access.buffer) ||
      parser.resolveOperands(indices, parser.getBuilder().getIndexType(),
                             access.indices));
}

void syntax::printAccess(Printer &printer, ValueRange values, Value buffer,
                         ValueRange indices) {
  printer << ' ' << values << (values.empty() ? "" : ", ") << buffer << '['
          << indices << "] : " << getName(getDataType(buffer));
}

ParseResult LoadOp::parse(Parser &parser, OperationState &state) {
  ParsedAccess access;
  if (parseAccess(parser, 0, access))
    return failure();
  llvm::append_range(state.operands,
                     llvm::concat<Value>(access.buffer, access.indices));
  state.addTypes(access.type);
  return success();
}

void LoadOp::print(Printer &printer) {
  printAccess(printer, {}, getBuffer(), getIndices());
}

ParseResult StoreOp::parse(Parser &parser, OperationState &state) {
  ParsedAccess access;
  if (parseAccess(parser, 1, access))
    return failure();
  llvm::append_range(
      state.operands,
      llvm::concat<Value>(access.values, access.buffer, access.indices));
  return success();
}

void StoreOp::print(Printer &printer) {
  printAccess(printer, getValue(), getBuffer(), getIndices());
}

//===----------------------------------------------------------------------===//
// Views:  name %source clauses : source-type
//===----------------------------------------------------------------------===//

/// `getRank` gives the view's rank from the source's, once the clauses are
/// read.
static ParseResult parseView(Parser &parser, OperationState &state,
                             function_ref<bool()> clausesFail,
                             function_ref<size_t(size_t)> getRank) {
  Parser::UnresolvedOperand name;
  BufferType type;
  SmallVector<Value, 1> source;
  if (parser.parseOperand(name) || clausesFail() ||
      parseColonBufferType(parser, type) ||
      parser.resolveOperand(name, type, source))
    return failure();
  state.operands.insert(state.operands.begin(), source[0]);
  return getBufferType(parser, type.getElementType(), getRank(type.getRank()),
                       state.types.emplace_back());
}

static void printView(Printer &printer, Value source,
                      function_ref<void()> printClauses) {
  printer << ' ' << source;
  printClauses();
  printer << " : " << formatType(source.getType());
}

ParseResult SliceOp::parse(Parser &parser, OperationState &state) {
  int32_t offsets = 0, sizes = 0, steps = 0;
  auto clausesFail = [&] {
    return parser.parseKeyword("offsets") ||
           parseIndices(parser, state, offsets) ||
           parser.parseKeyword("sizes") || parseIndices(parser, state, sizes) ||
           (succeeded(parser.parseOptionalKeyword("steps")) &&
            parseIndices(parser, state, steps));
  };
  if (parseView(parser, state, clausesFail, [](size_t rank) { return rank; }))
    return failure();
  setOperandSegments(state, {1, offsets, sizes, steps});
  return success();
}

void SliceOp::print(Printer &printer) {
  printView(printer, getSource(), [&] {
    printer << " offsets [" << getOffsets() << "] sizes [" << getSizes() << ']';
    if (!getSteps().empty())
      printer << " steps [" << getSteps() << ']';
  });
}

ParseResult TransposeOp::parse(Parser &parser, OperationState &state) {
  auto clausesFail = [&] {
    return parser.parseKeyword("axes") ||
           parseIntegers(parser, state.getOrAddProperties<Properties>().axes);
  };
  return parseView(parser, state, clausesFail,
                   [](size_t rank) { return rank; });
}

void TransposeOp::print(Printer &printer) {
  printView(printer, getSource(),
            [&] { printer << " axes [" << getAxes() << ']'; });
}

ParseResult BroadcastOp::parse(Parser &parser, OperationState &state) {
  int32_t rank = 0;
  auto clausesFail = [&] {
    return parser.parseKeyword("axes") ||
           parseIntegers(parser, state.getOrAddProperties<Properties>().axes) ||
           parser.parseKeyword("sizes") || parseIndices(parser, state, rank);
  };
  return parseView(parser, state, clausesFail, [&](size_t) { return rank; });
}

void BroadcastOp::print(Printer &printer) {
  printView(printer, getSource(), [&] {
    printer << " axes [" << getAxes() << "] sizes [" << getSizes() << ']';
  });
}

ParseResult ReshapeOp::parse(Parser &parser, OperationState &state) {
  int32_t rank = 0;
  auto clausesFail = [&] {
    return parser.parseKeyword("sizes") || parseIndices(parser, state, rank);
  };
  return parseView(parser, state, clausesFail, [&](size_t) { return rank; });
}

void ReshapeOp::print(Printer &printer) {
  printView(printer, getSource(),
            [&] { printer << " sizes [" << getSizes() << ']'; });
}

ParseResult PickOp::parse(Parser &parser, OperationState &state) {
  int32_t fixed = 0;
  return parseView(
      parser, state, [&] { return failed(parseIndices(parser, state, fixed)); },
      [&](size_t rank) { return rank - std::min<size_t>(rank, fixed); });
}

void PickOp::print(Printer &printer) {
  printView(printer, getSource(),
            [&] { printer << '[' << getIndices() << ']'; });
}
