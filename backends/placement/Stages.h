// A fused entry as a row of stages, each an outermost form or loop with the
// scalar code before it. Any range of stages can be cut out as a Program.

#ifndef VYRE_BACKENDS_PLACEMENT_STAGES_H
#define VYRE_BACKENDS_PLACEMENT_STAGES_H

#include <vyre/Program.h>

namespace vyre::placement {

/// A position in `Graph::data`.
using DatumId = uint32_t;
using DatumIds = std::vector<DatumId>;

/// A value that passes between stages, or between a stage and the caller.
struct Datum {
  std::string name;
  bool isBuffer;
};

/// What some stages take from outside, and what they leave for later.
struct Ports {
  DatumIds inputs = {};
  /// Those of the inputs whose elements may change.
  DatumIds written = {};
  DatumIds outputs = {};
};

struct Stage {
  /// Its op, such as "map".
  std::string kind;
  Location location;
  Ports ports = {};
};

struct Graph {
  Signature signature;
  /// The parameters, the named sizes, and then what the stages make.
  std::vector<Datum> data = {};
  /// For each named size, a parameter and an axis that have it.
  std::vector<std::pair<DatumId, unsigned>> sizes = {};
  /// There is at least one.
  std::vector<Stage> stages = {};
  DatumIds results = {};

  /// What the caller gets: the written parameters, and the results.
  DatumIds getOutcome() const;
};

/// Stages as a program of their own, whose parameters and results are the
/// inputs and the outputs.
struct Cutting {
  Program program;
  Ports ports;
};

class Cutter {
public:
  static Result<std::unique_ptr<Cutter>> create(const Program &program,
                                                std::string_view entry);
  virtual ~Cutter() = default;

  virtual const Graph &getGraph() const = 0;
  /// The stages [first, end).
  virtual Result<Cutting> cut(size_t first, size_t end) const = 0;
};

} // namespace vyre::placement

#endif // VYRE_BACKENDS_PLACEMENT_STAGES_H
