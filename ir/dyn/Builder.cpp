#include "dialects/Literal.h"
#include "ir/Structure.h"
#include "ir/core/Try.h"
#include "ir/dyn/State.h"

#include "llvm/ADT/DenseSet.h"

namespace vyre::dyn {

void Builder::State::locate(Site site) {
  location = supplied ? *supplied
                      : Location{site.file_name(), site.line(), site.column()};
}

bool Builder::State::fail(Error error) {
  if (status)
    status = std::move(error);
  return false;
}

bool Builder::State::fail(std::string message, std::vector<Note> notes) {
  return fail(Error{ErrorCode::InvalidProgram, std::move(message), location,
                    std::move(notes)});
}

bool Builder::State::enter(Site site, const Values &values) {
  if (!status)
    return false;
  locate(site);
  if (functions.empty())
    return fail("no function is being built");
  return llvm::all_of(values, [&](Value value) {
    const Definition *definition = find(value.id, /*isVariable=*/false);
    return definition && (definition->type == value.type ||
                          fail("this value's type has been changed"));
  });
}

const Definition *Builder::State::find(uint64_t id, bool isVariable) {
  const char *what = isVariable ? "variable" : "value";
  OpenFunction &function = getFunction();
  auto found = function.definitions.find(id);
  if (found == function.definitions.end() ||
      found->second.isVariable != isVariable) {
    fail(id == 0 ? llvm::formatv("a {0} is missing", what).str()
                 : llvm::formatv(
                       "this uses a {0} of another function or builder", what)
                       .str());
    return nullptr;
  }
  const Definition &definition = found->second;
  if (definition.depth < function.open.size() &&
      function.open[definition.depth].region == definition.region)
    return &definition;
  fail(llvm::formatv("this uses a {0} outside the region that defines it", what)
           .str(),
       {{"defined here", definition.location},
        {"to keep a scalar, assign it to a variable from outside the region"}});
  return nullptr;
}

Value Builder::State::define(Type type, ExprKind kind) {
  OpenFunction &function = getFunction();
  Value value = function.ids.define(type, kind);
  size_t depth = kind == ExprKind::Parameter || kind == ExprKind::Size
                     ? 0
                     : function.open.size() - 1;
  function.definitions[value.id] = {depth, function.open[depth].region, type,
                                    location};
  return value;
}

Builder::Builder() : state(std::make_unique<State>()) {}
Builder::~Builder() = default;

std::optional<Location> Builder::setLocation(std::optional<Location> location) {
  return std::exchange(state->supplied, std::move(location));
}

Value Builder::addParameter(Parameter parameter, Site site) {
  if (!state->enter(site))
    return {};
  OpenFunction &function = state->getFunction();
  if (parameter.location == Location())
    parameter.location = state->location;
  Type type{parameter.type};
  if (parameter.isBuffer)
    type.rank = parameter.shape.size();
  function.parameters.push_back(state->define(type, ExprKind::Parameter));
  function.definitions[function.parameters.back().id].isWriteOnly =
      parameter.isBuffer && parameter.access == BufferAccess::Write;
  for (const Dimension &dimension : parameter.shape)
    if (!dimension.name.empty() &&
        !llvm::is_contained(llvm::make_first_range(function.namedSizes),
                            dimension.name))
      function.namedSizes.emplace_back(
          dimension.name, state->define({DataType::Index}, ExprKind::Size));
  function.signature.parameters.push_back(std::move(parameter));
  return function.parameters.back();
}

/// The type of the result of an op with listed slots.
static std::optional<Type>
inferFromSlots(const OpRecord &record, const Values &operands, DataType named) {
  if (record.outputs.empty())
    return std::nullopt;
  if (record.outputs[0].type)
    return Type{*record.outputs[0].type};
  if (record.opcode != Opcode::Cast && record.opcode != Opcode::Bitcast)
    for (auto [position, slot] : llvm::enumerate(record.inputs))
      if (!slot.type)
        return Type{operands[position].type.element};
  return Type{named};
}

/// The type of an op's result, if it has one. Its element is `NonExhaustive` if
/// the operands and attributes do not give it.
static std::optional<Type> inferResult(const OpRecord &record,
                                       const Values &operands,
                                       const Attributes &attributes) {
  DataType named = attributes.type.value_or(DataType::NonExhaustive);
  Type first = operands[0].type;
  auto count = static_cast<unsigned>(operands.size());
  unsigned rank = first.rank.value_or(0);
  switch (record.opcode) {
  case Opcode::Const:
    return Type{named};
  case Opcode::Array:
    return Type{named, 1};
  case Opcode::Alloc:
    return Type{named, count};
  case Opcode::WorkgroupAlloc:
    return Type{named, attributes.numbers.size()};
  case Opcode::Dim:
    return Type{DataType::Index};
  case Opcode::Slice:
  case Opcode::Transpose:
    return first;
  case Opcode::Broadcast:
  case Opcode::Reshape:
    return Type{first.element, count - 1};
  case Opcode::Pick:
    return Type{first.element, rank - std::min(rank, count - 1)};
  default:
    if (record.opcode == Opcode::Load || record.kind == NodeKind::Atomic)
      return Type{first.element};
    return inferFromSlots(record, operands, named);
  }
}

static bool hasOwnMethod(const OpRecord &record) {
  return record.kind == NodeKind::Terminator ||
         ((record.kind == NodeKind::Control ||
           record.kind == NodeKind::Parallel) &&
          !llvm::is_contained({Opcode::Const, Opcode::Check, Opcode::Barrier,
                               Opcode::WorkgroupAlloc},
                              record.opcode));
}

Value Builder::apply(Opcode opcode, Values operands, Attributes attributes,
                     Site site) {
  if (!state->enter(site, operands))
    return {};
  const OpRecord *record = findOpRecord(opcode);
  if (!record) {
    state->fail(
        Error{ErrorCode::UnknownOp,
              "there is no op " + std::to_string(static_cast<int>(opcode)),
              state->location});
    return {};
  }
  auto refuse = [&](const std::string &why) {
    state->fail("'" + std::string(record->name) + "' " + why);
    return Value();
  };
  if (hasOwnMethod(*record))
    return refuse("is built by a method of its own, not by 'apply'");
  std::optional<Type> type = inferResult(*record, operands, attributes);
  if (type && !llvm::is_contained(getDataTypes(), type->element))
    return refuse("lacks the operand or the attribute that gives its type");
  if (attributes.type && (!type || type->element != attributes.type))
    return refuse("does not give the type that its attribute names");

  Value result = type ? state->define(*type) : Value();
  if (auto &definitions = state->getFunction().definitions;
      record->kind == NodeKind::View && !operands.empty())
    definitions[result.id].isWriteOnly =
        definitions[operands[0].id].isWriteOnly;
  state->getNodes().push_back({.opcode = opcode,
                               .operands = std::move(operands),
                               .results = type ? Values{result} : Values(),
                               .numbers = std::move(attributes.numbers),
                               .text = std::move(attributes.text),
                               .order = attributes.order,
                               .location = state->location});
  return result;
}

Value Builder::constant(DataType type, uint64_t bits, Site site) {
  if (llvm::is_contained(getDataTypes(), type))
    bits &= llvm::maxUIntN(getBitWidth(type));
  return apply(Opcode::Const, {},
               {.type = type, .numbers = {static_cast<int64_t>(bits)}}, site);
}

Value Builder::literal(DataType type, std::string_view text, Site site) {
  Result<uint64_t> bits =
      llvm::is_contained(getDataTypes(), type) ? parseLiteral(text, type) : 0;
  if (bits)
    return constant(type, *bits, site);
  fail(bits.error().message, site);
  return {};
}

Value Builder::getSize(Value buffer, unsigned axis, Site site) {
  if (!state->enter(site, {buffer}))
    return {};
  OpenFunction &function = state->getFunction();
  for (auto [value, parameter] :
       llvm::zip_equal(function.parameters, function.signature.parameters)) {
    if (value != buffer || axis >= parameter.shape.size())
      continue;
    const Dimension &dimension = parameter.shape[axis];
    if (dimension.size)
      return constant(DataType::Index, *dimension.size, site);
    for (const auto &[name, size] : function.namedSizes)
      if (name == dimension.name)
        return size;
  }
  return apply(Opcode::Dim, {buffer}, {.numbers = {axis}}, site);
}

static Function *findFunction(Module &module, const std::string &name) {
  auto found = llvm::find_if(module.functions, [&](const Function &function) {
    return function.signature.name == name;
  });
  return found == module.functions.end() ? nullptr : &*found;
}

/// Makes a `read_write` parameter `write` if its function never reads it.
/// Returns whether it is `write` now.
static bool narrowToWrite(Module &module, Function &function, size_t position,
                          unsigned depth = 0) {
  if (position >= function.signature.parameters.size())
    return false;
  BufferAccess &access = function.signature.parameters[position].access;
  if (access != BufferAccess::ReadWrite || depth == maxNesting)
    return access == BufferAccess::Write;

  llvm::DenseSet<uint64_t> views{function.body.arguments[position].id};
  auto reads = [&](const Node &node, size_t operand) {
    const OpRecord &record = *findOpRecord(node.opcode);
    if (record.kind == NodeKind::View) {
      views.insert(node.results[0].id);
      return false;
    }
    if (record.kind == NodeKind::Library)
      return operand >= record.inputs.size() ||
             record.inputs[operand].access != BufferAccess::Write;
    if (node.opcode == Opcode::Call)
      return !narrowToWrite(module, *findFunction(module, node.text), operand,
                            depth + 1);
    return node.opcode != Opcode::Store && node.opcode != Opcode::Dim;
  };
  bool isRead = false;
  walk(function.body, [&](const Node &node) {
    for (auto [operand, value] : llvm::enumerate(node.operands))
      isRead = isRead || (views.contains(value.id) && reads(node, operand));
  });
  if (!isRead)
    access = BufferAccess::Write;
  return !isRead;
}

/// A variant must keep the parameters of its function, as calls narrowed them.
/// Narrowing one may narrow its callees, which may have variants too.
static void narrowVariants(Module &module) {
  for (bool changed = true; std::exchange(changed, false);)
    for (Function &function : module.functions) {
      const Function *base =
          function.variant ? findFunction(module, function.variant->function)
                           : nullptr;
      if (!base)
        continue;
      for (auto [position, pair] : llvm::enumerate(llvm::zip(
               base->signature.parameters, function.signature.parameters)))
        if (auto &[model, own] = pair; model.access == BufferAccess::Write &&
                                       own.access == BufferAccess::ReadWrite)
          changed |= narrowToWrite(module, function, position);
    }
}

Values Builder::call(std::string callee, Values arguments, Site site) {
  if (!state->enter(site, arguments))
    return {};
  Function *found = findFunction(state->module, callee);
  if (!found) {
    state->fail("there is no finished function '" + callee + "' to call");
    return {};
  }
  // Where that fails, the verifier says that the call reads an output.
  for (auto [position, argument] : llvm::enumerate(arguments))
    if (state->getFunction().definitions[argument.id].isWriteOnly)
      narrowToWrite(state->module, *found, position);
  Values results;
  for (Value returned : found->body.nodes.back().operands)
    results.push_back(state->define(returned.type));
  state->getNodes().push_back({.opcode = Opcode::Call,
                               .operands = std::move(arguments),
                               .results = results,
                               .text = std::move(callee),
                               .location = state->location});
  return results;
}

Variable Builder::declare(Value initial, Site site) {
  if (!state->enter(site, {initial}))
    return {};
  if (initial.type.isBuffer()) {
    state->fail("a variable holds a scalar, not " + initial.type.str());
    return {};
  }
  Variable variable{state->define(initial.type).id};
  state->getFunction().definitions[variable.id].isVariable = true;
  state->append().declare(variable, initial);
  return variable;
}

Value Builder::read(Variable variable, Site site) {
  const Definition *definition =
      state->enter(site) ? state->find(variable.id, /*isVariable=*/true)
                         : nullptr;
  if (!definition)
    return {};
  Value value = state->define(definition->type);
  state->append().read(variable, value);
  return value;
}

void Builder::write(Variable variable, Value value, Site site) {
  const Definition *definition =
      state->enter(site, {value})
          ? state->find(variable.id, /*isVariable=*/true)
          : nullptr;
  if (!definition ||
      !state->checkReach(definition->depth, "assign a variable from outside"))
    return;
  if (definition->type == value.type)
    state->append().write(variable, value);
  else
    state->fail("this assigns " + value.type.str() + " to a variable of " +
                    definition->type.str(),
                {{"declared here", definition->location}});
}

static void removeDrafted(Nodes &nodes) {
  std::erase_if(nodes, [](Node &node) { return !findOpRecord(node.opcode); });
  for (Node &node : nodes)
    for (Region &region : node.regions)
      removeDrafted(region.nodes);
}

std::vector<Node> Builder::record(const std::function<void()> &body) {
  auto getPlace = [&] {
    return state->functions.empty() ? 0 : state->getOpen().region;
  };
  uint64_t place = getPlace();
  size_t first = place ? state->getNodes().size() : 0;
  body();
  if (!place || getPlace() != place || !state->status)
    return {};
  Nodes added(state->getNodes().begin() + static_cast<ptrdiff_t>(first),
              state->getNodes().end());
  removeDrafted(added);
  return added;
}

void Builder::fail(std::string message, Site site) {
  state->locate(site);
  state->fail(std::move(message));
}

Status Builder::getStatus() const { return state->status; }

Result<Program> Builder::finish() const {
  VYRE_TRY(state->status);
  if (!state->functions.empty())
    return Error{ErrorCode::InvalidProgram, "this was begun and never ended",
                 state->getOpen().node.location};
  narrowVariants(state->module);
  return assemble(state->module);
}

} // namespace vyre::dyn
