// The stored form of a certificate. It has a line for each entry, so that two
// versions of one diff well.

#include "conform/runner/Certificate.h"
#include "conform/runner/Json.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

namespace vyre::conform {

static constexpr JsonFormat certificateFormat{"certificate", "vyre_certificate",
                                              1};

static bool require(bool condition, json::Path path, llvm::StringLiteral what) {
  if (!condition)
    path.report(what);
  return condition;
}

static bool fromJSON(const json::Value &value, Track &out, json::Path path) {
  std::optional<Track> track = parseTrack(value.getAsString().value_or(""));
  out = track.value_or(out);
  return require(track.has_value(), path, "expected 'integer' or 'float'");
}

static bool fromJSON(const json::Value &value, CertificateEntry &out,
                     json::Path path) {
  json::ObjectMapper in(value, path);
  std::string outcome;
  return in && in.map("op", out.subject.op) &&
         in.mapOptional("type", out.subject.type) &&
         in.map("track", out.track) && in.map("outcome", outcome) &&
         in.mapOptional("passed", out.passed) &&
         in.mapOptional("failed", out.failed) &&
         in.mapOptional("unsupported", out.unsupported) &&
         in.mapOptional("values", out.values) &&
         in.mapOptional("hash", out.hash) &&
         in.mapOptional("limited", out.limited) &&
         in.mapOptional("reason", out.reason) &&
         require(outcome == getName(out.getOutcome()), path,
                 "the outcome contradicts the counts");
}

static bool fromJSON(const json::Value &value, Certificate &out,
                     json::Path path) {
  json::ObjectMapper in(value, path);
  SuiteOptions &options = out.options;
  int version = 0;
  uint64_t level = 0;
  uint64_t threads = 0;
  std::string outcome;
  bool isRead =
      in && in.map(certificateFormat.key, version) &&
      in.map("outcome", outcome) && in.map("spec", out.spec) &&
      in.map("lock", out.lock) && in.map("backend", out.backend) &&
      in.map("device", out.device) && in.map("driver", out.driver) &&
      in.map("command", out.command) && in.map("threads", threads) &&
      in.map("level", level) && in.map("seed", options.seed) &&
      in.map("large", options.large) && in.map("vectors", options.vectors) &&
      in.map("track", options.track) && in.map("ops", options.ops) &&
      in.map("types", options.types) && in.map("names", options.names) &&
      in.map("skipped", out.skipped) && in.map("results", out.entries) &&
      require(llvm::isUInt<8>(level) && llvm::isUInt<32>(threads), path,
              "the level or the number of threads is out of range") &&
      require((outcome == "passed") == out.hasPassed(), path,
              "the outcome contradicts the results");
  options.level = static_cast<ConformanceLevel>(level);
  out.threads = static_cast<unsigned>(threads);
  return isRead;
}

static void writeEntry(llvm::raw_ostream &stream,
                       const CertificateEntry &entry) {
  json::OStream out(stream);
  auto writeUnlessEmpty = [&]<typename T>(llvm::StringRef key, const T &value) {
    if (value != T())
      out.attribute(key, value);
  };
  out.object([&] {
    out.attribute("op", entry.subject.op);
    writeUnlessEmpty("type", entry.subject.type);
    out.attribute("track", llvm::StringRef(getName(entry.track)));
    out.attribute("outcome", llvm::StringRef(getName(entry.getOutcome())));
    writeUnlessEmpty("passed", entry.passed);
    writeUnlessEmpty("failed", entry.failed);
    writeUnlessEmpty("unsupported", entry.unsupported);
    writeUnlessEmpty("values", entry.values);
    writeUnlessEmpty("hash", entry.hash);
    if (!entry.limited.empty())
      out.attributeObject("limited", [&] {
        for (const auto &[name, hash] : entry.limited)
          out.attribute(name, hash);
      });
    writeUnlessEmpty("reason", entry.reason);
  });
}

std::string formatCertificate(const Certificate &certificate) {
  const SuiteOptions &options = certificate.options;
  auto toList = [](llvm::ArrayRef<std::string> texts) {
    return json::Array(llvm::map_range(texts, toJsonText));
  };
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, /*IndentSize=*/1);
  out.object([&] {
    out.attribute(certificateFormat.key, certificateFormat.version);
    out.attribute("outcome", certificate.hasPassed() ? "passed" : "failed");
    out.attribute("spec", certificate.spec);
    out.attribute("lock", certificate.lock);
    out.attribute("backend", toJsonText(certificate.backend));
    out.attribute("device", certificate.device);
    out.attribute("driver", certificate.driver);
    out.attribute("command", toJsonText(certificate.command));
    out.attribute("threads", certificate.threads);
    out.attribute("level", static_cast<int>(options.level));
    out.attribute("seed", options.seed);
    out.attribute("large", options.large);
    out.attribute("vectors", toJsonText(options.vectors));
    out.attribute("track",
                  options.track
                      ? json::Value(std::string(getName(*options.track)))
                      : nullptr);
    out.attribute("ops", toList(options.ops));
    out.attribute("types", toList(options.types));
    out.attribute("names", toList(options.names));
    out.attribute("skipped", certificate.skipped);
    out.attributeArray("results", [&] {
      for (const CertificateEntry &entry : certificate.entries)
        out.rawValue([&](llvm::raw_ostream &raw) { writeEntry(raw, entry); });
    });
  });
  return text + "\n";
}

Result<Certificate> parseCertificate(std::string_view text,
                                     const std::string &name) {
  VYRE_LET(value, parseJsonValue(text, name));
  VYRE_TRY(checkVersion(value, certificateFormat, name));
  return readJson<Certificate>(value, certificateFormat.noun, name);
}

Result<Certificate> readCertificate(const std::string &path) {
  VYRE_LET(text, readFile(path, maxJsonBytes));
  return parseCertificate(text, path);
}

} // namespace vyre::conform
