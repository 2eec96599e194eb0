#include "tools/vyre-bench/Board.h"

#include <algorithm>
#include <cmath>

using namespace vyre;
using namespace vyre::bench;

std::string_view bench::getName(Mode mode) {
  constexpr std::string_view names[] = {"permitted", "strict", "flush"};
  return names[static_cast<size_t>(mode)];
}

std::string_view bench::getName(Outcome outcome) {
  constexpr std::string_view names[] = {
      "TIMED", "ESTIMATED", "TOO SLOW", "ABSENT", "REFUSED", "WRONG", "FAILED"};
  return names[static_cast<size_t>(outcome)];
}

std::string_view bench::getName(Verdict verdict) {
  constexpr std::string_view names[] = {"met", "MISSED", "open"};
  return names[static_cast<size_t>(verdict)];
}

void Entry::fail(const Error &error) {
  constexpr std::pair<ErrorCode, Outcome> outcomes[] = {
      {ErrorCode::StepLimitExceeded, Outcome::TooSlow},
      {ErrorCode::NoDevice, Outcome::Absent},
      {ErrorCode::UnsupportedByBackend, Outcome::Refused},
      {ErrorCode::ResultMismatch, Outcome::Wrong}};
  outcome = Outcome::Failed;
  for (auto [code, meaning] : outcomes)
    if (error.code == code)
      outcome = meaning;
  message = error.message;
  milliseconds.reset();
}

const Entry *Line::find(std::string_view backend, Mode mode) const {
  auto found = std::ranges::find_if(entries, [&](const Entry &entry) {
    return entry.name == backend && entry.mode == mode;
  });
  return found == entries.end() ? nullptr : &*found;
}

/// The entries of the peers that the target names, which come first.
static std::span<const Entry> getCountedPeers(const Line &line) {
  return std::span(line.peers)
      .first(std::min(line.peers.size(), line.row.peers.size()));
}

const Entry *Line::findFastestPeer() const {
  const Entry *fastest = nullptr;
  for (const Entry &peer : getCountedPeers(*this))
    if (peer.milliseconds &&
        (!fastest || peer.milliseconds < fastest->milliseconds))
      fastest = &peer;
  return fastest;
}

static std::optional<double> divideTimes(const Entry *x, const Entry *y) {
  if (!x || !y || !x->milliseconds || !y->milliseconds)
    return std::nullopt;
  return *x->milliseconds / *y->milliseconds;
}

std::optional<double> Line::getSpeed() const {
  return divideTimes(findFastestPeer(), &entries[0]);
}

std::optional<double> Line::getRelativeSpeed(std::string_view backend,
                                             Mode mode) const {
  return divideTimes(&entries[0], find(backend, mode));
}

static bool isTimed(const Entry &entry) {
  return entry.outcome == Outcome::Timed;
}

bool Line::isComplete() const {
  return isTimed(entries[0]) && !peers.empty() &&
         std::ranges::all_of(getCountedPeers(*this), isTimed);
}

static Verdict judgeSpeed(double speed, double target, bool isComplete) {
  if (speed < target)
    return Verdict::Missed;
  return isComplete ? Verdict::Met : Verdict::Open;
}

Verdict bench::judge(const Line &line) {
  if (!line.entries[0].milliseconds)
    return Verdict::Missed;
  return judgeSpeed(line.getSpeed().value_or(INFINITY), line.row.target,
                    line.isComplete());
}

std::optional<Verdict> DispatchCost::judge() const {
  if (backend != "cpu" && backend != "nvvm")
    return std::nullopt;
  if (!bound.milliseconds)
    return Verdict::Missed;
  if (backend == "nvvm" && !rawMilliseconds)
    return Verdict::Open;
  double overhead = *bound.milliseconds - rawMilliseconds.value_or(0);
  return 1000 * overhead < targets::dispatchMicroseconds ? Verdict::Met
                                                         : Verdict::Missed;
}

/// The least seconds for the bytes and for the operations, or 0 if unknown.
static std::pair<double, double> getFloors(const Limits &limits,
                                           const Line &line) {
  auto peak = limits.operations.find(line.row.example->unit);
  if (!limits.bytes || peak == limits.operations.end())
    return {};
  return {line.cost.bytes / *limits.bytes, line.cost.operations / peak->second};
}

std::optional<double> Board::getShareOfLimit(const Line &line) const {
  auto [memory, arithmetic] = getFloors(limits, line);
  if (memory == 0 || !line.entries[0].milliseconds)
    return std::nullopt;
  return 1000 * std::max(memory, arithmetic) / *line.entries[0].milliseconds;
}

bool Board::isArithmeticBound(const Line &line) const {
  auto [memory, arithmetic] = getFloors(limits, line);
  // Without limits: most machines do under 16 operations a byte.
  return memory == 0 ? line.cost.operations > 16 * line.cost.bytes
                     : arithmetic > memory;
}

std::vector<Mean> Board::getMeans() const {
  std::vector<Mean> means;
  if (lines.empty())
    return means;
  auto allRows = static_cast<size_t>(
      std::ranges::count_if(getRows(deviceClass), &Row::isInMean));
  const std::string &first = lines[0].entries[0].name;

  for (double scale : scales) {
    auto add = [&](std::string name, std::optional<double> target,
                   const auto &getSpeed, const auto &isComplete) {
      double logarithms = 0;
      size_t count = 0, complete = 0;
      for (const Line &line : lines)
        if (std::optional<double> speed = getSpeed(line);
            speed && line.scale == scale && line.row.isInMean()) {
          logarithms += std::log(*speed);
          ++count;
          complete += isComplete(line);
        }
      if (count == 0)
        return;
      double value = std::exp(logarithms / static_cast<double>(count));
      means.push_back({std::move(name), scale, value, count, target,
                       target && count == allRows
                           ? judgeSpeed(value, *target, complete == count)
                           : Verdict::Open});
    };

    add(first + " over the fastest peer",
        deviceClass == DeviceClass::Gpu ? targets::gpuMean : targets::cpuMean,
        std::mem_fn(&Line::getSpeed), std::mem_fn(&Line::isComplete));
    for (const Entry &entry : lines[0].entries) {
      if (entry.name == first || entry.mode == Mode::Strict)
        continue;
      bool flushes = entry.mode == Mode::Flush;
      std::optional<double> target;
      if (entry.name == "spirv" && first == "nvvm")
        target = flushes ? targets::spirvFlush : targets::spirvExact;
      add(
          entry.name + (flushes ? " with flush over " : " over ") + first,
          target,
          [&](const Line &line) {
            return line.getRelativeSpeed(entry.name, entry.mode);
          },
          [&](const Line &line) {
            return isTimed(line.entries[0]) &&
                   isTimed(*line.find(entry.name, entry.mode));
          });
    }
  }
  return means;
}

Status Board::getStatus() const {
  std::vector<Note> notes;
  auto visit = [&](const std::string &work, const Entry &entry) {
    if (entry.outcome == Outcome::Wrong || entry.outcome == Outcome::Failed)
      notes.push_back({work + " on " + entry.name + ", " +
                       std::string(getName(entry.mode)) + ": " +
                       entry.message});
  };
  for (const DispatchCost &cost : dispatchCosts)
    visit("dispatch", cost.bound);
  for (const Line &line : lines)
    for (const Entry &entry : line.entries)
      visit(line.row.name, entry);
  if (notes.empty())
    return {};
  return Error{ErrorCode::ResultMismatch,
               "some of vyre's entries did not give the right answer",
               {},
               std::move(notes)};
}
