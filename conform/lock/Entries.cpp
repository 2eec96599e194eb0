// Computes the lock's entries. All that reaches a line here is frozen.

#include "conform/lock/Composition.h"
#include "conform/lock/Inputs.h"
#include "conform/lock/Lock.h"
#include "conform/lock/Probes.h"
#include "conform/reference/Reference.h"
#include "conform/reference/Scalar.h"
#include "dialects/Diagnostics.h"
#include "dialects/Laws.h"
#include "dialects/SourceLibrary.h"
#include "ir/Module.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SHA256.h"

using namespace vyre;
using namespace vyre::lock;
using llvm::formatv;

namespace {
/// The first 64 bits of a SHA-256: it guards against slips, not forgery.
class Digest {
public:
  void add(llvm::StringRef bytes) { hash.update(bytes); }
  void add(uint64_t bits) {
    llvm::support::ulittle64_t word(bits);
    add({reinterpret_cast<const char *>(&word), sizeof word});
  }
  std::string finish() {
    return llvm::toHex(hash.final(), /*LowerCase=*/true).substr(0, 16);
  }

private:
  llvm::SHA256 hash;
};

/// An op at the types T and U.
struct Use {
  const OpInfo &info;
  DataType t;
  DataType u;

  DataType getType(const SlotInfo &slot) const {
    if (slot.variable == TypeVariable::None)
      return slot.type;
    return slot.variable == TypeVariable::T ? t : u;
  }
};
} // namespace

static std::vector<Use> getUses(const OpInfo &info) {
  // An op with no T is probed once, on data of any type.
  if (info.types.empty())
    return {{info, DataType::I32, DataType::I32}};
  std::vector<Use> uses;
  for (DataType t : info.types)
    for (DataType u : info.isConversion() ? info.types : std::vector{t})
      if (info.opcode != Opcode::Bitcast || getBitWidth(t) == getBitWidth(u))
        uses.push_back({info, t, u});
  return uses;
}

static std::string formatSubject(const Use &use) {
  std::string subject = "op " + use.info.name.str();
  if (!use.info.types.empty())
    subject += formatv(" {0}", getName(use.t));
  if (use.info.isConversion())
    subject += formatv(" to {0}", getName(use.u));
  return subject;
}

static std::string formatSlots(const Use &use, llvm::ArrayRef<SlotInfo> slots) {
  auto format = [&](const SlotInfo &slot) {
    std::string type(getName(use.getType(slot)));
    if (slot.rank)
      type += "[" + std::to_string(*slot.rank) + "]";
    if (slot.access == BufferAccess::Read)
      return type;
    return (slot.access == BufferAccess::Write ? "write " : "read_write ") +
           type;
  };
  return "(" + llvm::join(llvm::map_range(slots, format), ", ") + ")";
}

/// On every tuple of edges, and then on samples.
static std::string hashScalarOutputs(const Use &use) {
  std::vector<std::vector<uint64_t>> edges;
  size_t tuples = 1;
  for (const SlotInfo &slot : use.info.inputs)
    tuples *= edges.emplace_back(getEdges(use.getType(slot))).size();

  Digest digest;
  Samples samples;
  std::vector<uint64_t> operands(edges.size());
  for (size_t tuple = 0; tuple < tuples + 4096; ++tuple) {
    size_t digits = tuple;
    for (auto [operand, values, slot] :
         llvm::zip_equal(operands, edges, use.info.inputs)) {
      operand = tuple < tuples ? values[digits % values.size()]
                               : samples.nextValue(use.getType(slot));
      digits /= values.size();
    }
    digest.add(evaluateScalar(use.info.opcode, use.t, use.u, operands));
  }
  return digest.finish();
}

static Result<std::vector<Buffer>> makeProbeArguments(DataType type,
                                                      int64_t size) {
  std::vector<Buffer> arguments;
  for (DataType element : {type, DataType::Index, type, DataType::U64}) {
    VYRE_LET(buffer, Buffer::allocate(element, {size}));
    arguments.push_back(buffer);
  }
  Samples samples;
  std::vector<uint64_t> edges = getEdges(type);
  for (int64_t at = 0; at < size; ++at) {
    arguments[0].setBits(at, at % 5 == 4
                                 ? edges[samples.nextBits() % edges.size()]
                                 : samples.nextValue(type));
    arguments[1].setBits(at, samples.nextBits() % 16 - 3);
    arguments[2].setBits(at, samples.nextValue(type));
    arguments[3].setBits(at, samples.nextBits());
  }
  return arguments;
}

/// The probes' stored form, which fixes the op's syntax, operands and fields,
/// and what they compute.
static Result<std::string> describeProbes(const Use &use) {
  std::vector<Probe> probes = getProbes(use.info, use.t);
  if (probes.empty())
    return Error{ErrorCode::Internal,
                 "'" + formatSubject(use) +
                     "' needs a probe in conform/lock/Probes.cpp"};
  Digest stored, outputs;
  for (const Probe &probe : probes) {
    VYRE_LET(program,
             Program::parse(probe.text, "probe of " + formatSubject(use)));
    stored.add(program.encode(/*withLocations=*/false));
    VYRE_LET(entry, prepareEntry(program, "main"));
    VYRE_LET(arguments, makeProbeArguments(use.t, probe.size));
    Result<std::vector<Buffer>> ran = interpret(entry.function, arguments);
    if (!ran && ran.error().code != ErrorCode::CheckFailed)
      return ran.error();
    if (!ran) {
      outputs.add(ran.error().checkCode);
      continue;
    }
    for (const Buffer &written : llvm::drop_begin(arguments, 2))
      for (int64_t at = 0; at < probe.size; ++at)
        outputs.add(written.getBits(at));
  }
  return "probe " + stored.finish() + ", outputs " + outputs.finish();
}

static Result<std::string> describeMeaning(const Use &use,
                                           SourceLibrary &compositions,
                                           DiagnosticCollector &diagnostics) {
  if (!use.info.composition.empty()) {
    FuncOp body = compositions.lookup(use.info, use.t);
    if (!body)
      return diagnostics.takeError(ErrorCode::Internal);
    Digest digest;
    digest.add(encodeWithoutNames(body));
    return "body " + digest.finish();
  }
  if (!use.info.isScalar())
    return describeProbes(use);
  // The hardware chooses within a bound, and the reference asks the host's
  // libm.
  if (use.info.category == Category::C)
    return "outputs within a bound";
  return "outputs " + hashScalarOutputs(use);
}

Result<std::vector<LockEntry>> vyre::computeLockEntries() {
  OwnedModule owner;
  DiagnosticCollector diagnostics(owner.context.get());
  SourceLibrary compositions =
      SourceLibrary::getCompositions(owner.context.get());

  std::vector<LockEntry> entries;
  for (const OpInfo &info : getRegistry())
    for (const Use &use : getUses(info)) {
      std::string facts =
          formatv("id {0}, since {1}.{2}, category {3}, ",
                  static_cast<unsigned>(info.opcode), info.since.major,
                  info.since.minor, info.category == Category::A ? "A" : "C");
      if (info.hasSignature)
        facts += formatSlots(use, info.inputs) + " -> " +
                 formatSlots(use, info.outputs) + ", ";
      VYRE_LET(meaning, describeMeaning(use, compositions, diagnostics));
      entries.push_back({formatSubject(use), facts + meaning});
    }
  for (const Law &law : getLaws())
    entries.push_back(
        {formatv("law {0} {1} {2}", law.op->name, getName(law.type), law.name),
         law.statement});
  return entries;
}
