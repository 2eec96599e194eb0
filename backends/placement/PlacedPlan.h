// The Plan of a program on several devices. Its steps run the Plans of single
// devices, and copy buffers between them.

#ifndef VYRE_BACKENDS_PLACEMENT_PLACEDPLAN_H
#define VYRE_BACKENDS_PLACEMENT_PLACEDPLAN_H

#include "backends/placement/Decide.h"

#include <vyre/Placement.h>

namespace vyre::placement {

struct OpenDevice {
  std::shared_ptr<const Backend> backend;
  MemoryId memory;
};

/// The stages [first, end), compiled together for one device.
struct Piece {
  size_t first;
  size_t end;
  unsigned device;
  /// If it is the uncut program, it has the entry's signature and makes its own
  /// copies, and `ports` only says what it touches.
  bool isWhole;
  Ports ports;
  std::shared_ptr<const Executable> executable;
};

struct Step;
using Steps = std::vector<Step>;

/// Starts a piece, whose input buffers are in its device's memory.
struct Run {
  Piece piece;
};

/// Brings a buffer to a device's memory, or else to the host's, unless its
/// latest contents are there.
struct Copy {
  DatumId buffer;
  std::optional<unsigned> device;
};

struct Branch {
  SizeTest test;
  Steps whenTrue;
  Steps whenFalse;
};

/// Records the step before it, if that did anything.
struct Tap {
  std::string name;
  std::optional<unsigned> device;
  /// Whose shapes, or values if they are sizes, are recorded.
  DatumIds data;
};

struct Step {
  std::variant<Run, Copy, Branch, Tap> action;
};

struct PlacedPlan {
  Graph graph;
  std::vector<OpenDevice> devices;
  Taps taps = Taps::Off;
  Steps steps = {};
  std::vector<Note> reasons = {};
};

using PieceCompiler =
    std::function<Result<Piece>(size_t first, size_t end, unsigned device)>;

/// Adds the steps that carry out the choices. Neighbours on one device become
/// one piece, unless there are taps between them.
Status addSteps(PlacedPlan &plan, std::span<const Choice> choices,
                const PieceCompiler &compile);

/// In the order of the steps, those of both arms of each branch.
std::vector<const Piece *> getPieces(const PlacedPlan &plan);

/// The steps, the reasons for them, and then the Plan of each piece.
std::string print(const PlacedPlan &plan);

std::unique_ptr<PlacedExecutable> load(PlacedPlan plan);

/// What `Sizes` holds for an argument.
std::vector<int64_t> getSizes(const Parameter &parameter,
                              const Buffer &argument);

/// One for each datum: the arguments, with the scalars copied, then the named
/// sizes, and then nothing. The arguments must fit the signature.
std::vector<std::optional<Buffer>>
getInitialData(const Graph &graph, std::span<const Buffer> arguments);

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_PLACEDPLAN_H
