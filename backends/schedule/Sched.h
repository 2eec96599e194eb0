#ifndef VYRE_BACKENDS_SCHEDULE_SCHED_H
#define VYRE_BACKENDS_SCHEDULE_SCHED_H

#include "dialects/Ops.h"

#include "backends/SchedDialect.h.inc"
#define GET_OP_CLASSES
#include "backends/Sched.h.inc"

#endif // VYRE_BACKENDS_SCHEDULE_SCHED_H
