#include "conform/cases/Suite.h"

#include "conform/cases/Sources.h"
#include "dialects/Registry.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace vyre;
using namespace vyre::conform;

namespace {
struct Source {
  /// The lowest level of its cases.
  ConformanceLevel level;
  Status (*add)(Suite &, const SuiteOptions &);
};
} // namespace

/// In order of level.
static constexpr Source sources[] = {
    {ConformanceLevel::Ops, addKnownValues},
    {ConformanceLevel::Ops, addScalarOps},
    {ConformanceLevel::Ops, addVectors},
    {ConformanceLevel::Ops, addTemplates},
    {ConformanceLevel::Laws, addLaws},
    {ConformanceLevel::Programs, addCorpus},
    {ConformanceLevel::Random, addRandomPrograms},
};

ConformanceLevel conform::getHighestLevel() {
  return std::rbegin(sources)->level;
}

std::string_view conform::getName(Track track) {
  return track == Track::Float ? "float" : "integer";
}

std::optional<Track> conform::parseTrack(std::string_view name) {
  for (Track track : {Track::Integer, Track::Float})
    if (getName(track) == name)
      return track;
  return std::nullopt;
}

bool SuiteOptions::selects(const Subject &subject) const {
  auto [from, to] = llvm::StringRef(subject.type).split(" to ");
  return (ops.empty() || llvm::is_contained(ops, subject.op)) &&
         (types.empty() || llvm::is_contained(types, from) ||
          llvm::is_contained(types, to));
}

bool SuiteOptions::selects(const Case &each) const {
  auto isPrefix = [&](const std::string &name) {
    return each.name.starts_with(name);
  };
  return each.level <= level && track.value_or(each.track) == each.track &&
         (names.empty() || llvm::any_of(names, isPrefix)) &&
         llvm::any_of(each.subjects,
                      [&](const Subject &subject) { return selects(subject); });
}

std::vector<std::pair<DataType, DataType>>
conform::listTypes(const OpInfo &op) {
  std::vector<std::pair<DataType, DataType>> pairs;
  for (DataType t : op.types)
    for (DataType u : op.isConversion() ? op.types : std::vector{t})
      if (op.opcode != Opcode::Bitcast || getBitWidth(t) == getBitWidth(u))
        pairs.emplace_back(t, u);
  return pairs;
}

Subject conform::getSubject(const OpInfo &op, DataType t, DataType u) {
  Subject subject{op.name.str(), ""};
  if (!op.types.empty())
    subject.type = getName(t);
  if (op.isConversion())
    subject.type.append(" to ").append(getName(u));
  return subject;
}

static std::set<Subject> listSubjects(const Suite &suite,
                                      ConformanceLevel level) {
  std::set<Subject> subjects;
  for (const auto &batch : suite)
    for (const Case &each : batch->getCases())
      if (each.level <= level)
        subjects.insert(each.subjects.begin(), each.subjects.end());
  return subjects;
}

std::vector<Subject> conform::findUncovered(const Suite &suite) {
  std::set<Subject> covered = listSubjects(suite, ConformanceLevel::Ops);
  std::vector<Subject> uncovered;
  auto require = [&](const Subject &subject) {
    if (!covered.contains(subject))
      uncovered.push_back(subject);
  };
  for (const OpInfo &op : getRegistry()) {
    if (op.types.empty())
      require({op.name.str(), ""});
    for (auto [t, u] : listTypes(op))
      require(getSubject(op, t, u));
  }
  return uncovered;
}

static Status checkFilters(const Suite &suite, const SuiteOptions &options) {
  auto refuse = [](std::string message) {
    return Error{ErrorCode::InvalidArgument,
                 std::move(message),
                 {},
                 {{"'vyre-conform list' shows the ops and their types"}}};
  };
  std::set<Subject> subjects = listSubjects(suite, options.level);
  for (const std::string &op : options.ops)
    if (!lookupOp(op) &&
        llvm::none_of(subjects, [&](const Subject &s) { return s.op == op; }))
      return refuse("there is no op '" + op + "'");
  for (const std::string &type : options.types)
    if (!parseDataType(type))
      return refuse("there is no type '" + type + "'");
  return {};
}

Result<Suite> conform::buildSuite(const SuiteOptions &options) {
  if (options.level < ConformanceLevel::Ops ||
      options.level > getHighestLevel())
    return Error{ErrorCode::InvalidArgument,
                 llvm::formatv("there is no level {0}; choose from 1 to {1}",
                               static_cast<int>(options.level),
                               static_cast<int>(getHighestLevel()))};
  Suite suite;
  for (const Source &source : sources)
    if (source.level <= options.level)
      VYRE_TRY(source.add(suite, options));
  VYRE_TRY(checkFilters(suite, options));
  return suite;
}
