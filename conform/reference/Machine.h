// One run of a program. Each family of records has its own source file:
// Control.cpp, Memory.cpp, Parallel.cpp and Dispatch.cpp.

#ifndef VYRE_CONFORM_REFERENCE_MACHINE_H
#define VYRE_CONFORM_REFERENCE_MACHINE_H

#include "conform/reference/Code.h"
#include "conform/reference/Trees.h"
#include "conform/reference/View.h"

namespace vyre::reference {

/// The values of one function, or of one invocation of a dispatch.
struct Frame {
  const Function *function;
  std::vector<uint64_t> scalars;
  std::vector<View> views;
  /// The instruction at which the last `execute` stopped.
  uint32_t position = 0;

  template <typename List = Element>
  List get(llvm::ArrayRef<Slot> slots) const {
    List values;
    for (Slot slot : slots)
      values.push_back(scalars[slot]);
    return values;
  }
  template <typename List>
  void set(llvm::ArrayRef<Slot> slots, const List &values) {
    for (size_t i = 0; i < values.size(); ++i)
      scalars[slots[i]] = values[i];
  }
  /// Sizes or extents, of which a negative one counts as 0.
  Indices getSizes(llvm::ArrayRef<Slot> slots) const;
};

class Workgroup;

class Machine {
public:
  Machine(const Code &code, uint64_t stepLimit);

  /// Runs the entry once, on arguments that its signature accepts, in the
  /// default floating-point mode.
  Result<std::vector<Buffer>> run(std::span<const Buffer> arguments);
  std::vector<Note> takeRemarks() { return std::move(remarks); }

private:
  friend class Workgroup;
  using Op = const Instruction &;

  // Control.cpp
  /// Runs from `position` to the next `Action::Stop`.
  Status execute(Frame &frame, uint32_t position);
  Status executeOther(Frame &frame, Op op);
  Status runCall(Frame &frame, Op op);
  Status bindSizes(Frame &callee, mlir::Location call);
  /// The site to blame: in a composition, the op that the user wrote.
  uint32_t getSite(Op op) const { return userOp ? userOp->site : op.site; }
  mlir::Location locate(Op op) const;
  Error fail(Op op, ErrorCode code, std::string message) const;
  Error failForSteps(Op op) const;

  // Memory.cpp
  /// An element of a buffer. `memory` is null for one that is out of bounds.
  struct Place {
    Memory *memory = nullptr;
    int64_t offset = 0;
    /// Row-major, whatever the strides.
    int64_t position = 0;

    uint64_t read() const { return memory ? memory->read(offset) : 0; }
  };
  Place findElement(Op op, const View &view, Indices index);
  void remarkOutside(Op op, const View &view, llvm::ArrayRef<int64_t> index,
                     bool isSource = false);
  /// Fails if the access races with an earlier one.
  Status access(Op op, const Place &place, AccessKind kind);
  Status store(Op op, const Place &place, uint64_t bits);
  Result<View> allocate(mlir::Operation *origin, DataType type,
                        llvm::ArrayRef<int64_t> sizes);
  Status runAlloc(Frame &frame, Op op);
  Status runLoad(Frame &frame, Op op);
  Status runStore(Frame &frame, Op op);
  Status runAtomic(Frame &frame, Op op);
  static void runView(Frame &frame, Op op);

  // Parallel.cpp
  /// Runs an op's first region at one index.
  Status runBody(Frame &frame, Op op, const Indices &index);
  Status runCombiner(Frame &frame, Op op, Element &left, const Element &right);
  /// Zeroed room for `width` scalars at each index of a box.
  Result<Buffer> allocateTable(Op op, Indices extents, size_t width) const;
  Status runMap(Frame &frame, Op op);
  Status runReduce(Frame &frame, Op op);
  Status runScan(Frame &frame, Op op);
  Status runContract(Frame &frame, Op op);
  Status runScatter(Frame &frame, Op op);
  Status runPairwise(Frame &frame, Op op);
  Status runTensorMatmul(Frame &frame, Op op);

  // Dispatch.cpp
  Status runDispatch(Frame &frame, Op op);
  Status checkUniform(Op branch, bool isTaken);

  const Code &code;
  /// No function is recursive, so each has one frame.
  std::vector<Frame> frames;
  RaceDetector races;
  uint64_t stepLimit;
  uint64_t steps = 0;
  unsigned nesting = 0;
  const Instruction *userOp = nullptr;
  Workgroup *workgroup = nullptr;
  std::vector<Note> remarks;
  std::vector<bool> isRemarked;
};

/// Calls `visit` at each index of a box, in row-major order, until it fails.
template <typename Visit>
Status forEachIndex(llvm::ArrayRef<int64_t> extents, Visit visit) {
  if (llvm::any_of(extents, [](int64_t extent) { return extent <= 0; }))
    return {};
  Indices index(extents.size());
  do {
    if (Status status = visit(index); !status)
      return status;
  } while (advance(index, extents));
  return {};
}

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_MACHINE_H
