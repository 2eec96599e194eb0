// The generated classes of Hardware.td.

#include "dialects/Dialect.h"

#include "mlir/IR/Builders.h"

#define GET_OP_CLASSES
#include "dialects/Hardware.h.inc"
#define GET_OP_CLASSES
#include "dialects/Hardware.cpp.inc"

void vyre::VyreDialect::registerHardwareOps() {
  addOperations<
#define GET_OP_LIST
#include "dialects/Hardware.cpp.inc"
      >();
}
