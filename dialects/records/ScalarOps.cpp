// The generated classes of Scalar.td.

#include "dialects/Dialect.h"

#include "mlir/IR/Builders.h"

#define GET_OP_CLASSES
#include "dialects/Scalar.h.inc"
#define GET_OP_CLASSES
#include "dialects/Scalar.cpp.inc"

void vyre::VyreDialect::registerScalarOps() {
  addOperations<
#define GET_OP_LIST
#include "dialects/Scalar.cpp.inc"
      >();
}
