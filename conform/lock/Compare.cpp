// Holds the text of a lock against the entries of this build.

#include "conform/lock/Lock.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using llvm::StringRef;

static constexpr size_t maxNotes = 20;

static Error describe(std::string message, std::string_view name,
                      std::vector<Note> notes, const char *advice) {
  if (size_t count = notes.size(); count > maxNotes) {
    notes.resize(maxNotes);
    notes.push_back({"and " + std::to_string(count - maxNotes) + " more"});
  }
  notes.push_back({advice});
  return {ErrorCode::ResultMismatch,
          std::move(message),
          {std::string(name)},
          std::move(notes)};
}

/// The entries that have no line, provided that every line still holds.
static Result<std::vector<LockEntry>>
findUnlocked(StringRef text, std::string_view name,
             std::span<const LockEntry> entries) {
  llvm::StringMap<StringRef> current;
  for (const LockEntry &entry : entries)
    if (!current.try_emplace(entry.subject, entry.facts).second)
      return Error{ErrorCode::Internal,
                   "'" + entry.subject + "' is declared twice"};

  llvm::DenseSet<StringRef> locked;
  std::vector<Note> broken;
  Location place{std::string(name)};
  for (StringRef line : llvm::split(text, '\n')) {
    ++place.line;
    if (line.empty() || line.starts_with("#"))
      continue;
    auto [subject, facts] = line.split(": ");
    if (facts.empty() || !locked.insert(subject).second)
      return Error{ErrorCode::InvalidFile,
                   "a line of the lock reads 'subject: facts', and no two have "
                   "one subject",
                   place};
    auto found = current.find(subject);
    if (found == current.end())
      broken.push_back({("'" + subject + "' has disappeared").str(), place});
    else if (found->second != facts)
      broken.push_back(
          {("'" + subject + "' is now '" + found->second + "'").str(), place});
  }
  if (!broken.empty())
    return describe("a locked op or law has changed", name, broken,
                    "restore it; a different behaviour is a new op");

  std::vector<LockEntry> unlocked;
  for (const LockEntry &entry : entries)
    if (!locked.contains(entry.subject))
      unlocked.push_back(entry);
  return unlocked;
}

Status vyre::checkLock(std::string_view text, std::string_view name,
                       std::span<const LockEntry> entries) {
  VYRE_LET(unlocked, findUnlocked(text, name, entries));
  if (unlocked.empty())
    return {};
  std::vector<Note> notes;
  notes.reserve(unlocked.size());
  for (const LockEntry &entry : unlocked)
    notes.push_back({"'" + entry.subject + "' has no line"});
  return describe("an op or law is not locked", name, notes,
                  "once it is settled, run 'vyre-conform lock --add'");
}

Result<std::string> vyre::extendLock(std::string_view text,
                                     std::string_view name,
                                     std::span<const LockEntry> entries) {
  VYRE_LET(unlocked, findUnlocked(text, name, entries));
  std::string extended(text);
  if (extended.empty())
    extended = "# The released ops and laws of vyre. Lines are only ever "
               "added; see README.md.";
  if (extended.back() != '\n')
    extended += '\n';
  for (const LockEntry &entry : unlocked)
    extended += entry.subject + ": " + entry.facts + "\n";
  return extended;
}
