// A program in the form in which the reference runs it.
//
// Each value has a numbered slot in its function's frame. `if`, `for` and
// `while` become jumps, so that an invocation that waits at a barrier is just a
// frame and a position. Every other op is one instruction.

#ifndef VYRE_CONFORM_REFERENCE_CODE_H
#define VYRE_CONFORM_REFERENCE_CODE_H

#include "conform/reference/Scalar.h"
#include "dialects/SourceLibrary.h"

#include <deque>

namespace vyre::reference {

/// A place among a frame's scalars or, for a buffer, among its views.
using Slot = uint32_t;
using Slots = llvm::SmallVector<Slot, 4>;

/// Where a region's instructions start, and what it receives and yields.
struct Body {
  uint32_t entry = 0;
  Slots arguments;
  Slots yielded;
};

enum class Action : uint8_t {
  /// `results[0] = scalar(operands...)`, with the operands padded to three.
  Scalar,
  Load,
  Store,
  /// Copies the operands to the results, all at once.
  Move,
  Jump,
  /// Jumps if its operand is false.
  Branch,
  /// The same, for an op that has a barrier in it.
  UniformBranch,
  /// Both take (from, upper, step), and give (counter, whether to run a trip).
  FirstTrip,
  NextTrip,
  /// The end of a body, a barrier or a subgroup op.
  Stop,
  /// Any other op; `opcode` says which.
  Other,
};

struct Instruction {
  Action action;
  Opcode opcode;
  /// A jump's position, or a callee's place in `Code::functions`.
  uint32_t target = 0;
  /// The op's place in `Code::sites`.
  uint32_t site = 0;
  /// What a scalar op, an atomic or a subgroup reduction applies.
  ScalarFunction scalar = {};
  Slots operands = {};
  /// For a `dispatch`, the slots of its `workgroup_alloc`s.
  Slots results = {};
  mlir::Operation *op = nullptr;
  std::vector<Body> bodies = {};
  /// For a subgroup op, the trip counts of the loops around it.
  Slots trips = {};
  /// For an `array`, its elements.
  std::shared_ptr<const Buffer> constant = nullptr;
};

struct Function {
  FuncOp source;
  std::vector<Instruction> instructions = {};
  Body body = {};
  /// The first contents of the scalar slots, which hold the constants.
  std::vector<uint64_t> scalars = {};
  uint32_t viewCount = 0;
};

/// Points into the module that it was decoded from, which must outlive it and
/// stay as it is. Running changes neither.
struct Code {
  SourceLibrary compositions;
  /// The entry comes first.
  std::deque<Function> functions = {};
  std::vector<mlir::Operation *> sites = {};
};

/// The bits that a site's number fits in.
inline constexpr unsigned siteBits = 24;

/// Decodes a verified function, and all that it reaches.
Result<Code> decode(FuncOp entry);

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_CODE_H
