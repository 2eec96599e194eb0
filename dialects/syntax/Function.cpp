// The syntax of functions and calls.

#include "dialects/Declarations.h"
#include "dialects/syntax/Elements.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

static constexpr std::pair<BufferAccess, llvm::StringLiteral> accessKeywords[] =
    {{BufferAccess::Read, "read"},
     {BufferAccess::Write, "write"},
     {BufferAccess::ReadWrite, "read_write"}};

namespace {
/// Reads a parameter list, and gathers the named sizes that it mentions.
struct ParameterParser {
  Parser &parser;
  Arguments values = {};
  Arguments sizes = {};
  SmallVector<Attribute> parameters = {};
  SmallVector<StringRef> sizeNames = {};

  ParseResult parseSize(int64_t &size);
  ParseResult parseParameter();
};
} // namespace

ParseResult ParameterParser::parseSize(int64_t &size) {
  SMLoc start = parser.getCurrentLocation();
  size = ParameterAttr::anySize;
  if (succeeded(parser.parseOptionalQuestion()))
    return success();
  if (OptionalParseResult number = parser.parseOptionalInteger(size);
      number.has_value()) {
    if (succeeded(*number) && size < 0)
      return parser.emitError(start, "a size cannot be negative");
    return *number;
  }

  Parser::Argument named;
  OptionalParseResult parsed = parser.parseOptionalArgument(named);
  if (!parsed.has_value())
    return parser.emitError(start, "expected a size: a number, ? or a %name");
  if (failed(*parsed))
    return failure();
  StringRef name = named.ssaName.name.drop_front();
  size_t position = llvm::find(sizeNames, name) - sizeNames.begin();
  if (position == sizeNames.size()) {
    named.type = parser.getBuilder().getIndexType();
    sizes.push_back(named);
    sizeNames.push_back(name);
  }
  size = ParameterAttr::encodeNamedSize(position);
  return success();
}

ParseResult ParameterParser::parseParameter() {
  Parser::Argument &value = values.emplace_back();
  if (parser.parseOperand(value.ssaName, /*allowResultNumber=*/false) ||
      parser.parseColon())
    return failure();

  BufferAccess access = BufferAccess::Read;
  for (auto [candidate, keyword] : accessKeywords)
    if (succeeded(parser.parseOptionalKeyword(keyword))) {
      access = candidate;
      break;
    }
  bool strided = succeeded(parser.parseOptionalKeyword("strided"));
  bool signless = succeeded(parser.parseOptionalKeyword("signless"));
  if (parseScalarType(parser, value.type))
    return failure();

  SmallVector<int64_t> shape;
  if (succeeded(parser.parseOptionalLSquare())) {
    while (failed(parser.parseOptionalRSquare()))
      if ((!shape.empty() && parser.parseComma()) ||
          parseSize(shape.emplace_back()))
        return failure();
    if (getBufferType(parser, value.type, shape.size(), value.type))
      return failure();
  }

  Builder &builder = parser.getBuilder();
  parameters.push_back(
      ParameterAttr::get(parser.getContext(),
                         builder.getStringAttr(value.ssaName.name.drop_front()),
                         static_cast<unsigned>(access), strided,
                         builder.getDenseI64ArrayAttr(shape), signless));
  return success();
}

/// [gpu_legal] [[selected] variant name of @function]
static ParseResult parseDeclarations(Parser &parser, OperationState &state) {
  if (succeeded(parser.parseOptionalKeyword("gpu_legal")))
    state.attributes.append(getGpuLegalAttribute(parser.getContext()));
  bool isSelected = succeeded(parser.parseOptionalKeyword("selected"));
  if (failed(isSelected ? parser.parseKeyword("variant")
                        : parser.parseOptionalKeyword("variant")))
    return failure(isSelected);
  StringRef name;
  StringAttr function;
  if (parser.parseKeyword(&name) || parser.parseKeyword("of") ||
      parser.parseSymbolName(function))
    return failure();
  state.attributes.append(
      getVariantAttribute(parser.getContext(), {function, name, isSelected}));
  return success();
}

static void printDeclarations(Printer &printer, FuncOp function) {
  if (isGpuLegal(function))
    printer << " gpu_legal";
  if (std::optional<VariantDeclaration> variant = getVariant(function)) {
    printer << (variant->isSelected ? " selected" : "") << " variant "
            << variant->name << " of ";
    printer.printSymbolName(variant->function);
  }
}

ParseResult FuncOp::parse(Parser &parser, OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  ParameterParser list{parser};
  Types results;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseCommaSeparatedList(Parser::Delimiter::Paren,
                                     [&] { return list.parseParameter(); }) ||
      parseResultTypes(parser, results) || parseDeclarations(parser, state))
    return failure();

  Builder &builder = parser.getBuilder();
  properties.parameters = builder.getArrayAttr(list.parameters);
  properties.size_names = builder.getStrArrayAttr(list.sizeNames);
  properties.return_types = builder.getTypeArrayAttr(results);
  list.values.append(list.sizes);
  return parseBody(parser, state, list.values);
}

static void printParameter(Printer &printer, FuncOp function,
                           BlockArgument value) {
  ParameterAttr parameter = function.getParameter(value.getArgNumber());
  printer << value << ": ";
  for (auto [access, keyword] : llvm::drop_begin(accessKeywords))
    if (access == parameter.getAccess())
      printer << keyword << ' ';
  printer << (parameter.getStrided() ? "strided " : "")
          << (parameter.getSignless() ? "signless " : "")
          << getName(getDataType(value));
  if (isa<BufferType>(value.getType())) {
    printer << '[';
    llvm::interleaveComma(parameter.getShape(), printer, [&](int64_t size) {
      if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size))
        printer << function.getNamedSizes()[*named];
      else if (size == ParameterAttr::anySize)
        printer << '?';
      else
        printer << size;
    });
    printer << ']';
  }
}

void FuncOp::print(Printer &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(
      getParameterValues(), printer,
      [&](BlockArgument value) { printParameter(printer, *this, value); });
  printer << ')';
  printResultTypes(printer, getReturnTypeList());
  printDeclarations(printer, *this);
  printBody(printer, getBody());
}

void FuncOp::getAsmBlockArgumentNames(Region &, OpAsmSetValueNameFn setName) {
  for (BlockArgument value : getParameterValues())
    setName(value, getParameter(value.getArgNumber()).getParameterName());
  for (auto [value, name] :
       llvm::zip(getNamedSizes(), getSizeNames().getAsValueRange<StringAttr>()))
    setName(value, name);
}

ParseResult CallOp::parse(Parser &parser, OperationState &state) {
  SMLoc start = parser.getCurrentLocation();
  Operands operands;
  Types inputs, outputs;
  if (parser.parseAttribute(state.getOrAddProperties<Properties>().callee) ||
      parser.parseOperandList(operands, Parser::Delimiter::Paren) ||
      parser.parseColon() ||
      parser.parseCommaSeparatedList(
          Parser::Delimiter::Paren,
          [&] { return parseType(parser, inputs.emplace_back()); }) ||
      parseResultTypes(parser, outputs))
    return failure();
  state.addTypes(outputs);
  return parser.resolveOperands(operands, inputs, start, state.operands);
}

void CallOp::print(Printer &printer) {
  printer << ' ' << getCalleeAttr() << '(' << getInputs() << ") : (";
  printTypes(printer, getInputs().getTypes());
  printer << ')';
  printResultTypes(printer, getResultTypes());
}
