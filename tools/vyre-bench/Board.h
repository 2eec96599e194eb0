// What a run of vyre-bench found.

#ifndef VYRE_TOOLS_BENCH_BOARD_H
#define VYRE_TOOLS_BENCH_BOARD_H

#include "tools/vyre-bench/Rows.h"

#include <map>

namespace vyre::bench {

/// The permissions that a program runs with.
enum class Mode : uint8_t {
  /// `reassociate` and `contract`.
  Permitted,
  Strict,
  /// Those of `Permitted`, and `flush`.
  Flush,
};

enum class Outcome : uint8_t {
  Timed,
  /// Too slow to time at full size, so checked and timed at a smaller one.
  Estimated,
  /// Too slow to time even at the smallest size.
  TooSlow,
  Absent,
  Refused,
  Wrong,
  Failed,
};

std::string_view getName(Mode mode);
std::string_view getName(Outcome outcome);

/// One way of doing one row's work: a backend in a mode, or a peer.
struct Entry {
  std::string name;
  Mode mode = Mode::Permitted;
  Outcome outcome = Outcome::Absent;
  /// Why there is no time, or a remark on the one that there is.
  std::string message = {};
  /// Only an entry whose answer was right has a time.
  std::optional<double> milliseconds = std::nullopt;
  /// See `Workload::check`.
  double error = 0;

  // For a backend alone.
  std::optional<double> compileMilliseconds = std::nullopt;
  std::optional<uint64_t> hash = std::nullopt;
  uint64_t dispatches = 0;
  /// The arguments and the temporaries, where they can be measured.
  std::optional<double> memoryBytes = std::nullopt;

  /// Takes away the time, and records why.
  void fail(const Error &error);
};

/// A row at one scale.
struct Line {
  Row row;
  double scale;
  Sizes sizes;
  Cost cost;
  double tolerance;
  /// The first is what the target is for.
  std::vector<Entry> entries = {};
  std::vector<Entry> peers = {};

  const Entry *find(std::string_view backend, Mode mode) const;
  /// Among those that the target names; null if none has a time.
  const Entry *findFastestPeer() const;
  /// The fastest peer's time over the first entry's.
  std::optional<double> getSpeed() const;
  /// The first entry's time over this one's.
  std::optional<double> getRelativeSpeed(std::string_view backend,
                                         Mode mode) const;
  /// Whether the first entry and all the peers that the target names were
  /// timed at full size.
  bool isComplete() const;
};

/// Whether a target is met. It is `Open` if what was measured meets it, but
/// something that it depends on was not measured.
enum class Verdict : uint8_t { Met, Missed, Open };

std::string_view getName(Verdict verdict);
Verdict judge(const Line &line);

/// A geometric mean of speeds, over the rows that have one.
struct Mean {
  std::string name;
  double scale;
  double value;
  size_t rowCount;
  std::optional<double> target;
  Verdict verdict;
};

struct DeviceDescription {
  std::string backend;
  /// The device and its driver, or why it is absent.
  std::string text;
  bool isPresent;
};

/// The time of a run on a small input, from start to finish.
struct DispatchCost {
  std::string backend;
  Entry bound;
  /// With the arguments checked and bound anew each time; on the CPU alone.
  std::optional<double> unboundMilliseconds = std::nullopt;
  /// An empty kernel through the CUDA driver; for `nvvm` alone.
  std::optional<double> rawMilliseconds = std::nullopt;

  /// Nothing if there is no target for this backend.
  std::optional<Verdict> judge() const;
};

/// The highest rates that the peers' program reached, each per second.
struct Limits {
  std::optional<double> bytes;
  std::map<Unit, double> operations;
};

struct Board {
  DeviceClass deviceClass = DeviceClass::Cpu;
  std::string command;
  std::string processor;
  unsigned threads = 0;
  unsigned runs = 0;
  /// The host's load average before the run.
  double load = 0;
  std::vector<DeviceDescription> devices;
  /// Each peer's version.
  std::map<std::string, std::string> versions;
  Limits limits;
  std::vector<double> scales;
  std::vector<Line> lines;
  std::vector<DispatchCost> dispatchCosts;

  /// The least time that the limits allow, over the first entry's.
  std::optional<double> getShareOfLimit(const Line &line) const;
  /// Whether arithmetic, and not memory, sets that least time.
  bool isArithmeticBound(const Line &line) const;
  std::vector<Mean> getMeans() const;
  /// Fails if an answer of vyre's was wrong, or a run of it failed.
  Status getStatus() const;
};

std::string formatMarkdown(const Board &board);
/// One line of plain text, to show progress.
std::string formatProgress(const Line &line);
std::string formatJson(const Board &board);

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_BOARD_H
