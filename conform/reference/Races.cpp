#include "conform/reference/Races.h"

#include "conform/reference/Code.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::reference;

// A stamp is a time above a site. Time 0 is before every form, so a zeroed
// history races with nothing.

static int64_t getStampCount(AccessKind kind) {
  return kind == AccessKind::Write ? 1 : 2;
}

Status AccessHistory::reserve(AccessKind kind, int64_t count) {
  VYRE_LET(room, Buffer::allocate(DataType::U64, {count, getStampCount(kind)}));
  stamps[static_cast<size_t>(kind)] =
      reinterpret_cast<uint64_t *>(room.getBytes().data());
  storage.push_back(std::move(room));
  return {};
}

RaceDetector::Form::Form(RaceDetector &detector) : detector(detector) {
  ++detector.clock;
  detector.forms.push_back({detector.clock, detector.clock, {}});
}

void RaceDetector::Form::resumeIteration(int64_t id) {
  beginIteration();
  detector.forms.back().turns.push_back({detector.clock, id});
}

size_t RaceDetector::findConcurrency(uint64_t stamp) const {
  uint64_t time = stamp >> siteBits;
  size_t depth = forms.size();
  while (depth != 0 && time < forms[depth - 1].start)
    --depth;
  if (depth == 0 || time >= forms[depth - 1].iterationStart)
    return 0;
  const std::vector<Turn> &turns = forms[depth - 1].turns;
  if (turns.empty())
    return depth;
  auto later = std::ranges::upper_bound(turns, time, {}, &Turn::start);
  return std::prev(later)->iteration == turns.back().iteration ? 0 : depth;
}

std::optional<Access> RaceDetector::record(AccessHistory &history,
                                           int64_t element,
                                           Access access) const {
  auto getStamps = [&](AccessKind kind) {
    return std::span(history.get(kind) + element * getStampCount(kind),
                     getStampCount(kind));
  };
  for (AccessKind kind :
       {AccessKind::Write, AccessKind::Read, AccessKind::Atomic}) {
    bool mayShare = kind == access.kind && kind != AccessKind::Write;
    if (mayShare || !history.hasRoom(kind))
      continue;
    for (uint64_t stamp : getStamps(kind))
      if (findConcurrency(stamp) != 0)
        return Access{kind, static_cast<uint32_t>(stamp % (1U << siteBits))};
  }

  // Where both on record are concurrent, the one from the outer form stays so
  // for longer, and is kept.
  std::span<uint64_t> stamps = getStamps(access.kind);
  uint64_t now = clock << siteBits | access.site;
  size_t first = findConcurrency(stamps.front());
  if (first == 0)
    stamps.front() = now;
  else if (size_t second = findConcurrency(stamps.back());
           second == 0 || second >= first)
    stamps.back() = now;
  return std::nullopt;
}
