// The syntax of the parallel forms and of `dispatch`.

#include "dialects/syntax/Elements.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

/// `(%i, %j) in`
static ParseResult parseIds(Parser &parser, Arguments &ids) {
  if (parser.parseArgumentList(ids, Parser::Delimiter::Paren))
    return failure();
  for (Parser::Argument &id : ids)
    id.type = parser.getBuilder().getIndexType();
  return parser.parseKeyword("in");
}

/// `(%i, %j) in (%m, %n)`
static ParseResult parseBox(Parser &parser, OperationState &state,
                            Arguments &ids, int32_t &rank) {
  return failure(parseIds(parser, ids) ||
                 parseIndices(parser, state, rank, Parser::Delimiter::Paren));
}

static void printBox(Printer &printer, ValueRange ids, ValueRange extents) {
  printArguments(printer, ids);
  printer << " in (" << extents << ')';
}

/// `keyword(%a, %b : f32, u32)`
static ParseResult parseClause(Parser &parser, OperationState &state,
                               StringRef keyword, Types &types) {
  return failure(parser.parseKeyword(keyword) || parser.parseLParen() ||
                 parseTypedOperands(parser, state, types) ||
                 parser.parseRParen());
}

static void printClause(Printer &printer, StringRef keyword,
                        ValueRange values) {
  printer << ' ' << keyword << '(';
  printTypedOperands(printer, values);
  printer << ')';
}

/// `combine (%a, %b) {...}`, over the scalars or elements of `types`.
static ParseResult parseCombiner(Parser &parser, OperationState &state,
                                 TypeRange types) {
  Types both;
  for (Type type : llvm::concat<Type>(Types(types), Types(types))) {
    auto buffer = dyn_cast<BufferType>(type);
    both.push_back(buffer ? buffer.getElementType() : type);
  }
  Arguments arguments;
  return failure(parser.parseKeyword("combine") ||
                 parseArguments(parser, both, arguments) ||
                 parseBody(parser, state, arguments));
}

static void printRegionClause(Printer &printer, StringRef keyword,
                              Region &region) {
  printer << ' ' << keyword;
  printArguments(printer, region.getArguments());
  printBody(printer, region);
}

/// `order (%i) in (%n) keyword(...) {...}`, the start of an accumulating form.
static ParseResult parseAccumulation(Parser &parser, OperationState &state,
                                     Order order, StringRef keyword,
                                     Types &types) {
  SMLoc start = parser.getCurrentLocation();
  StringRef name;
  if (succeeded(parser.parseOptionalKeyword(&name))) {
    std::optional<Order> named = symbolizeOrder(name);
    if (!named)
      return parser.emitError(start, "unknown order '")
             << name << "'; expected adjacent, halving, sequential or blocked";
    order = *named;
  }
  state.addAttribute("order", OrderAttr::get(parser.getContext(), order));

  Arguments ids;
  int32_t rank = 0;
  if (parseBox(parser, state, ids, rank) ||
      parseClause(parser, state, keyword, types))
    return failure();
  setOperandSegments(state, {rank, static_cast<int32_t>(types.size())});
  return parseBody(parser, state, ids);
}

template <typename Form>
static void printAccumulation(Printer &printer, Form form, StringRef keyword,
                              ValueRange values) {
  printer << ' ' << stringifyOrder(form.getOrder());
  printBox(printer, form.getBody().getArguments(), form.getExtents());
  printClause(printer, keyword, values);
  printBody(printer, form.getBody());
  if (form.getCombiner().empty())
    printer << " fused";
  else
    printRegionClause(printer, "combine", form.getCombiner());
}

ParseResult MapOp::parse(Parser &parser, OperationState &state) {
  Arguments ids;
  int32_t rank = 0;
  return failure(parseBox(parser, state, ids, rank) ||
                 parseBody(parser, state, ids));
}

void MapOp::print(Printer &printer) {
  printBox(printer, getBody().getArguments(), getExtents());
  printBody(printer, getBody());
}

ParseResult ReduceOp::parse(Parser &parser, OperationState &state) {
  Types types;
  if (parseAccumulation(parser, state, Order::Adjacent, "init", types))
    return failure();
  state.addTypes(types);
  return parseCombiner(parser, state, types);
}

void ReduceOp::print(Printer &printer) {
  printAccumulation(printer, *this, "init", getInits());
}

ParseResult ContractOp::parse(Parser &parser, OperationState &state) {
  Types types;
  if (parseAccumulation(parser, state, Order::Sequential, "init", types))
    return failure();
  state.addTypes(types);
  if (failed(parser.parseOptionalKeyword("fused")))
    return parseCombiner(parser, state, types);
  state.addRegion();
  return success();
}

void ContractOp::print(Printer &printer) {
  printAccumulation(printer, *this, "init", getInits());
}

ParseResult ScatterOp::parse(Parser &parser, OperationState &state) {
  Types types;
  return failure(
      parseAccumulation(parser, state, Order::Sequential, "into", types) ||
      parseCombiner(parser, state, types));
}

void ScatterOp::print(Printer &printer) {
  printAccumulation(printer, *this, "into", getDestinations());
}

ParseResult ScanOp::parse(Parser &parser, OperationState &state) {
  Arguments ids, received;
  int32_t rank = 0;
  if (parseBox(parser, state, ids, rank) || parseBody(parser, state, ids))
    return failure();
  Types element(getYielded(*state.regions[0]).getTypes());
  Types consumed(rank, parser.getBuilder().getIndexType());
  consumed.append(element);
  return failure(parseCombiner(parser, state, element) ||
                 parser.parseKeyword("then") ||
                 parseArguments(parser, consumed, received) ||
                 parseBody(parser, state, received));
}

void ScanOp::print(Printer &printer) {
  printBox(printer, getBody().getArguments(), getExtents());
  printBody(printer, getBody());
  printRegionClause(printer, "combine", getCombiner());
  printRegionClause(printer, "then", getConsumer());
}

ParseResult PairwiseOp::parse(Parser &parser, OperationState &state) {
  Arguments ids;
  int32_t rank = 0;
  Types types;
  if (parseBox(parser, state, ids, rank))
    return failure();
  if (rank != 1)
    return parser.emitError(parser.getNameLoc(), "takes one count, but has ")
           << rank;
  return failure(parseClause(parser, state, "into", types) ||
                 parseBody(parser, state, ids) ||
                 parseCombiner(parser, state, types));
}

void PairwiseOp::print(Printer &printer) {
  printBox(printer, getBody().getArguments(), getCount());
  printClause(printer, "into", getDestinations());
  printBody(printer, getBody());
  printRegionClause(printer, "combine", getCombiner());
}

ParseResult DispatchOp::parse(Parser &parser, OperationState &state) {
  Arguments ids, localIds;
  int32_t rank = 0;
  if (parseBox(parser, state, ids, rank) || parser.parseKeyword("local") ||
      parseIds(parser, localIds) ||
      parseIntegers(parser, state.getOrAddProperties<Properties>().workgroup,
                    Parser::Delimiter::Paren))
    return failure();
  if (ids.size() != static_cast<size_t>(rank))
    return parser.emitError(parser.getNameLoc(), "names ")
           << ids.size() << " workgroup ids for a grid of " << rank << " axes";
  ids.append(localIds);
  return parseBody(parser, state, ids);
}

void DispatchOp::print(Printer &printer) {
  printBox(printer, getGroupIds(), getGrid());
  printer << " local";
  printArguments(printer, getLocalIds());
  printer << " in (" << getWorkgroup() << ')';
  printBody(printer, getBody());
}
