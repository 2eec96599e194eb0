#include "backends/schedule/Sched.h"

#include "backends/SchedDialect.cpp.inc"
#define GET_OP_CLASSES
#include "backends/Sched.cpp.inc"

void vyre::sched::SchedDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "backends/Sched.cpp.inc"
      >();
}
