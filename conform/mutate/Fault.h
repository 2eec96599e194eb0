// Faults to put into a real backend. Each is a rewrite of the IR between two
// passes of its pipeline, so that no backend holds any code for them.

#ifndef VYRE_CONFORM_MUTATE_FAULT_H
#define VYRE_CONFORM_MUTATE_FAULT_H

#include <vyre/Error.h>

#include <functional>

namespace mlir {
class Operation;
} // namespace mlir

namespace vyre::conform {

struct InjectedFault {
  /// Says what goes wrong, such as "dropped-tail".
  std::string name;
  /// It strikes after the first pass whose name ends so, such as "simplify".
  std::string after;
  /// Is offered each op, inner ones first, and says whether it changed the IR.
  /// It may erase that op and no other.
  std::function<bool(mlir::Operation *)> inject;
  /// The cases of this op run first, to save time; then all the others do.
  std::string likelyOp;
  /// Narrows those first cases to one type, unless it is empty.
  std::string likelyType = {};
  std::string backend = "cpu";
};

/// Wrong arithmetic, and rewrites that do not hold.
Result<std::vector<InjectedFault>> listScalarFaults();
/// Wrong accesses, control flow, orders and schedules.
std::vector<InjectedFault> listStructuralFaults();

} // namespace vyre::conform

#endif // VYRE_CONFORM_MUTATE_FAULT_H
