#include "conform/runner/Claims.h"

#include "ir/Module.h"

#include "llvm/Support/Regex.h"

#include <set>

using namespace vyre;
using namespace vyre::conform;

/// What T may be in this op: for a conversion or a form, several types.
static llvm::SmallVector<DataType> listTypes(mlir::Operation *op,
                                             const OpInfo &info) {
  if (info.isConversion())
    return {getTypeOf(op), getTypeOf(op, TypeVariable::U)};
  if (info.hasSignature)
    return {getTypeOf(op)};
  if (info.types.empty())
    return {};
  if (isParallelForm(op) && !op->getRegion(1).empty())
    return llvm::map_to_vector(op->getRegion(1).getArguments(),
                               [](mlir::Value v) { return getDataType(v); });
  bool typeIsInOperand = llvm::isa<StoreOp, DimOp>(op);
  return {getDataType(typeIsInOperand ? op->getOperand(0) : op->getResult(0))};
}

std::vector<OpQuery> conform::listDisclaimed(const Program &program,
                                             const Backend &backend) {
  std::set<std::tuple<const OpInfo *, DataType, unsigned>> uses;
  OwnedModule copy = copyModule(program);
  copy.module->walk([&](mlir::Operation *op) {
    if (const OpInfo *info = lookupOp(op))
      for (DataType type : listTypes(op, *info))
        uses.emplace(info, type, info->hasWidth ? getSubgroupWidth(op) : 0);
  });
  std::vector<OpQuery> disclaimed;
  for (auto [info, type, width] : uses)
    if (OpQuery query{info->name, type, width}; !backend.supports(query))
      disclaimed.push_back(query);
  return disclaimed;
}

static bool mayDisclaim(const OpQuery &query, const Backend &backend) {
  const OpInfo &info = *lookupOp(query.op);
  if (info.category == Category::C)
    return true;
  // Every device has these; a backend could otherwise pass by lacking all.
  if (llvm::is_contained(
          {DataType::Bool, DataType::I32, DataType::U32, DataType::F32},
          query.type))
    return false;
  if (info.name.starts_with("atomic_") && getBitWidth(query.type) == 64)
    return true;
  return query.type != DataType::Index &&
         !backend.supports({"load", query.type});
}

static std::string describe(const OpQuery &query) {
  std::string text = "'" + std::string(query.op) + "' on ";
  text += getName(query.type);
  return query.width ? text + " at width " + std::to_string(query.width) : text;
}

CaseVerdict conform::judgeDisclaimer(llvm::ArrayRef<OpQuery> disclaimed,
                                     const Program &program,
                                     const Backend &backend) {
  auto fail = [](const OpQuery &query, const std::string &why) {
    return CaseVerdict{.outcome = CaseOutcome::Failed,
                       .message =
                           "the backend disclaims " + describe(query) + why};
  };
  for (const OpQuery &query : disclaimed)
    if (!mayDisclaim(query, backend))
      return fail(query, ", which is portable");

  auto compiled = backend.compile(program, {});
  if (compiled)
    return fail(disclaimed.front(), ", but compiles it");
  const Error &error = compiled.error();
  auto isNamed = [&](const OpQuery &query) {
    llvm::StringRef message = error.message;
    return message.contains(query.op) || message.contains(getName(query.type));
  };
  if (error.code != ErrorCode::UnsupportedByBackend ||
      error.location.line == 0 || llvm::none_of(disclaimed, isNamed))
    return fail(disclaimed.front(),
                ", so it must give an UnsupportedByBackend that names and "
                "locates it, but gives\n" +
                    error.str());
  return {.outcome = CaseOutcome::Unsupported, .message = error.message};
}

bool conform::namesLimit(const Error &error) {
  llvm::Regex figure("(^|[ (])[0-9]+");
  return error.code == ErrorCode::UnsupportedByBackend &&
         (figure.match(error.message) ||
          llvm::any_of(error.notes, [&](const Note &note) {
            return figure.match(note.message);
          }));
}
