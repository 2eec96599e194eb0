// The conformance suite: every case, and which of them a run asks for.

#ifndef VYRE_CONFORM_CASES_SUITE_H
#define VYRE_CONFORM_CASES_SUITE_H

#include "conform/cases/Case.h"

namespace vyre {
struct OpInfo;
} // namespace vyre

namespace vyre::conform {

/// The highest level that has cases.
ConformanceLevel getHighestLevel();

struct SuiteOptions {
  ConformanceLevel level = getHighestLevel();
  uint64_t seed = 1;
  /// Whether to add the cases that need gigabytes.
  bool large = false;
  /// A folder of outside vectors, or nothing.
  std::string vectors = {};

  // A case must match each filter that is not empty.
  std::optional<Track> track = std::nullopt;
  std::vector<std::string> ops = {};
  std::vector<std::string> types = {};
  /// A prefix of the case's name.
  std::vector<std::string> names = {};

  bool selects(const Case &each) const;
  bool selects(const Subject &subject) const;
};

/// The batches that hold cases up to `options.level`, before any filter. Fails
/// on a filter that names no op or type, and on damaged vectors.
Result<Suite> buildSuite(const SuiteOptions &options);

/// The ops of the registry, at each of their types, that have no case.
std::vector<Subject> findUncovered(const Suite &suite);

/// Each pair that T and U may stand for; U is T unless the op converts.
std::vector<std::pair<DataType, DataType>> listTypes(const OpInfo &op);
Subject getSubject(const OpInfo &op, DataType t, DataType u);

std::string_view getName(Track track);
std::optional<Track> parseTrack(std::string_view name);

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_SUITE_H
