#include "dialects/syntax/Elements.h"

#include "dialects/Literal.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

ParseResult syntax::parseScalarType(Parser &parser, Type &type) {
  SMLoc start = parser.getCurrentLocation();
  StringRef name;
  if (succeeded(parser.parseOptionalKeyword(&name))) {
    if (std::optional<DataType> known = parseDataType(name)) {
      type = getScalarType(parser.getContext(), *known);
      return success();
    }
  } else if (OptionalParseResult alias = parser.parseOptionalType(type);
             alias.has_value() && (failed(*alias) || isScalarType(type))) {
    return *alias;
  }
  InFlightDiagnostic error =
      parser.emitError(start, "expected a type: one of ");
  llvm::interleaveComma(getDataTypes(), error, [&](DataType each) {
    error << StringRef(getName(each));
  });
  return error;
}

ParseResult syntax::parseColonScalarType(Parser &parser, Type &type) {
  return failure(parser.parseColon() || parseScalarType(parser, type));
}

ParseResult syntax::getBufferType(Parser &parser, Type element, size_t rank,
                                  Type &type) {
  type = BufferType::getChecked(
      [&] { return parser.emitError(parser.getNameLoc()); }, element,
      static_cast<unsigned>(rank));
  return success(static_cast<bool>(type));
}

ParseResult syntax::parseType(Parser &parser, Type &type) {
  if (parseScalarType(parser, type))
    return failure();
  if (failed(parser.parseOptionalLSquare()))
    return success();
  size_t rank = 0;
  while (failed(parser.parseOptionalRSquare()))
    if ((rank++ != 0 && parser.parseComma()) || parser.parseQuestion())
      return failure();
  return getBufferType(parser, type, rank, type);
}

ParseResult syntax::parseColonBufferType(Parser &parser, BufferType &type) {
  SMLoc start = parser.getCurrentLocation();
  Type parsed;
  if (parser.parseColon() || parseType(parser, parsed))
    return failure();
  type = dyn_cast<BufferType>(parsed);
  if (!type)
    return parser.emitError(start, "expected a buffer type, such as ")
           << formatType(parsed) << "[?]";
  return success();
}

static ParseResult parseTypes(Parser &parser, Types &types) {
  return parser.parseCommaSeparatedList(
      [&] { return syntax::parseType(parser, types.emplace_back()); });
}

void syntax::printTypes(Printer &printer, TypeRange types) {
  llvm::interleaveComma(types, printer,
                        [&](Type type) { printer << formatType(type); });
}

ParseResult syntax::parseResultTypes(Parser &parser, Types &types) {
  if (failed(parser.parseOptionalArrow()))
    return success();
  if (failed(parser.parseOptionalLParen()))
    return parseType(parser, types.emplace_back());
  if (succeeded(parser.parseOptionalRParen()))
    return success();
  return failure(parseTypes(parser, types) || parser.parseRParen());
}

void syntax::printResultTypes(Printer &printer, TypeRange types) {
  if (types.empty())
    return;
  printer << (types.size() == 1 ? " -> " : " -> (");
  printTypes(printer, types);
  printer << (types.size() == 1 ? "" : ")");
}

ParseResult syntax::parseTypedOperands(Parser &parser, OperationState &state,
                                       Types &types) {
  SMLoc start = parser.getCurrentLocation();
  Operands operands;
  if (parser.parseOperandList(operands))
    return failure();
  return failure(
      !operands.empty() &&
      (parser.parseColon() || parseTypes(parser, types) ||
       parser.resolveOperands(operands, types, start, state.operands)));
}

void syntax::printTypedOperands(Printer &printer, ValueRange values) {
  if (values.empty())
    return;
  printer << values << " : ";
  printTypes(printer, values.getTypes());
}

ParseResult syntax::parseIndices(Parser &parser, OperationState &state,
                                 int32_t &count, Parser::Delimiter delimiter) {
  Operands operands;
  if (parser.parseOperandList(operands, delimiter))
    return failure();
  count = static_cast<int32_t>(operands.size());
  return parser.resolveOperands(operands, parser.getBuilder().getIndexType(),
                                state.operands);
}

ParseResult syntax::parseIntegers(Parser &parser, DenseI64ArrayAttr &integers,
                                  Parser::Delimiter delimiter) {
  SmallVector<int64_t> values;
  if (parser.parseCommaSeparatedList(delimiter, [&] {
        return parser.parseInteger(values.emplace_back());
      }))
    return failure();
  integers = parser.getBuilder().getDenseI64ArrayAttr(values);
  return success();
}

ParseResult syntax::parseLiteralText(Parser &parser, StringRef &text) {
  // MLIR would read a float as a double, and so round it twice. Its lexer only
  // finds the literal here; the value comes from the source text.
  const char *start = parser.getCurrentLocation().getPointer();
  const char *end = start;
  while (llvm::isAlnum(*end) || StringRef("+-._").contains(*end))
    ++end;
  text = StringRef(start, end - start);
  if (text.empty())
    return parser.emitError(parser.getCurrentLocation(), "expected a value");

  (void)parser.parseOptionalMinus();
  StringRef keyword;
  APInt integer;
  double real = 0;
  if (succeeded(parser.parseOptionalKeyword(&keyword)))
    return success();
  if (OptionalParseResult parsed = parser.parseOptionalInteger(integer);
      !parsed.has_value() ? parser.parseFloat(real) : *parsed)
    return failure();
  if (parser.getCurrentLocation().getPointer() < end)
    return parser.emitError(SMLoc::getFromPointer(start), "malformed number '")
           << text << "'; an exponent needs a point before it, as in 1.0e-5";
  return success();
}

ParseResult syntax::convertLiteral(Parser &parser, StringRef text, Type type,
                                   uint64_t &bits) {
  Result<uint64_t> parsed = parseLiteral(text, getDataType(type));
  if (!parsed)
    return parser.emitError(SMLoc::getFromPointer(text.begin()),
                            parsed.error().message);
  bits = *parsed;
  return success();
}

ParseResult syntax::parseArguments(Parser &parser, TypeRange types,
                                   Arguments &arguments) {
  SMLoc start = parser.getCurrentLocation();
  Arguments names;
  if (parser.parseArgumentList(names, Parser::Delimiter::Paren))
    return failure();
  if (names.size() != types.size())
    return parser.emitError(start, "expected ")
           << types.size() << " names here, but found " << names.size();
  for (auto [name, type] : llvm::zip_equal(names, types))
    name.type = type;
  arguments.append(names);
  return success();
}

void syntax::printArguments(Printer &printer, ValueRange arguments) {
  printer << " (" << arguments << ")";
}

ParseResult syntax::parseBody(Parser &parser, OperationState &state,
                              const Arguments &arguments) {
  Region &region = *state.addRegion();
  if (parser.parseRegion(region, arguments))
    return failure();
  if (region.empty())
    region.emplaceBlock();
  if (region.back().mightHaveTerminator())
    return success();
  OpBuilder builder(parser.getContext());
  builder.setInsertionPointToEnd(&region.back());
  if (state.name.getTypeID() == TypeID::get<FuncOp>())
    ReturnOp::create(builder, state.location, ValueRange());
  else
    YieldOp::create(builder, state.location, ValueRange());
  return success();
}

void syntax::printBody(Printer &printer, Region &region) {
  printer << ' ';
  printer.printRegion(region, /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/!getYielded(region).empty());
}

void syntax::setOperandSegments(OperationState &state,
                                ArrayRef<int32_t> sizes) {
  state.addAttribute("operandSegmentSizes",
                     DenseI32ArrayAttr::get(state.getContext(), sizes));
}
