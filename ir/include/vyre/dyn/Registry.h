// What each op is: its types, its operands and its laws. Whether a device has
// an op is `Backend::supports({record.name, type})`. It may lack an op of
// category C, a whole type, or 64-bit atomics.

#ifndef VYRE_DYN_REGISTRY_H
#define VYRE_DYN_REGISTRY_H

#include <vyre/Opcode.h>
#include <vyre/Signature.h>
#include <vyre/Spec.h>

namespace vyre::dyn {

// These non-exhaustive enums are made from the op records. An enumerator of the
// first three has the name and the value of its `Opcode`.
//
//   UnOp      a function of one scalar, other than a conversion
//   BinOp     a function of two scalars of one type
//   AtomicOp  an atomic access
//   Order     an order of accumulation: Adjacent, Halving, Sequential, Blocked
#include <vyre/OpEnums.inc>

constexpr Opcode getOpcode(UnOp op) { return static_cast<Opcode>(op); }
constexpr Opcode getOpcode(BinOp op) { return static_cast<Opcode>(op); }
constexpr Opcode getOpcode(AtomicOp op) { return static_cast<Opcode>(op); }

/// Ops of one kind have operands of one shape, or share a page of spec/ops.
/// Non-exhaustive.
enum class NodeKind : uint8_t {
  /// A `UnOp`.
  Unary = 1,
  /// A `BinOp`.
  Binary = 2,
  /// Any other function of scalars, such as `select` or `cast`.
  Scalar = 3,
  /// A function of the lanes of a subgroup.
  Subgroup = 4,
  /// An op on whole buffers, such as `matmul`.
  Library = 5,
  /// An `AtomicOp`.
  Atomic = 6,
  View = 7,
  /// Any other op on memory, such as `alloc` or `load`.
  Memory = 8,
  /// `return`, `yield` or `condition`.
  Terminator = 9,
  /// Functions, constants and sequential control flow.
  Control = 10,
  /// The parallel forms, and `dispatch` with its memory and barrier.
  Parallel = 11,
  NonExhaustive = 255,
};

/// An operand or a result.
struct SlotRecord {
  std::string_view name;
  /// None where it is any of the op's `types`. All such slots of a use have one
  /// type, except the result of a conversion.
  std::optional<DataType> type;
  /// Set for a buffer.
  std::optional<unsigned> rank;
  BufferAccess access;
};

/// A law that is proved at each of `types`.
struct LawRecord {
  AlgebraicLaw kind;
  std::vector<DataType> types;
  /// As `AlgebraicLaw` describes them.
  std::vector<std::string_view> arguments;
};

struct OpRecord {
  Opcode opcode;
  /// As in program text, such as "add_sat".
  std::string_view name;
  std::string_view summary;
  NodeKind kind;
  SpecVersion since;
  Category category;
  /// For category C, the hardware that it needs.
  std::string_view needs;
  /// Whether it is written in vyre, so that `expand` removes it.
  bool isComposition;
  std::vector<DataType> types;
  /// Listed for the kinds from `Unary` to `Library`.
  std::vector<SlotRecord> inputs;
  std::vector<SlotRecord> outputs;
  std::vector<LawRecord> laws;

  bool supports(DataType type) const;
  bool hasLaw(AlgebraicLaw law, DataType type) const;
};

/// Every op, in order of opcode. Records live as long as the process.
std::span<const OpRecord> getOpRecords();

/// These give null for an op that this release lacks.
const OpRecord *findOpRecord(Opcode opcode);
const OpRecord *findOpRecord(std::string_view name);

} // namespace vyre::dyn

#endif // VYRE_DYN_REGISTRY_H
