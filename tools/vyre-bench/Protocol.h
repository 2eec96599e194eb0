#ifndef VYRE_TOOLS_BENCH_PROTOCOL_H
#define VYRE_TOOLS_BENCH_PROTOCOL_H

#include "tools/vyre-bench/Rows.h"

namespace vyre::bench {

/// How every entry is timed, vyre's and the peers'.
struct Protocol {
  DeviceClass deviceClass;
  unsigned threads;
  unsigned runs;
  /// How long an entry runs before its warm-ups, so that a GPU raises its
  /// clocks and the threads of the entry before stop spinning.
  double settleMilliseconds;
  /// At most 1: how much of the usual work measures the limits.
  double scale;
};

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_PROTOCOL_H
