// A GPU's stream collects its commands until the host must wait, and hands them
// to the driver together. A batch like an earlier one replays what the driver
// made of that: a CUDA graph, or a Vulkan command buffer.

#ifndef VYRE_BACKENDS_RUNTIME_BATCH_H
#define VYRE_BACKENDS_RUNTIME_BATCH_H

#include "backends/runtime/Device.h"

#include <algorithm>

namespace vyre {

class Batch {
public:
  /// Enough to spread the cost of a submission, and few enough that the device
  /// starts while the host still works out the rest of a long run.
  static constexpr size_t maxCommands = 64;

  struct Command {
    /// A position in `Plan::kernels`, or a number of the stream's own choosing.
    uint32_t kernel;
    uint32_t groups;
    uint32_t bufferCount;
    uint32_t firstWord;
    uint32_t wordCount;

    bool operator==(const Command &) const = default;
  };

  /// Adds the `groups` workgroups of a launch from `first` on.
  void add(const Launch &launch, int64_t first, uint32_t groups) {
    auto start = static_cast<uint32_t>(words.size());
    words.push_back(first);
    for (const Memory *buffer : launch.buffers)
      words.push_back(buffer->handle);
    words.insert(words.end(), launch.scalars.begin(), launch.scalars.end());
    commands.push_back({launch.kernel, groups,
                        static_cast<uint32_t>(launch.buffers.size()), start,
                        static_cast<uint32_t>(words.size() - start)});
  }

  void clear() {
    commands.clear();
    words.clear();
  }

  std::span<const Command> getCommands() const { return commands; }
  /// The id of its first workgroup, each buffer's handle, and each scalar.
  std::span<const uint64_t> getWords(const Command &command) const {
    return std::span(words).subspan(command.firstWord, command.wordCount);
  }

  /// Whether they differ at most in their words and counts of workgroups.
  bool isLike(const Batch &other) const {
    return std::ranges::equal(commands, other.commands, {}, &Command::kernel,
                              &Command::kernel);
  }
  bool hasSameCommand(const Batch &other, size_t position) const {
    const Command &command = commands[position];
    return command == other.commands[position] &&
           std::ranges::equal(getWords(command), other.getWords(command));
  }
  bool operator==(const Batch &) const = default;

private:
  std::vector<Command> commands;
  std::vector<uint64_t> words;
};

/// A stream's recent batches, each with what the driver made of it.
template <typename Recording>
class Replays {
public:
  static constexpr size_t maxEntries = 64;

  struct Entry {
    /// What the stream last did with this entry; nothing if it is new.
    Batch batch;
    Recording recording;
    uint64_t lastUse = 0;
  };

  void beginRun() { runStart = clock; }

  /// The entry that is least work to turn into `batch`. It is valid until the
  /// next call.
  Entry &find(const Batch &batch) {
    Entry &entry = choose(batch);
    entry.lastUse = ++clock;
    return entry;
  }

private:
  Entry &choose(const Batch &batch) {
    // A run repeats the last one, so the oldest entry is the one that this
    // batch had then.
    Entry *like = nullptr;
    for (Entry &entry : entries) {
      if (entry.batch == batch)
        return entry;
      if ((!like || entry.lastUse < like->lastUse) && entry.batch.isLike(batch))
        like = &entry;
    }
    // Two trips of a loop are alike. If they shared an entry, each run would
    // rewrite it for each.
    bool isFull = entries.size() == maxEntries;
    if (like && (like->lastUse <= runStart || isFull))
      return *like;
    return isFull ? *std::ranges::min_element(entries, {}, &Entry::lastUse)
                  : entries.emplace_back();
  }

  std::vector<Entry> entries;
  uint64_t clock = 0;
  uint64_t runStart = 0;
};

/// A stream whose `flush` takes `batch`, and leaves it empty even on failure.
class BatchingStream : public Stream {
public:
  Status launch(const Launch &launch) override {
    for (int64_t first = 0; first < launch.groups;) {
      int64_t count = std::min<int64_t>(launch.groups - first, maxGroups);
      batch.add(launch, first, count);
      first += count;
      if (batch.getCommands().size() == Batch::maxCommands)
        if (Status status = flush(); !status)
          return status;
    }
    return {};
  }

protected:
  /// `maxGroups` is the most workgroups in one command.
  explicit BatchingStream(uint32_t maxGroups) : maxGroups(maxGroups) {}

  Batch batch;

private:
  uint32_t maxGroups;
};

} // namespace vyre

#endif // VYRE_BACKENDS_RUNTIME_BATCH_H
