#ifndef VYRE_TOOLS_VYRE_CONFORM_CONSOLE_H
#define VYRE_TOOLS_VYRE_CONFORM_CONSOLE_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// Prints each failure to `out`, and keeps a line of progress on
/// standard error if that is a terminal.
class Console {
public:
  explicit Console(llvm::raw_ostream &out) : out(out) {}
  ~Console() { eraseProgress(); }

  void operator()(const CaseResult &result, size_t done, size_t total);
  void printSummary(const Report &report, const RunOptions &options);

private:
  void eraseProgress();

  llvm::raw_ostream &out;
  size_t failures = 0;
  std::string lastMessage;
  bool showsProgress = false;
  std::chrono::steady_clock::time_point lastProgress;
};

void printUncovered(llvm::raw_ostream &out, llvm::ArrayRef<Subject> uncovered);

/// Flushes standard output, and fails if any of it was lost. LLVM would end the
/// process on a failure that nobody asked about.
Status finishPrinting();

} // namespace vyre::conform

#endif // VYRE_TOOLS_VYRE_CONFORM_CONSOLE_H
