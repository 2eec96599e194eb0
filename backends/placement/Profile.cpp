#include "backends/placement/Profile.h"

#include "ir/DefaultLocale.h"
#include "ir/Json.h"
#include "ir/core/Try.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <set>

using namespace vyre;
using namespace vyre::placement;
namespace json = llvm::json;

/// These keep every sum of costs finite.
static constexpr int64_t mostRuns = int64_t{1} << 53;
static constexpr double mostMicroseconds = 1e18;

static bool areValid(const Times &times) {
  return llvm::all_of(llvm::make_second_range(times), [](double time) {
    return time >= 0 && time <= mostMicroseconds;
  });
}

static bool readWorkload(const json::Value &value, json::Path path,
                         Profile &profile) {
  Sizes sizes;
  Workload workload;
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("sizes", sizes) ||
      !fields.map("runs", workload.runs) ||
      !fields.map("whole", workload.whole) ||
      !fields.map("stages", workload.stages) ||
      !fields.mapOptional("uploads", workload.uploads) ||
      !fields.mapOptional("downloads", workload.downloads))
    return false;

  if (workload.runs < 1 || workload.runs > mostRuns) {
    path.field("runs").report("expected a count from 1 to 2^53");
  } else if (llvm::any_of(sizes, [](const std::vector<int64_t> &shape) {
               return !shape.empty() && *llvm::min_element(shape) < 0;
             })) {
    path.field("sizes").report("a size is negative");
  } else if (!areValid(workload.whole) ||
             !llvm::all_of(workload.stages, areValid) ||
             !llvm::all_of(llvm::make_second_range(workload.uploads),
                           areValid) ||
             !llvm::all_of(llvm::make_second_range(workload.downloads),
                           areValid)) {
    path.report("a time is negative or too large");
  } else {
    profile.add(sizes, workload);
    return true;
  }
  return false;
}

Result<Profile> Profile::parse(std::string_view text, std::string_view name) {
  auto refuse = [&](const std::string &reason) {
    return Error{ErrorCode::InvalidFile,
                 "cannot read the profile: " + reason,
                 {std::string(name)}};
  };
  VYRE_LET(value, parseJsonValue(text, name));
  VYRE_TRY(checkVersion(value, profileFormat, name));

  Profile profile;
  json::Path::Root root("profile");
  json::Path path(root);
  json::ObjectMapper fields(value, path);
  int64_t version = 0;
  if (!fields || !fields.map(profileFormat.key, version) ||
      !fields.map("fingerprint", profile.fingerprint) ||
      !fields.mapOptional("variants", profile.variants))
    return refuse(llvm::toString(root.getError()));
  const json::Array *workloads = value.getAsObject()->getArray("workloads");
  if (!workloads)
    return refuse("expected array at profile.workloads");
  json::Path list = path.field("workloads");
  for (auto [position, workload] : llvm::enumerate(*workloads))
    if (!readWorkload(workload, list.index(position), profile))
      return refuse(llvm::toString(root.getError()));
  return profile;
}

/// A driver may name its device in any encoding.
static std::string format(const std::string &text) {
  return llvm::formatv(
      "{0}", json::Value(json::isUTF8(text) ? text : json::fixUTF8(text)));
}
static std::string format(int64_t size) { return std::to_string(size); }
static std::string format(double time) { return llvm::formatv("{0:f3}", time); }

template <typename T>
static std::string format(const std::map<std::string, T> &fields) {
  std::string text;
  for (const auto &[key, value] : fields)
    text += (text.empty() ? "" : ", ") + format(key) + ": " + format(value);
  return "{" + text + "}";
}

template <typename T>
static std::string format(const std::vector<T> &items) {
  std::string text;
  for (const T &item : items)
    text += (text.empty() ? "" : ", ") + format(item);
  return "[" + text + "]";
}

// A line for each field, where a JSON writer would take one for each number.
std::string Profile::print() const {
  DefaultLocale locale;
  std::string text = "{\n  \"vyre_profile\": " + format(profileFormat.version) +
                     ",\n  \"fingerprint\": " + format(fingerprint) +
                     ",\n  \"variants\": " + format(variants) +
                     ",\n  \"workloads\": [";
  for (const auto &[sizes, workload] : workloads)
    text += (text.ends_with('[') ? "" : ",") +
            ("\n    {\"sizes\": " + format(sizes)) +
            ", \"runs\": " + format(workload.runs) +
            ",\n     \"whole\": " + format(workload.whole) +
            ",\n     \"stages\": " + format(workload.stages) +
            ",\n     \"uploads\": " + format(workload.uploads) +
            ",\n     \"downloads\": " + format(workload.downloads) + "}";
  return text + "\n  ]\n}\n";
}

static void keepLeast(Times &kept, const Times &other) {
  for (const auto &[backend, time] : other) {
    double &least = kept.try_emplace(backend, time).first->second;
    least = std::min(least, time);
  }
}

void Profile::add(const Sizes &sizes, const Workload &workload) {
  auto [found, isNew] = workloads.try_emplace(sizes, workload);
  if (isNew)
    return;
  Workload &kept = found->second;
  kept.runs = std::min(kept.runs + workload.runs, mostRuns);
  keepLeast(kept.whole, workload.whole);
  kept.stages.resize(std::max(kept.stages.size(), workload.stages.size()));
  for (auto [mine, theirs] : llvm::zip(kept.stages, workload.stages))
    keepLeast(mine, theirs);
  for (const auto &[buffer, times] : workload.uploads)
    keepLeast(kept.uploads[buffer], times);
  for (const auto &[buffer, times] : workload.downloads)
    keepLeast(kept.downloads[buffer], times);
}

Status Profile::merge(const Profile &other, std::string_view name) {
  Error stale{ErrorCode::InvalidArgument,
              "the profile is stale, and is not used",
              {std::string(name)}};
  std::set<std::string> keys;
  for (const Profile *profile : {&other, static_cast<const Profile *>(this)})
    for (const std::string &key : llvm::make_first_range(profile->fingerprint))
      keys.insert(key);
  for (const std::string &key : keys) {
    auto describe = [&](const Profile &profile) {
      auto found = profile.fingerprint.find(key);
      return found == profile.fingerprint.end() ? "absent"
                                                : format(found->second);
    };
    if (describe(other) != describe(*this))
      stale.notes.push_back({llvm::formatv("{0} was {1}, and is now {2}", key,
                                           describe(other), describe(*this))});
  }
  for (const auto &[function, variant] : other.variants)
    if (auto own = variants.find(function);
        own != variants.end() && own->second != variant)
      stale.notes.push_back(
          {llvm::formatv("the variant of {0} was {1}, and is now {2}", function,
                         format(variant), format(own->second))});
  if (!stale.notes.empty())
    return stale;

  for (const auto &[function, variant] : other.variants)
    variants[function] = variant;
  for (const auto &[sizes, workload] : other.workloads)
    add(sizes, workload);
  return {};
}
