// The syntax of constants, control flow and terminators.

#include "dialects/Literal.h"
#include "dialects/syntax/Elements.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

static ParseResult parseOperand(Parser &parser, OperationState &state,
                                Type type) {
  Parser::UnresolvedOperand operand;
  return failure(parser.parseOperand(operand) ||
                 parser.resolveOperand(operand, type, state.operands));
}

ParseResult ConstOp::parse(Parser &parser, OperationState &state) {
  StringRef text;
  uint64_t bits = 0;
  Type &type = state.types.emplace_back();
  if (parseLiteralText(parser, text) || parseColonScalarType(parser, type) ||
      convertLiteral(parser, text, type, bits))
    return failure();
  state.getOrAddProperties<Properties>().bits =
      parser.getBuilder().getI64IntegerAttr(static_cast<int64_t>(bits));
  return success();
}

void ConstOp::print(Printer &printer) {
  printer << ' ' << formatLiteral(getBits(), getDataType(getType())) << " : "
          << formatType(getType());
}

/// `(%x = %init : f32, ...)`
static ParseResult parseCarried(Parser &parser, OperationState &state,
                                Arguments &arguments) {
  return parser.parseCommaSeparatedList(Parser::Delimiter::Paren, [&] {
    Parser::Argument &argument = arguments.emplace_back();
    Parser::UnresolvedOperand init;
    return failure(parser.parseArgument(argument) || parser.parseEqual() ||
                   parser.parseOperand(init) ||
                   parseColonScalarType(parser, argument.type) ||
                   parser.resolveOperand(init, argument.type, state.operands));
  });
}

static void printCarried(Printer &printer, ValueRange carried,
                         ValueRange inits) {
  printer << '(';
  llvm::interleaveComma(llvm::zip_equal(carried, inits), printer,
                        [&](auto pair) {
                          auto [argument, init] = pair;
                          printer << argument << " = " << init << " : "
                                  << formatType(init.getType());
                        });
  printer << ')';
}

ParseResult ForOp::parse(Parser &parser, OperationState &state) {
  Type index = parser.getBuilder().getIndexType();
  Arguments arguments(1);
  arguments[0].type = index;
  if (parser.parseArgument(arguments[0]) || parser.parseEqual() ||
      parseOperand(parser, state, index) || parser.parseKeyword("to") ||
      parseOperand(parser, state, index))
    return failure();
  bool hasStep = succeeded(parser.parseOptionalKeyword("step"));
  if ((hasStep && parseOperand(parser, state, index)) ||
      (succeeded(parser.parseOptionalKeyword("carry")) &&
       parseCarried(parser, state, arguments)))
    return failure();
  for (Parser::Argument &carried : llvm::drop_begin(arguments))
    state.addTypes(carried.type);
  setOperandSegments(state,
                     {1, 1, hasStep, static_cast<int32_t>(state.types.size())});
  return parseBody(parser, state, arguments);
}

void ForOp::print(Printer &printer) {
  printer << ' ' << getCounter() << " = " << getLower() << " to " << getUpper();
  if (getStep())
    printer << " step " << getStep();
  if (!getInits().empty()) {
    printer << " carry";
    printCarried(printer, getCarried(), getInits());
  }
  printBody(printer, getBody());
}

ParseResult WhileOp::parse(Parser &parser, OperationState &state) {
  Arguments before, after;
  if (parseCarried(parser, state, before) || parseBody(parser, state, before) ||
      parser.parseKeyword("do") ||
      parser.parseCommaSeparatedList(Parser::Delimiter::Paren, [&] {
        Parser::Argument &argument = after.emplace_back();
        return failure(parser.parseArgument(argument) ||
                       parseColonScalarType(parser, argument.type));
      }))
    return failure();
  for (Parser::Argument &argument : after)
    state.addTypes(argument.type);
  return parseBody(parser, state, after);
}

void WhileOp::print(Printer &printer) {
  printer << ' ';
  printCarried(printer, getBefore().getArguments(), getInits());
  printBody(printer, getBefore());
  printer << " do (";
  llvm::interleaveComma(getAfter().getArguments(), printer, [&](Value value) {
    printTypedOperands(printer, value);
  });
  printer << ')';
  printBody(printer, getAfter());
}

ParseResult IfOp::parse(Parser &parser, OperationState &state) {
  Types results;
  if (parseOperand(parser, state, parser.getBuilder().getI1Type()) ||
      parseResultTypes(parser, results) || parseBody(parser, state))
    return failure();
  state.addTypes(results);
  if (succeeded(parser.parseOptionalKeyword("else")))
    return parseBody(parser, state);
  OpBuilder builder(parser.getContext());
  builder.createBlock(state.addRegion());
  YieldOp::create(builder, state.location, ValueRange());
  return success();
}

void IfOp::print(Printer &printer) {
  printer << ' ' << getCondition();
  printResultTypes(printer, getResultTypes());
  printBody(printer, getThenRegion());
  if (getNumResults() != 0 ||
      !llvm::hasSingleElement(getElseRegion().front())) {
    printer << " else";
    printBody(printer, getElseRegion());
  }
}

static ParseResult parseValues(Parser &parser, OperationState &state) {
  Types types;
  return parseTypedOperands(parser, state, types);
}

static void printValues(Printer &printer, ValueRange values,
                        StringRef separator = " ") {
  printer << (values.empty() ? "" : separator);
  printTypedOperands(printer, values);
}

ParseResult YieldOp::parse(Parser &parser, OperationState &state) {
  return parseValues(parser, state);
}

void YieldOp::print(Printer &printer) { printValues(printer, getValues()); }

ParseResult ReturnOp::parse(Parser &parser, OperationState &state) {
  return parseValues(parser, state);
}

void ReturnOp::print(Printer &printer) { printValues(printer, getValues()); }

ParseResult ConditionOp::parse(Parser &parser, OperationState &state) {
  return failure(
      parseOperand(parser, state, parser.getBuilder().getI1Type()) ||
      (succeeded(parser.parseOptionalComma()) && parseValues(parser, state)));
}

void ConditionOp::print(Printer &printer) {
  printer << ' ' << getProceed();
  printValues(printer, getValues(), ", ");
}

ParseResult CheckOp::parse(Parser &parser, OperationState &state) {
  Builder &builder = parser.getBuilder();
  StringRef text;
  uint64_t code = 0;
  if (parseOperand(parser, state, builder.getI1Type()) || parser.parseComma() ||
      parseLiteralText(parser, text) ||
      convertLiteral(parser, text, builder.getIntegerType(32, false), code))
    return failure();
  std::string message;
  (void)parser.parseOptionalString(&message);
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.code = builder.getI32IntegerAttr(static_cast<int32_t>(code));
  properties.message = builder.getStringAttr(message);
  return success();
}

void CheckOp::print(Printer &printer) {
  printer << ' ' << getCondition() << ", " << getCode();
  if (!getMessage().empty())
    printer << ' ' << getMessageAttr();
}
