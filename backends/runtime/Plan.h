// A Plan is a compiled program as data: the steps that the host takes, and the
// kernels that those steps launch. It names no LLVM or MLIR type.

#ifndef VYRE_BACKENDS_RUNTIME_PLAN_H
#define VYRE_BACKENDS_RUNTIME_PLAN_H

#include <vyre/Signature.h>

#include <variant>

namespace vyre::plan {

/// A 64-bit host variable. It holds a signed integer sign-extended, a `bool` as
/// 0 or 1, and any other scalar as its bits, zero-extended.
using Register = uint32_t;

/// Names device memory. Slot i holds the argument of parameter i, if that is a
/// buffer; the later slots are filled by `Allocate` and by constant arrays.
using Slot = uint32_t;

struct Step;
using Steps = std::vector<Step>;

/// result = value.
struct Set {
  Register result;
  int64_t value;
};

/// Arithmetic on sizes, with the semantics of the `index` op of that name.
enum class Operator : uint8_t {
  Move,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Min,
  Max,
  And,
  Or,
  Xor,
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  Select,
};

/// result = op(operands): one operand for `Move`, three for `Select`, else two.
struct Compute {
  Operator op;
  Register result;
  std::vector<Register> operands;
};

/// result = a property of the argument of a parameter.
struct Inspect {
  enum class Property : uint8_t {
    Scalar,
    Size,
    Stride,
    /// Where kernels see the first element, for a test of its alignment. On
    /// Vulkan it is the offset from an aligned base.
    Address,
  };
  Property property;
  Register result;
  uint32_t parameter;
  uint32_t axis = 0;
};

/// Puts a new dense buffer in a slot, aligned to 64 bytes. No size is negative.
struct Allocate {
  Slot slot;
  DataType type;
  std::vector<Register> shape;
  /// If false the contents are unspecified.
  bool zeroed;
  Location location;
};

/// Empties a slot. Launches that use the memory may still be in flight.
struct Release {
  Slot slot;
};

/// Launches `groups` workgroups of a kernel; none if that is not positive. Each
/// launch sees all that the steps before it wrote.
struct Dispatch {
  uint32_t kernel;
  Register groups;
  /// The fewest workgroups worth a thread of their own; at least 1. Only the
  /// CPU reads it.
  Register grain;
  /// No slot appears twice.
  std::vector<Slot> buffers;
  std::vector<Register> scalars;
};

/// Waits for the launches so far, and copies one element of a buffer of 64-bit
/// integers to a register.
struct Read {
  Register result;
  Slot slot;
  int64_t element;
};

/// Runs `test`; while `condition` is then non-zero, runs `body` and repeats.
struct Loop {
  Steps test;
  Register condition;
  Steps body;
};

struct Branch {
  Register condition;
  Steps whenTrue;
  Steps whenFalse;
};

/// If `failure` is not 0, ends the run with `Plan::failures[failure - 1]`.
struct Raise {
  Register failure;
};

struct Step {
  std::variant<Set, Compute, Inspect, Allocate, Release, Dispatch, Read, Loop,
               Branch, Raise>
      action;
};

/// A CPU kernel runs the workgroups [first, end). `arguments` holds the address
/// of each buffer and then each scalar. It may use 4 MiB of stack, and needs
/// IEEE defaults in the floating-point mode.
using NativeKernel = void(const uint64_t *arguments, int64_t first,
                          int64_t end);

/// A `NativeKernel` that starts `offset` bytes into `Plan::machineCode`.
struct MachineKernel {
  uint64_t offset;
};

/// Linked code and constants that run at any address of a whole page.
struct MachineCode {
  /// A 64-bit word to which the loader adds an address: that of the runtime's
  /// function `import`, or of the code itself if that is empty.
  struct Pointer {
    uint64_t offset;
    std::string import;
  };

  /// The instructions that it may use, named as in cpu/Processor.h.
  std::string architecture;
  std::vector<std::string> features;
  std::string bytes;
  std::vector<Pointer> pointers;
};

/// A PTX module whose entry has the kernel's name. It is launched along x
/// alone. Its parameters are all 64 bits: the id of the launch's first
/// workgroup, each buffer's address, then each scalar.
struct PtxKernel {
  std::string text;
  /// The size of its `.extern .shared` array.
  uint32_t dynamicSharedBytes = 0;
};

/// A SPIR-V module whose entry point has the kernel's name. It is launched
/// along x alone. Its 64-bit argument words are the id of the launch's first
/// workgroup and then each scalar; the first `maxPushWords` are push constants.
/// All descriptors are storage buffers of set 0.
struct SpirvKernel {
  static constexpr uint32_t maxPushWords = 16;
  /// One 32-bit word, which the kernel sets to 1 + its own position in
  /// `Plan::kernels` if the driver cut a loop short.
  static constexpr uint32_t faultBinding = 0;
  /// The argument words after the push constants.
  static constexpr uint32_t spillBinding = 1;
  /// Buffer i of a dispatch is at `firstBufferBinding + i`.
  static constexpr uint32_t firstBufferBinding = 2;

  std::vector<uint32_t> words;
  /// The pipeline layout, from reflection: the bindings that the module
  /// declares, and the size of its push constants.
  std::vector<uint32_t> bindings;
  uint32_t pushBytes = 0;
};

struct Kernel {
  std::string name;
  /// Invocations in a workgroup. Workgroup memory is declared by the code.
  uint32_t workgroupSize = 1;
  /// If not 0, the kernel needs subgroups of this size. They are full, unless
  /// `workgroupSize` leaves the last one short.
  uint32_t subgroupSize = 0;
  /// The user's op that the kernel came from.
  Location location;
  std::variant<NativeKernel *, MachineKernel, PtxKernel, SpirvKernel> code;
};

/// A read-only buffer that is in its slot before the first step, aligned to 64
/// bytes.
struct ConstantArray {
  Slot slot;
  Buffer contents;
};

struct Plan {
  /// The backend that the Plan was compiled for, as named in errors.
  std::string backend;
  Signature signature;
  uint32_t registerCount = 0;
  uint32_t slotCount = 0;
  std::vector<ConstantArray> constants;
  Steps steps;
  /// Per result of the signature, its register or its slot.
  std::vector<uint32_t> results;
  std::vector<Error> failures;
  std::vector<Kernel> kernels;
  MachineCode machineCode;
  /// What the compiler has to say about its choices.
  std::vector<Note> remarks;
};

/// The Plan as indented text, a step a line, and then its remarks.
std::string print(const Plan &plan);

} // namespace vyre::plan

#endif // VYRE_BACKENDS_RUNTIME_PLAN_H
