#include "conform/runner/Certificate.h"

#include "conform/lock/Lock.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace vyre;
using namespace vyre::conform;

using Key = std::pair<Subject, Track>;
using Entries = std::map<Key, const CertificateEntry *>;

CaseOutcome CertificateEntry::getOutcome() const {
  if (failed != 0 || passed + unsupported == 0)
    return CaseOutcome::Failed;
  return passed != 0 ? CaseOutcome::Passed : CaseOutcome::Unsupported;
}

std::string CertificateEntry::getTitle() const {
  return subject.type.empty()
             ? subject.op + " (" + std::string(getName(track)) + " track)"
             : subject.str();
}

bool Certificate::hasPassed() const {
  return skipped == 0 && !entries.empty() &&
         llvm::none_of(entries, [](const CertificateEntry &entry) {
           return entry.getOutcome() == CaseOutcome::Failed;
         });
}

static std::string formatHash(uint64_t hash) {
  return llvm::utohexstr(hash, /*LowerCase=*/true, /*Width=*/16);
}

static CertificateEntry summarize(const Key &key,
                                  std::vector<const CaseResult *> results) {
  std::ranges::sort(results, {}, [](auto *result) { return result->of->name; });
  CertificateEntry entry{key.first, key.second};
  std::string hashes;
  for (const auto &[of, verdict] : llvm::make_pointee_range(results)) {
    entry.values += verdict.checked;
    entry.failed += verdict.outcome == CaseOutcome::Failed;
    entry.passed += verdict.outcome == CaseOutcome::Passed;
    if (verdict.outcome == CaseOutcome::Unsupported && entry.unsupported++ == 0)
      entry.reason = verdict.message;
    if (verdict.outcome != CaseOutcome::Passed || !verdict.hash)
      continue;
    if (of->mayExceedLimit)
      entry.limited[of->name] = formatHash(*verdict.hash);
    else
      hashes += of->name + " " + formatHash(*verdict.hash) + "\n";
  }
  if (!hashes.empty())
    entry.hash = formatHash(llvm::xxh3_64bits(hashes));
  return entry;
}

Certificate conform::makeCertificate(const Report &report,
                                     const RunOptions &options) {
  std::map<Key, std::vector<const CaseResult *>> groups;
  for (const CaseResult &result : report.results)
    for (const Subject &subject : result.of->subjects)
      if (options.suite.selects(subject))
        groups[{subject, result.of->track}].push_back(&result);
  for (const Subject &subject : report.uncovered)
    groups.try_emplace({subject, Track::Integer});

  Certificate certificate{
      .spec = llvm::formatv("{0}.{1}", currentSpec.major, currentSpec.minor),
      .lock = getLockHash(),
      .backend = options.backend,
      .device = report.device,
      .driver = report.driver,
      .threads = options.device.threads,
      .options = options.suite,
      .skipped = report.skipped};
  for (auto &[key, results] : groups)
    certificate.entries.push_back(summarize(key, std::move(results)));
  return certificate;
}

static Entries index(const Certificate &certificate) {
  Entries entries;
  for (const CertificateEntry &entry : certificate.entries)
    entries[{entry.subject, entry.track}] = &entry;
  return entries;
}

static std::string describe(const CertificateEntry *entry) {
  if (!entry)
    return "nothing";
  std::string text = llvm::formatv(
      "{0} passed, {1} failed, {2} unsupported, {3} values, hash {4}",
      entry->passed, entry->failed, entry->unsupported, entry->values,
      entry->hash.empty() ? "none" : entry->hash);
  for (const auto &[name, hash] : entry->limited)
    text.append(", ").append(name).append(" ").append(hash);
  return text;
}

std::vector<std::string> conform::listDepartures(const Certificate &claimed,
                                                 const Certificate &replayed) {
  std::vector<std::string> lines;
  auto compare = [&](const std::string &what, const std::string &claim,
                     const std::string &found) {
    if (claim != found)
      lines.push_back(what + ": the certificate has " + claim +
                      "; the replay has " + found);
  };
  compare("spec", claimed.spec, replayed.spec);
  compare("lock", claimed.lock, replayed.lock);
  compare("device", claimed.device, replayed.device);

  Entries claims = index(claimed);
  Entries found = index(replayed);
  Entries all = claims;
  all.insert(found.begin(), found.end());
  for (const auto &[key, entry] : all)
    compare(entry->getTitle(), describe(claims[key]), describe(found[key]));
  return lines;
}

/// The passed cases that `hash` is made of.
static uint64_t countHashed(const CertificateEntry &entry) {
  return entry.passed - entry.limited.size();
}

static void compareEntries(const CertificateEntry &first,
                           const CertificateEntry &second, Comparison &into) {
  auto compare = [&](const std::string &what, const std::string &one,
                     const std::string &other) {
    if (one == other)
      ++into.agreed;
    else
      into.differences.push_back(what + ": " + one + " against " + other);
  };
  if (first.failed + second.failed != 0) {
    into.differences.push_back(first.getTitle() + ": a case failed");
    return;
  }
  for (const auto &[name, hash] : first.limited)
    if (auto other = second.limited.find(name); other != second.limited.end())
      compare(name, hash, other->second);
  if (first.hash.empty() && second.hash.empty())
    return;
  if (countHashed(first) != countHashed(second) &&
      first.unsupported != second.unsupported)
    ++into.incomparable;
  else
    compare(first.getTitle(), first.hash, second.hash);
}

Result<Comparison> conform::compareCertificates(const Certificate &first,
                                                const Certificate &second) {
  const SuiteOptions &one = first.options;
  const SuiteOptions &other = second.options;
  const std::pair<const char *, bool> requirements[] = {
      {"lock", first.lock == second.lock},
      {"level", one.level == other.level},
      {"seed", one.seed == other.seed},
      {"filter by name", one.names == other.names},
      {"number of skipped cases", first.skipped == second.skipped}};
  for (auto [what, isMet] : requirements)
    if (!isMet)
      return Error{ErrorCode::InvalidArgument,
                   std::string("the certificates differ in their ") + what +
                       ", so their hashes cannot be compared"};

  Comparison comparison;
  Entries others = index(second);
  for (const auto &[key, entry] : index(first))
    if (const CertificateEntry *partner = others[key])
      compareEntries(*entry, *partner, comparison);
  if (comparison.agreed == 0 && comparison.differences.empty())
    return Error{ErrorCode::InvalidArgument,
                 "the certificates have no hash in common to compare"};
  return comparison;
}
