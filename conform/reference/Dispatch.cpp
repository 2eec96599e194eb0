// The explicit `dispatch` of records/Parallel.td, with its barriers, and the
// subgroup ops of records/Hardware.td.

#include "conform/reference/Machine.h"

#include "dialects/Diagnostics.h"
#include "ir/core/Try.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace vyre;
using namespace vyre::reference;

/// Runs the workgroups of one dispatch, one at a time.
class vyre::reference::Workgroup {
public:
  Workgroup(Machine &machine, const Frame &outer, const Instruction &dispatch);

  Status run(const Indices &id);
  Status checkUniform(const Instruction &branch, bool isTaken);

private:
  struct Member {
    Frame frame;
    Indices id;
    /// Where it goes on from; nothing while it waits.
    std::optional<uint32_t> next = std::nullopt;
    /// How many of `branches` it has passed.
    size_t branchCount = 0;

    const Instruction &getStop() const {
      return frame.function->instructions[frame.position];
    }
    bool waitsForLanes() const {
      return !next && getStop().opcode != Opcode::Barrier &&
             getStop().opcode != Opcode::Dispatch;
    }
  };
  using Lanes = llvm::MutableArrayRef<Member>;

  Status runToBarrier();
  Lanes getSubgroup(size_t member);
  static const Member *findAbsent(const Member &waiting, Lanes lanes);
  static Status runSubgroupOp(Lanes lanes);

  Machine &machine;
  const Instruction &dispatch;
  Indices groupId;
  std::vector<Member> members;
  size_t current = 0;
  /// The way taken at each branch around a barrier since the last barrier, as
  /// recorded by the first invocation to get there. Invocations that agree on
  /// all of these stop at the same barrier, in the same trip.
  std::vector<bool> branches;
};

Workgroup::Workgroup(Machine &machine, const Frame &outer,
                     const Instruction &dispatch)
    : machine(machine), dispatch(dispatch) {
  auto op = llvm::cast<DispatchOp>(dispatch.op);
  llvm::ArrayRef<Slot> ids = dispatch.bodies[0].arguments;
  for (int64_t i = 0, count = op.getInvocationCount(); i < count; ++i) {
    Member &member =
        members.emplace_back(Member{outer, delinearize(i, op.getWorkgroup())});
    member.frame.set(ids.take_back(member.id.size()), member.id);
  }
}

Status Workgroup::run(const Indices &id) {
  groupId = id;
  auto shared = dispatch.op->getRegion(0).getOps<WorkgroupAllocOp>();
  for (auto [op, slot] : llvm::zip(shared, dispatch.results)) {
    VYRE_LET(view,
             machine.allocate(op, getDataType(op.getResult()), op.getShape()));
    for (Member &member : members)
      member.frame.views[slot] = view;
  }
  for (Member &member : members)
    member.frame.set(dispatch.bodies[0].arguments, id);

  for (uint32_t next = dispatch.bodies[0].entry;;) {
    branches.clear();
    for (Member &member : members) {
      member.next = next;
      member.branchCount = 0;
    }
    VYRE_TRY(runToBarrier());
    if (members.front().getStop().opcode != Opcode::Barrier)
      return {};
    next = members.front().frame.position + 1;
  }
}

