// The generated classes of Compositions.td.

#include "dialects/Dialect.h"

#include "mlir/IR/Builders.h"

#define GET_OP_CLASSES
#include "dialects/Compositions.h.inc"
#define GET_OP_CLASSES
#include "dialects/Compositions.cpp.inc"

void vyre::VyreDialect::registerCompositionOps() {
  addOperations<
#define GET_OP_LIST
#include "dialects/Compositions.cpp.inc"
      >();
}
