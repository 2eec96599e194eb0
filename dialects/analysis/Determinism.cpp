#include "dialects/analysis/Determinism.h"

#include "dialects/Diagnostics.h"
#include "dialects/Permissions.h"

using namespace mlir;
using namespace vyre;

/// The outermost op whose iterations share `buffer` and run `op`, or null.
static Operation *getConcurrentScope(Operation *op, Value buffer) {
  Operation *scope = nullptr;
  bool isShared = buffer.getDefiningOp<WorkgroupAllocOp>();
  for (Operation *parent = op->getParentOp(); !isa<FuncOp>(parent);
       parent = parent->getParentOp()) {
    if (!isShared && parent->isAncestor(buffer.getParentBlock()->getParentOp()))
      break;
    if (isParallel(parent))
      scope = parent;
  }
  return scope;
}

std::optional<Note> vyre::findNondeterminism(FuncOp function) {
  if (isAllowed(function->getParentOfType<ModuleOp>(), Permission::Flush))
    return Note{"the program allows 'flush'", toLocation(function.getLoc())};

  std::optional<Note> reason;
  llvm::DenseMap<std::pair<Operation *, Value>, Opcode> kinds;
  function.walk([&](Operation *op) {
    auto blame = [&](StringRef why) {
      reason = Note{("'" + op->getName().getStringRef() + "' " + why).str(),
                    toLocation(op->getLoc())};
      return WalkResult::interrupt();
    };
    const OpInfo &info = *lookupOp(op);
    if (info.category == Category::C)
      return blame("is a hardware intrinsic");
    std::optional<AtomicAccess> atomic = AtomicAccess::match(op);
    if (!atomic)
      return WalkResult::advance();
    if (!op->use_empty())
      return blame("has its result used");
    Value root = getRootBuffer(atomic->buffer);
    Operation *scope = getConcurrentScope(op, root);
    if (scope && getAtomicUpdate(info.opcode) == Opcode::None)
      return blame("does not commute");
    if (scope && kinds.try_emplace({scope, root}, info.opcode).first->second !=
                     info.opcode)
      return blame("shares a buffer with another kind of atomic");
    return WalkResult::advance();
  });
  return reason;
}