Status Workgroup::runToBarrier() {
  RaceDetector::Form invocations(machine.races);
  for (current = 0; current < members.size();) {
    Member &member = members[current];
    if (std::optional<uint32_t> next = std::exchange(member.next, {})) {
      invocations.resumeIteration(static_cast<int64_t>(current));
      VYRE_TRY(machine.execute(member.frame, *next));
    }
    if (!member.waitsForLanes() || findAbsent(member, getSubgroup(current))) {
      ++current;
      continue;
    }
    Lanes lanes = getSubgroup(current);
    VYRE_TRY(runSubgroupOp(lanes));
    current = lanes.data() - members.data();
  }

  for (auto [position, member] : llvm::enumerate(members)) {
    if (!member.waitsForLanes())
      continue;
    const Member &absent = *findAbsent(member, getSubgroup(position));
    Error error = machine.fail(
        member.getStop(), ErrorCode::DivergentBarrier,
        llvm::formatv("invocation {0} of workgroup {1} reaches '{2}' without "
                      "invocation {3} of its subgroup",
                      formatIndices(member.id), formatIndices(groupId),
                      member.getStop().op->getName().getStringRef(),
                      formatIndices(absent.id)));
    const Instruction &elsewhere = absent.getStop();
    const char *state = &elsewhere == &member.getStop()
                            ? " reaches it in another trip"
                            : " waits here";
    if (elsewhere.opcode == Opcode::Dispatch)
      state = " has reached the end of this dispatch";
    error.notes.push_back({"invocation " + formatIndices(absent.id) + state,
                           toLocation(machine.locate(elsewhere))});
    return error;
  }
  return {};
}

Status Workgroup::checkUniform(const Instruction &branch, bool isTaken) {
  size_t position = members[current].branchCount++;
  if (position == branches.size())
    branches.push_back(isTaken);
  if (branches[position] == isTaken)
    return {};

  Error error =
      machine.fail(branch, ErrorCode::DivergentBarrier,
                   "the invocations of workgroup " + formatIndices(groupId) +
                       " do not all take the same way to this barrier");
  error.notes.push_back(
      {llvm::formatv("invocation {0} parts from the others at this '{1}'",
                     formatIndices(members[current].id),
                     branch.op->getName().getStringRef()),
       error.location});
  if (!machine.userOp)
    branch.op->walk([&](BarrierOp barrier) {
      error.location = toLocation(barrier.getLoc());
      return mlir::WalkResult::interrupt();
    });
  return error;
}

/// The lanes of the subgroup op at which a member waits.
Workgroup::Lanes Workgroup::getSubgroup(size_t member) {
  size_t width = getSubgroupWidth(members[member].getStop().op);
  return Lanes(members).slice(member / width * width, width);
}

/// A lane that does not wait at the same op in the same trip, or null.
const Workgroup::Member *Workgroup::findAbsent(const Member &waiting,
                                               Lanes lanes) {
  const Instruction &op = waiting.getStop();
  // The last lane is the likeliest to be missing.
  for (const Member &lane : llvm::reverse(lanes))
    if (lane.next || &lane.getStop() != &op ||
        lane.frame.get(op.trips) != waiting.frame.get(op.trips))
      return &lane;
  return nullptr;
}

Status Workgroup::runSubgroupOp(Lanes lanes) {
  const Instruction &op = lanes.front().getStop();
  auto getX = [&](size_t lane) {
    return lanes[lane].frame.scalars[op.operands[0]];
  };
  uint64_t common = 0;
  if (op.opcode == Opcode::SubgroupBallot) {
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      common |= getX(lane) << lane;
  } else if (op.scalar) {
    auto combine = [&](Element &left, const Element &right) {
      left[0] = op.scalar(left[0], right[0]);
      return Status();
    };
    HalvingTree tree;
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      VYRE_TRY(tree.append({getX(lane)}, combine));
    VYRE_LET(total, tree.getTotal(combine));
    common = total[0];
  }
  for (Member &lane : lanes) {
    std::vector<uint64_t> &scalars = lane.frame.scalars;
    scalars[op.results[0]] = op.opcode == Opcode::SubgroupShuffle
                                 ? getX(scalars[op.operands[1]] % lanes.size())
                                 : common;
    lane.next = lane.frame.position + 1;
  }
  return {};
}

Status Machine::checkUniform(Op branch, bool isTaken) {
  // Outside the dispatch, an op around a barrier is the host's.
  return workgroup ? workgroup->checkUniform(branch, isTaken) : Status();
}

Status Machine::runDispatch(Frame &frame, Op op) {
  Workgroup group(*this, frame, op);
  llvm::SaveAndRestore running(workgroup, &group);
  RaceDetector::Form groups(races);
  return forEachIndex(frame.getSizes(op.operands), [&](const Indices &id) {
    groups.beginIteration();
    return group.run(id);
  });
}
