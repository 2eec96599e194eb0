#ifndef VYRE_BACKENDS_SCHEDULE_PRIVATEMEMORY_H
#define VYRE_BACKENDS_SCHEDULE_PRIVATEMEMORY_H

#include "backends/schedule/Sched.h"

namespace vyre {

/// Lays a GPU kernel's private arrays out in one array for each size of
/// element, so that those which are never live together take the same room. A
/// driver can then keep none of them in registers.
void overlayPrivateArrays(sched::KernelOp kernel);

} // namespace vyre

#endif // VYRE_BACKENDS_SCHEDULE_PRIVATEMEMORY_H
