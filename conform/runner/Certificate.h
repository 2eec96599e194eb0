// A certificate: what a run showed, in a form that can be replayed and
// compared.

#ifndef VYRE_CONFORM_RUNNER_CERTIFICATE_H
#define VYRE_CONFORM_RUNNER_CERTIFICATE_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// The cases of one subject in one track.
struct CertificateEntry {
  Subject subject = {};
  Track track = Track::Integer;
  uint64_t passed = 0;
  uint64_t failed = 0;
  uint64_t unsupported = 0;
  /// How many values were checked.
  uint64_t values = 0;
  /// Of the passed cases' names and outputs, less those in `limited`. Empty if
  /// none of them has one right answer.
  std::string hash = {};
  /// The hash of each passed case that another device may refuse for a limit.
  std::map<std::string, std::string> limited = {};
  /// Why the first unsupported case is so.
  std::string reason = {};

  /// An op with no case has failed.
  CaseOutcome getOutcome() const;
  /// Such as "add : f32".
  std::string getTitle() const;
};

struct Certificate {
  std::string spec = {};
  std::string lock = {};
  std::string backend = {};
  std::string device = {};
  std::string driver = {};
  /// The command line that made it, for people to read.
  std::string command = {};
  unsigned threads = 0;
  SuiteOptions options = {};
  /// Cases that were selected but not run.
  uint64_t skipped = 0;
  std::vector<CertificateEntry> entries = {};

  bool hasPassed() const;
};

Certificate makeCertificate(const Report &report, const RunOptions &options);

std::string formatCertificate(const Certificate &certificate);
/// Fails with `InvalidFile` or `LimitExceeded`, located at `name`.
Result<Certificate> parseCertificate(std::string_view text,
                                     const std::string &name);
Result<Certificate> readCertificate(const std::string &path);

/// How a replay departs from what a certificate claims, a line for each way.
std::vector<std::string> listDepartures(const Certificate &claimed,
                                        const Certificate &replayed);

struct Comparison {
  /// Hashes that both certificates have, and that are equal.
  size_t agreed = 0;
  /// Entries that cannot be compared, since the devices support different
  /// cases.
  size_t incomparable = 0;
  std::vector<std::string> differences = {};
};

/// Compares the outputs of the cases that both support. Fails with
/// `InvalidArgument` if the runs did not have the same inputs.
Result<Comparison> compareCertificates(const Certificate &first,
                                       const Certificate &second);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_CERTIFICATE_H
