// The compiler's registry, in types that name nothing of LLVM.

#include <vyre/dyn/Registry.h>

#include "dialects/Registry.h"

namespace vyre::dyn {

static std::vector<SlotRecord> describe(llvm::ArrayRef<SlotInfo> slots) {
  std::vector<SlotRecord> records;
  records.reserve(slots.size());
  for (const SlotInfo &slot : slots)
    records.push_back({slot.name,
                       slot.variable == TypeVariable::None
                           ? std::optional(slot.type)
                           : std::nullopt,
                       slot.rank, slot.access});
  return records;
}

static OpRecord describe(const OpInfo &info, NodeKind kind) {
  OpRecord record{.opcode = info.opcode,
                  .name = info.name,
                  .summary = info.summary,
                  .kind = kind,
                  .since = info.since,
                  .category = info.category,
                  .needs = info.needs,
                  .isComposition = !info.composition.empty(),
                  .types = info.types,
                  .inputs = describe(info.inputs),
                  .outputs = describe(info.outputs),
                  .laws = {}};
  for (const LawInfo &law : info.laws)
    record.laws.push_back(
        {law.kind, law.types, {law.arguments.begin(), law.arguments.end()}});
  return record;
}

std::span<const OpRecord> getOpRecords() {
  static constexpr NodeKind kinds[] = {
#include "dialects/NodeKinds.inc"
  };
  static const std::vector<OpRecord> records = [] {
    std::vector<OpRecord> all;
    for (auto [info, kind] : llvm::zip_equal(getRegistry(), kinds))
      all.push_back(describe(info, kind));
    return all;
  }();
  return records;
}

static const OpRecord *getRecord(const OpInfo *info) {
  return info ? &getOpRecords()[info - getRegistry().data()] : nullptr;
}

const OpRecord *findOpRecord(Opcode opcode) {
  return getRecord(lookupOp(opcode));
}

const OpRecord *findOpRecord(std::string_view name) {
  return getRecord(lookupOp(llvm::StringRef(name)));
}

bool OpRecord::supports(DataType type) const {
  return llvm::is_contained(types, type);
}

bool OpRecord::hasLaw(AlgebraicLaw law, DataType type) const {
  return llvm::any_of(laws, [&](const LawRecord &each) {
    return each.kind == law && llvm::is_contained(each.types, type);
  });
}

} // namespace vyre::dyn
