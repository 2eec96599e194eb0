// Composition writes a `main` that calls both entries. All else is left to the
// inliner and to fusion.

#include <vyre/Compose.h>

#include "dialects/Builder.h"
#include "dialects/Permissions.h"
#include "dialects/analysis/Accesses.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace vyre;

namespace {
/// A size that one or more axes share.
struct Size {
  Dimension declared;
  /// The size that it was found to equal, or its own position.
  size_t leader;
  /// Its position among the named sizes of `main`.
  std::optional<size_t> named = std::nullopt;
};

/// A parameter of either program.
struct Port {
  Parameter declared;
  SmallVector<size_t> sizes = {};
  bool isTemporary = false;
  /// For a linked parameter of the second program, where it comes from.
  std::optional<size_t> sourcePort = std::nullopt;
  std::optional<size_t> sourceResult = std::nullopt;
  Value value = nullptr;

  bool isLinked() const { return sourcePort || sourceResult; }
  bool isExposed() const { return !isTemporary && !isLinked(); }
};

class Composer {
public:
  Composer(const Signature &first, const Signature &second);

  Status link(const Link &link);
  Status checkWrittenResults(FuncOp first) const;
  Status buildMain(ModuleOp module, FuncOp first, FuncOp second);

private:
  void addPorts(const Signature &signature);
  Size &getLeader(size_t size);
  std::optional<size_t> findPort(StringRef name, size_t begin, size_t end);
  Status linkPorts(Port &from, Port &to, const Link &link);
  std::string claimName(const std::string &wanted);
  ParameterAttr declare(Builder &builder, const Port &port);
  Result<Value> allocate(IrBuilder &builder, FuncOp main, const Port &port);

  const Signature &first;
  std::vector<Port> ports;
  std::vector<Size> sizes;
  /// Of the first program's linked parameters and results, by name or position,
  /// whether any link keeps each.
  llvm::StringMap<bool> kept;
  llvm::StringSet<> takenNames;
  SmallVector<Attribute> sizeNames;
};
} // namespace

Composer::Composer(const Signature &first, const Signature &second)
    : first(first) {
  addPorts(first);
  addPorts(second);
}

void Composer::addPorts(const Signature &signature) {
  llvm::StringMap<size_t> named;
  for (const Parameter &parameter : signature.parameters) {
    Port &port = ports.emplace_back(Port{parameter});
    for (const Dimension &dimension : parameter.shape) {
      size_t size = sizes.size();
      if (!dimension.name.empty())
        size = named.try_emplace(dimension.name, size).first->second;
      if (size == sizes.size())
        sizes.push_back({dimension, size});
      port.sizes.push_back(size);
    }
  }
}

Size &Composer::getLeader(size_t size) {
  while (sizes[size].leader != size)
    size = sizes[size].leader;
  return sizes[size];
}

std::optional<size_t> Composer::findPort(StringRef name, size_t begin,
                                         size_t end) {
  for (size_t position = begin; position < end; ++position)
    if (ports[position].declared.name == name)
      return position;
  return std::nullopt;
}

static vyre::Error refuseLink(ErrorCode code, const Link &link,
                              const std::string &reason,
                              const vyre::Location &location = {}) {
  return {code,
          "cannot link '" + link.from + "' to '" + link.to + "': " + reason,
          location};
}

Status Composer::linkPorts(Port &from, Port &to, const Link &link) {
  for (auto [mine, theirs] : llvm::zip_equal(from.sizes, to.sizes)) {
    Size &leader = getLeader(mine);
    Size &other = getLeader(theirs);
    if (leader.declared.size && other.declared.size &&
        leader.declared.size != other.declared.size)
      return refuseLink(ErrorCode::ShapeMismatch, link,
                        "a size is " + std::to_string(*leader.declared.size) +
                            " in one and " +
                            std::to_string(*other.declared.size) +
                            " in the other",
                        to.declared.location);
    if (!leader.declared.size)
      leader.declared.size = other.declared.size;
    if (leader.declared.name.empty())
      leader.declared.name = other.declared.name;
    other.leader = leader.leader;
  }
  const Parameter &original = first.parameters[&from - ports.data()];
  from.isTemporary = original.access == BufferAccess::Write && !kept[link.from];
  from.declared.strided &= to.declared.strided;
  if (from.declared.access != to.declared.access)
    from.declared.access = BufferAccess::ReadWrite;
  return {};
}

