// Finds data races while the iterations run one after another.
//
// A clock ticks whenever an iteration starts. An earlier access is concurrent
// with the present one if it was made in another iteration of a form that is
// still running, which its time alone tells. A dispatch is two nested forms:
// the workgroups, and the invocations between one barrier and the next.
//
// Each element remembers its last write, two reads and two atomics. As in
// SP-bags (Feng and Leiserson, 1997), an access takes the place of one that is
// ordered before it. One of each kind would do, but an iteration may be resumed
// (by `scan`, and after a subgroup op), and must then meet another's access
// even if the first on record is its own.

#ifndef VYRE_CONFORM_REFERENCE_RACES_H
#define VYRE_CONFORM_REFERENCE_RACES_H

#include <vyre/Buffer.h>

#include <array>

namespace vyre::reference {

enum class AccessKind : uint8_t { Read, Write, Atomic };

struct Access {
  AccessKind kind;
  /// A place in `Code::sites`.
  uint32_t site;
};

/// The accesses on record for the elements of one buffer.
class AccessHistory {
public:
  /// Makes room to record one kind of access to `count` elements.
  Status reserve(AccessKind kind, int64_t count);
  bool hasRoom(AccessKind kind) const { return get(kind) != nullptr; }

private:
  friend class RaceDetector;
  uint64_t *get(AccessKind kind) const {
    return stamps[static_cast<size_t>(kind)];
  }

  std::array<uint64_t *, 3> stamps = {};
  std::vector<Buffer> storage;
};

class RaceDetector {
public:
  /// Marks a form as running, for as long as it lives.
  class Form {
  public:
    explicit Form(RaceDetector &detector);
    ~Form() { detector.forms.pop_back(); }
    Form(const Form &) = delete;
    Form &operator=(const Form &) = delete;

    /// Starts an iteration that runs to its end at once.
    void beginIteration() {
      detector.forms.back().iterationStart = ++detector.clock;
    }
    /// Starts or resumes the iteration `id`. A form uses this or the above.
    void resumeIteration(int64_t id);

  private:
    RaceDetector &detector;
  };

  /// How many forms are running.
  size_t getDepth() const { return forms.size(); }

  /// Records an access, for which `history` has room, and returns an earlier
  /// one that it races with.
  std::optional<Access> record(AccessHistory &history, int64_t element,
                               Access access) const;

private:
  struct Turn {
    uint64_t start;
    int64_t iteration;
  };
  struct Running {
    uint64_t start;
    uint64_t iterationStart;
    std::vector<Turn> turns;
  };

  /// The depth, from 1, of the form that makes an earlier access concurrent
  /// with the present; 0 if it is ordered before.
  size_t findConcurrency(uint64_t stamp) const;

  uint64_t clock = 0;
  std::vector<Running> forms;
};

} // namespace vyre::reference

#endif // VYRE_CONFORM_REFERENCE_RACES_H
