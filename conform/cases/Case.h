// What a conformance case is.
//
// A Case is the unit that passes or fails. Compiling is the main cost of a run,
// so cases come in a Batch, which can build one program, a Trial, for any
// selection of them. What a case computes depends on the seed alone, never on
// the selection; that lets the runner bisect a batch, and compare hashes.

#ifndef VYRE_CONFORM_CASES_CASE_H
#define VYRE_CONFORM_CASES_CASE_H

#include "conform/cases/Arguments.h"

#include <vyre/Spec.h>

#include "llvm/ADT/ArrayRef.h"

#include <functional>
#include <map>

namespace vyre::conform {

/// A case is in the float track if it is about a float type.
enum class Track : uint8_t { Integer, Float };

/// What a case is evidence for: one row of a certificate.
struct Subject {
  /// An op of the registry, or a family of whole programs such as "corpus".
  std::string op;
  /// Such as "f32", "f32 to i32" for a conversion, or a member of the family.
  /// Empty if there is none.
  std::string type;

  auto operator<=>(const Subject &) const = default;
  std::string str() const { return type.empty() ? op : op + " : " + type; }
};

struct Case {
  /// Unique, such as "add/f32/tail".
  std::string name;
  std::vector<Subject> subjects;
  ConformanceLevel level;
  Track track;
  /// Whether a device may refuse it for a limit, which it must then name.
  bool mayExceedLimit = false;
};

/// Positions in a batch's cases, in ascending order.
using Selection = llvm::ArrayRef<size_t>;

/// The arguments after a run, and then its results.
using Outputs = llvm::ArrayRef<Buffer>;

/// What the runs of a trial have shown of one case.
struct Evidence {
  /// Values that were checked, and those of them that were wrong.
  uint64_t checked = 0;
  uint64_t wrong = 0;
  /// Of the outputs that have one right value; unset if there are none.
  std::optional<uint64_t> hash = std::nullopt;
  /// A line for each of the first few wrong values.
  std::vector<std::string> examples = {};

  void addToHash(std::span<const std::byte> bytes);
  /// Counts a wrong value. `describe` is called only for the first few.
  void addWrong(llvm::function_ref<std::string()> describe);
};

/// One call of a trial's program.
struct Run {
  /// The cases that this run bears on.
  std::vector<size_t> cases;
  /// Gives new buffers with the same contents each time.
  std::function<Result<Arguments>()> makeArguments;
  /// Adds to the evidence of `cases`. `reference` is empty unless
  /// `usesReference`; otherwise it has the types and shapes of `actual`.
  std::function<void(Outputs actual, Outputs reference,
                     std::map<size_t, Evidence> &evidence)>
      judge;
  bool usesReference = true;
  /// Whether the caller rounds upwards and flushes subnormals meanwhile.
  bool hasOddFloatMode = false;
  /// Set if the run must fail, at a `check` with this code.
  std::optional<uint32_t> checkCode = std::nullopt;
  /// Whether it is for the reference to say if a `check` fails, and which.
  bool mayFailCheck = false;
};

struct Trial {
  /// Vyre text, or any other bytes that `Program::parse` reads.
  std::string program;
  std::vector<Run> runs = {};
  std::vector<Permission> permissions = {};
  /// Set if the program is invalid, and must be refused with this code.
  std::optional<ErrorCode> rejection = std::nullopt;
};

class Batch {
public:
  virtual ~Batch() = default;

  /// Fails only if the batch itself is at fault, or memory runs out.
  virtual Result<Trial> build(Selection selection, uint64_t seed) const = 0;

  /// Whether every selection has the same program, so that bisecting tells
  /// nothing about a failure to compile.
  virtual bool hasOneProgram() const = 0;

  llvm::ArrayRef<Case> getCases() const { return cases; }

protected:
  std::vector<Case> cases;
};

using Suite = std::vector<std::unique_ptr<Batch>>;

inline Track getTrack(DataType type) {
  return isFloat(type) ? Track::Float : Track::Integer;
}

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_CASE_H