Status Composer::link(const Link &link) {
  size_t firstCount = first.parameters.size();
  std::optional<size_t> target = findPort(link.to, firstCount, ports.size());
  if (!target)
    return refuseLink(ErrorCode::InvalidArgument, link,
                      "the second program has no such parameter");
  Port &to = ports[*target];
  if (to.isLinked())
    return refuseLink(ErrorCode::InvalidArgument, link,
                      "that parameter has a link already",
                      to.declared.location);

  Parameter given;
  to.sourcePort = findPort(link.from, 0, firstCount);
  for (auto [position, result] : llvm::enumerate(first.results))
    if (link.from == std::to_string(position)) {
      to.sourceResult = position;
      given = {link.from, result.type, result.isBuffer,
               std::vector<Dimension>(result.rank)};
    }
  if (!to.isLinked())
    return refuseLink(ErrorCode::InvalidArgument, link,
                      "the first program has no such parameter or result");
  if (to.sourcePort)
    given = ports[*to.sourcePort].declared;
  if (given.type != to.declared.type ||
      given.isBuffer != to.declared.isBuffer ||
      given.shape.size() != to.declared.shape.size())
    return refuseLink(given.type != to.declared.type ? ErrorCode::TypeMismatch
                                                     : ErrorCode::ShapeMismatch,
                      link,
                      "one is " + given.formatType() + " and the other " +
                          to.declared.formatType(),
                      to.declared.location);
  for (const Port &other : ports)
    if (&other != &to && other.sourcePort == to.sourcePort &&
        other.sourceResult == to.sourceResult &&
        (to.declared.isWritten() || other.declared.isWritten()))
      return refuseLink(ErrorCode::AliasedArguments, link,
                        "it is linked to '" + other.declared.name +
                            "' as well, and one of the two is written",
                        to.declared.location);
  kept[link.from] |= link.keep;
  return to.sourcePort ? linkPorts(ports[*to.sourcePort], to, link) : Status();
}

std::string Composer::claimName(const std::string &wanted) {
  std::string name = wanted;
  for (unsigned suffix = 2; !takenNames.insert(name).second; ++suffix)
    name = wanted + "_" + std::to_string(suffix);
  return name;
}

ParameterAttr Composer::declare(Builder &builder, const Port &port) {
  SmallVector<int64_t> shape;
  for (size_t position : port.sizes) {
    Size &size = getLeader(position);
    if (!size.declared.size && !size.declared.name.empty() && !size.named) {
      size.named = sizeNames.size();
      sizeNames.push_back(builder.getStringAttr(claimName(size.declared.name)));
    }
    shape.push_back(size.named
                        ? ParameterAttr::encodeNamedSize(*size.named)
                        : size.declared.size.value_or(ParameterAttr::anySize));
  }
  return ParameterAttr::get(
      builder.getContext(), builder.getStringAttr(port.declared.name),
      static_cast<unsigned>(port.declared.access), port.declared.strided,
      builder.getDenseI64ArrayAttr(shape), port.declared.signless);
}

Result<Value> Composer::allocate(IrBuilder &builder, FuncOp main,
                                 const Port &port) {
  Values extents;
  for (auto [axis, position] : llvm::enumerate(port.sizes)) {
    const Size &size = getLeader(position);
    if (!size.named && !size.declared.size)
      return vyre::Error{
          ErrorCode::InvalidArgument,
          llvm::formatv("no other parameter gives the size of axis {0} of "
                        "'{1}', which the link makes a temporary",
                        axis, port.declared.name),
          port.declared.location,
          {{"name that size in another parameter, or set 'keep' on the link"}}};
    extents.push_back(size.named ? main.getNamedSizes()[*size.named]
                                 : builder.index(*size.declared.size));
  }
  auto type =
      BufferType::get(builder.getType(port.declared.type), extents.size());
  return AllocOp::create(builder, type, extents).getResult();
}

