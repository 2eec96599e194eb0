// A team works on one row or tile together: the vector lanes of a CPU thread,
// or the invocations of a GPU workgroup. The schedules of rows and scans are
// written once, in these terms.

#ifndef VYRE_BACKENDS_SCHEDULE_TEAM_H
#define VYRE_BACKENDS_SCHEDULE_TEAM_H

#include "backends/Target.h"
#include "backends/schedule/Combiners.h"

namespace vyre {

/// Code that runs at each position of a row.
struct Elements {
  /// Runs the body of a form, with its axes flattened row-major.
  static Elements of(SchedBuilder &b, mlir::Region &body,
                     mlir::ValueRange extents);
  /// Loads the tuples of an array, from `first` on.
  static Elements in(SchedBuilder &b, mlir::ValueRange buffers,
                     mlir::Value first);

  /// Code that yields nothing, and is not copied.
  static Elements effect(const std::function<void(mlir::Value)> &body);
  /// The same code, with positions counted from `first`.
  Elements from(SchedBuilder &b, mlir::Value first) const;

  Values getOne(mlir::Value position) const { return get(position)[0]; }

  /// Emits the code for several independent positions, with their loads
  /// together, and returns what each yields.
  std::function<llvm::SmallVector<Values>(mlir::ValueRange)> get;
  /// Whether the code is short enough to copy many times.
  bool isSmall;
  /// How many copies a GPU's invocation then runs at once.
  int64_t copies = 8;
  /// Set if there are several axes, and the last may be long: the box, and the
  /// body to run at an index in it.
  Values box = {};
  mlir::Region *body = nullptr;
};

/// Emits code that the whole team runs in step, under control flow that it
/// agrees on. A value that is passed or returned is the same for every member,
/// unless that is said to be a lane's own.
class Team {
public:
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;

  /// The members of a GPU's team.
  static constexpr int64_t workgroupSize = 256;
  /// The lanes that share a block of a reduction.
  static constexpr int64_t laneCount = 16;

  /// Whether the device can run a team that keeps `bytes` in shared memory.
  static bool fits(const Target &target, int64_t bytes);
  /// What `reduce` and `scanTile` keep there.
  static int64_t getReduceBytes(mlir::Region &combiner);
  static int64_t getScanBytes(mlir::Region &combiner);

  /// Launches a team for each group. `body` receives the group's id.
  static sched::LaunchOp launch(SchedBuilder &b, const Target &target,
                                Value groups, Value grain,
                                llvm::function_ref<void(Team &, Value)> body);

  virtual ~Team() = default;

  /// Orders the members' accesses to shared memory, and if `buffers` is set, to
  /// all memory.
  virtual void synchronize(bool buffers = false) = 0;
  /// The invocation's own number; 0 on a CPU.
  virtual Value getMember() = 0;
  /// Runs `body` on one member.
  virtual void once(llvm::function_ref<void()> body) = 0;
  /// Spreads the positions below `count` over the members.
  virtual void forEach(Value count, const Elements &body) = 0;

  /// The tree of `count` elements, of which there is at least one.
  Values reduce(const Tree &tree, const Elements &elements, Value count);
  /// The same for the 1 to 65,536 elements from `first` on.
  Values reduceRun(const Tree &tree, const Elements &elements, Value first,
                   Value count);
  /// Leaves the tree of each block of 256 among those elements in `results`,
  /// from `offset` on.
  virtual void reduceBlocks(const Tree &tree, const Elements &elements,
                            Value first, Value count, ValueRange results,
                            Value offset) = 0;

  /// Scans the 1 to 4,096 elements from `first` on, and gives `consume` each
  /// position with its prefix. Unless `first` is 0, the tuple that `getCarry`
  /// returns is combined on the left of each; on a GPU it is given the tile's
  /// own tree. If the tile is full, returns its last prefix.
  virtual Values
  scanTile(const Tree &tree, const Elements &elements, Value first, Value count,
           llvm::function_ref<Values(ValueRange)> getCarry,
           llvm::function_ref<void(Value, ValueRange)> consume) = 0;

  /// Runs `body` on every member, with its own number.
  virtual void inLanes(llvm::function_ref<void(Value)> body) = 0;
  /// Within that, the tree of the own values of each run of `laneCount` lanes.
  /// Lane i has one if `room` is above `i * step`. Only the first lane of a run
  /// gets the result, which `getFirst` passes to the others.
  Values reduceLanes(const Tree &tree, ValueRange own, Value lane, Value room,
                     int64_t step);
  /// Gives every lane of each run of `lanes` the `halving` tree of a
  /// commutative combiner, where lane i has the `own.size()` neighbouring
  /// elements from `i * own.size()` on. Those are no more than the lanes.
  Values reduceToAll(const Tree &tree, llvm::SmallVector<Values> own,
                     Value lane, int64_t lanes);
  Values getFirst(ValueRange own) { return fetch(own, -laneCount, 0); }

protected:
  explicit Team(SchedBuilder &b) : b(b) {}

  /// The tree of the first 1 to 256 tuples of shared memory.
  virtual Values reduceTile(const Tree &tree, ValueRange tile, Value count) = 0;
  /// The own values of lane `(lane & keep) ^ flip`.
  virtual Values fetch(ValueRange own, int64_t keep, int64_t flip) = 0;

  SchedBuilder &b;
};

std::unique_ptr<Team> createVectorTeam(SchedBuilder &b);
std::unique_ptr<Team> createWorkgroupTeam(SchedBuilder &b, const Target &target,
                                          mlir::Value id);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_TEAM_H
