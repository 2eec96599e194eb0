// The generated classes of Structure.td.

#include "dialects/Ops.h"

#include "mlir/IR/Builders.h"

#define GET_OP_CLASSES
#include "dialects/Structure.cpp.inc"

void vyre::VyreDialect::registerStructureOps() {
  addOperations<
#define GET_OP_LIST
#include "dialects/Structure.cpp.inc"
      >();
}