Status Composer::buildMain(ModuleOp module, FuncOp firstEntry,
                           FuncOp secondEntry) {
  IrBuilder builder(firstEntry.getLoc(), module.getContext());
  builder.setInsertionPointToEnd(module.getBody());
  for (Port &port : ports)
    if (port.isExposed())
      port.declared.name = claimName(port.declared.name);
  SmallVector<Attribute> parameters;
  for (const Port &port : ports)
    if (port.isExposed())
      parameters.push_back(declare(builder, port));
  auto main =
      FuncOp::create(builder, "main", builder.getArrayAttr(parameters),
                     builder.getArrayAttr(sizeNames), builder.getArrayAttr({}));

  Block *body = builder.createBlock(&main.getBody());
  Values models =
      concat(firstEntry.getParameterValues(), secondEntry.getParameterValues());
  for (auto [port, model] : llvm::zip_equal(ports, models))
    if (port.isExposed())
      port.value = body->addArgument(model.getType(), model.getLoc());
  while (body->getNumArguments() < parameters.size() + sizeNames.size())
    body->addArgument(builder.getIndexType(), main.getLoc());

  auto call = [&](FuncOp callee, ArrayRef<Port> given) {
    builder.setLoc(callee.getLoc());
    return CallOp::create(builder, callee.getReturnTypeList(),
                          callee.getSymName(),
                          llvm::map_to_vector(given, std::mem_fn(&Port::value)))
        .getResults();
  };
  for (Port &port : ports)
    if (port.isTemporary) {
      VYRE_LET(buffer, allocate(builder, main, port));
      port.value = buffer;
    }
  size_t firstCount = first.parameters.size();
  ValueRange produced =
      call(firstEntry, ArrayRef(ports).take_front(firstCount));
  for (Port &port : ports)
    if (port.isLinked())
      port.value = port.sourcePort ? ports[*port.sourcePort].value
                                   : produced[*port.sourceResult];

  Values results;
  for (auto [position, result] : llvm::enumerate(produced))
    if (auto link = kept.find(std::to_string(position));
        link == kept.end() || link->second)
      results.push_back(result);
  llvm::append_range(results,
                     call(secondEntry, ArrayRef(ports).drop_front(firstCount)));
  ReturnOp::create(builder, results);
  main.setReturnTypesAttr(
      builder.getTypeArrayAttr(ValueRange(results).getTypes()));
  return {};
}

/// Whether a function returns one value in two positions.
static bool returnsTwice(FuncOp function, size_t one, size_t other) {
  Operation *exit = function.getBody().front().getTerminator();
  Value x = exit->getOperand(one);
  Value y = exit->getOperand(other);
  auto call = x.getDefiningOp<CallOp>();
  if (x == y || !call || call != y.getDefiningOp())
    return x == y;
  SymbolTableCollection symbols;
  return returnsTwice(getCallee(call, symbols),
                      cast<OpResult>(x).getResultNumber(),
                      cast<OpResult>(y).getResultNumber());
}

/// The results of a run share no elements, but those of a call may.
Status Composer::checkWrittenResults(FuncOp firstEntry) const {
  for (const Port &port : ports)
    for (size_t other = 0; other < first.results.size(); ++other)
      if (port.sourceResult && port.declared.isWritten() &&
          other != *port.sourceResult &&
          returnsTwice(firstEntry, *port.sourceResult, other))
        return refuseLink(
            ErrorCode::AliasedArguments,
            {std::to_string(*port.sourceResult), port.declared.name},
            "that is written, and result " + std::to_string(other) +
                " is the same buffer",
            port.declared.location);
  return {};
}

/// Moves the functions of `entry` into `module`, under names with a prefix.
static FuncOp adopt(ModuleOp module, Entry &entry, StringRef prefix) {
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  (void)writeBytecodeToFile(*entry.module, stream);
  OwningOpRef<ModuleOp> copy = parseSourceString<ModuleOp>(
      bytecode, ParserConfig(module.getContext(), /*verifyAfterParse=*/false));
  auto adopted = copy->lookupSymbol<FuncOp>(entry.function.getSymName());
  copy->walk([&](Operation *op) {
    if (auto function = dyn_cast<FuncOp>(op))
      function.setSymName((prefix + function.getSymName()).str());
    else if (auto call = dyn_cast<CallOp>(op))
      call.setCallee((prefix + call.getCallee()).str());
  });
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           copy->getBody()->getOperations());
  return adopted;
}

Result<Program> vyre::compose(const Program &first, const Program &second,
                              const std::vector<Link> &links) {
  // This carries out `reassociate` and `contract`, each in its own program.
  VYRE_LET(early, prepareEntry(first, {}));
  VYRE_LET(late, prepareEntry(second, {}));
  bool flushes = isAllowed(*early.module, Permission::Flush);
  if (flushes != isAllowed(*late.module, Permission::Flush))
    return Error{ErrorCode::InvalidArgument,
                 "only one of the programs allows 'flush'",
                 (flushes ? late : early).signature.location,
                 {{"allow it in both or in neither"}}};

  Composer composer(early.signature, late.signature);
  for (const Link &link : links)
    VYRE_TRY(composer.link(link));
  VYRE_TRY(composer.checkWrittenResults(early.function));
  OwnedModule composed;
  composed.module = ModuleOp::create(UnknownLoc::get(composed.context.get()));
  setAllowed(*composed.module, Permission::Flush, flushes);
  FuncOp firstEntry = adopt(*composed.module, early, "first.");
  FuncOp secondEntry = adopt(*composed.module, late, "second.");
  VYRE_TRY(composer.buildMain(*composed.module, firstEntry, secondEntry));
  return createProgram(*composed.module);
}
