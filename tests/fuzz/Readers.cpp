// A libFuzzer harness for each reader of files, chosen by `--reader=NAME`.
//
// A reader must refuse its input with an error that blames the input, or else
// read something that survives being written and read again.

#include "backends/DiskCache.h"
#include "backends/placement/Profile.h"
#include "backends/runtime/Artefact.h"
#include "conform/runner/Certificate.h"
#include "conform/runner/SupportMatrix.h"
#include "ir/Text.h"
#include "ir/core/Envelope.h"
#include "ir/format/Vyb.h"

#include <vyre/Npy.h>
#include <vyre/Rules.h>
#include <vyre/Variants.h>

#include "llvm/ADT/StringExtras.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

using namespace vyre;
namespace fs = std::filesystem;

static void require(bool holds, std::string_view fault) {
  if (holds)
    return;
  std::cerr << fault << '\n';
  std::abort();
}

template <typename T>
static T expect(Result<T> result) {
  if (!result)
    require(false, result.error().str());
  return *std::move(result);
}

/// Whether there is a value. An error must be one of invalid input.
template <typename T>
static bool isAccepted(const Result<T> &result) {
  if (!result)
    require(getExitStatus(result.error().code) == 2 &&
                !result.error().message.empty(),
            result.error().str());
  return static_cast<bool>(result);
}

/// The file with its magic, length and checksum put right, so that a mutation
/// reaches the decoding. The envelope's own checks see it as it came.
static std::string reseal(const FileKind &kind, std::string_view file) {
  isAccepted(kind.unseal(file, "f"));
  if (file.size() < Envelope::headerSize + Envelope::checksumSize)
    return kind.seal({{1, 0}, file});
  SpecVersion version{};
  std::memcpy(&version, &file[kind.magic.size()], sizeof version);
  file.remove_prefix(Envelope::headerSize);
  file.remove_suffix(Envelope::checksumSize);
  return kind.seal({version, file});
}

/// Writing what was read gives bytes that reading and writing do not change.
template <typename Read, typename Write>
static void checkRoundTrip(std::string_view bytes, Read read, Write write) {
  auto value = read(bytes);
  if (!isAccepted(value))
    return;
  std::string written = write(*value);
  require(write(expect(read(written))) == written,
          "a second round trip changes the file");
}

static void fuzzNpy(std::string_view bytes) {
  checkRoundTrip(bytes, decodeNpy, [](const Buffer &buffer) {
    return expect(encodeNpy(buffer));
  });
}

/// Either form of a program gives the program back.
static void checkProgram(const Result<Program> &program) {
  if (!isAccepted(program))
    return;
  std::string bytes = program->encode(/*withLocations=*/false);
  require(expect(parseText(program->print(), "f")).encode(false) == bytes,
          "the printed text is another program");
  require(expect(decodeVyb(program->encode(), "f")).encode(false) == bytes,
          "the .vyb file is another program");
  isAccepted(program->getSignature());
}

static void fuzzVyb(std::string_view bytes) {
  checkProgram(decodeVyb(reseal(vybFile, bytes), "f"));
}

static void fuzzText(std::string_view bytes) {
  checkProgram(parseText(bytes, "f"));
}

static void fuzzArtefact(std::string_view bytes) {
  checkRoundTrip(
      reseal(artefactFile, bytes),
      [](std::string_view file) { return Artefact::decode(file, "f"); },
      [](const Artefact &artefact) {
        for (const plan::Plan &plan : artefact.plans)
          plan::print(plan);
        return expect(artefact.encode());
      });
}

static void fuzzProfile(std::string_view bytes) {
  using placement::Profile;
  isAccepted(parseVariantChoices(bytes, "f"));
  checkRoundTrip(
      bytes, [](std::string_view text) { return Profile::parse(text, "f"); },
      [](const Profile &profile) {
        Profile twice = profile;
        require(static_cast<bool>(twice.merge(profile, "f")),
                "a profile does not merge with itself");
        return profile.print();
      });
}

static void fuzzCertificate(std::string_view bytes) {
  using namespace conform;
  checkRoundTrip(
      bytes, [](std::string_view text) { return parseCertificate(text, "f"); },
      [](const Certificate &certificate) {
        require(listDepartures(certificate, certificate).empty(),
                "a certificate departs from itself");
        isAccepted(compareCertificates(certificate, certificate));
        formatSupportMatrix({certificate});
        return formatCertificate(certificate);
      });
}

static void fuzzRules(std::string_view bytes) {
  static const Program program = expect(parseText(
      "vyre.func @f(%n: index) { map (%i) in (%n) { for %j = %i to %n {} } }",
      "f"));
  Result<std::vector<ShapeRule>> rules = parseRules(bytes, "f");
  if (isAccepted(rules))
    isAccepted(queryRules(*rules, program));
}

/// The input is an artefact whose origin is replaced by the entry's key.
static void fuzzCache(std::string_view bytes) {
  static const fs::path folder = "cache-entries";
  static const CacheEntry entry = [] {
    Program program = expect(parseText("vyre.func @main() {}", "f"));
    CacheEntry found = CacheEntry::find(program, {"", folder}, "").value();
    fs::remove_all(folder);
    found.store({});
    return found;
  }();
  static const fs::path path = fs::directory_iterator(folder)->path();

  std::string file = reseal(artefactFile, bytes);
  Envelope envelope = expect(artefactFile.unseal(file, "f"));
  std::string_view rest = envelope.body;
  if (!rest.empty())
    rest.remove_prefix(
        std::min<size_t>(1 + static_cast<uint8_t>(rest[0]), rest.size()));
  std::string key = path.stem();
  std::string body = static_cast<char>(key.size()) + key + std::string(rest);
  file = artefactFile.seal({envelope.version, body});
  require(static_cast<bool>(std::ofstream(path) << file << std::flush),
          "cannot write the entry");

  Result<Artefact> artefact = Artefact::decode(file, "f");
  require(entry.load().has_value() == (artefact && artefact->plans.size() == 1),
          "the cache misses a sound entry, or takes an unsound one");
}

/// Drops one token, or puts another of the same text in its place. Hardly any
/// change to single bytes gets past MLIR's lexer, which gives no coverage.
static std::string mutateToken(std::string text, unsigned seed) {
  std::minstd_rand random(seed);
  auto isInWord = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("%@#!_.").contains(c);
  };
  auto chooseToken = [&] {
    size_t start = text.find_first_not_of(" \n", random() % text.size());
    start = std::min(start, text.size() - 1);
    size_t end = start + 1;
    if (isInWord(text[start])) {
      while (start > 0 && isInWord(text[start - 1]))
        --start;
      while (end < text.size() && isInWord(text[end]))
        ++end;
    }
    return std::pair(start, end - start);
  };
  auto [start, size] = chooseToken();
  auto [otherStart, otherSize] = chooseToken();
  // One of the same sort is likelier to reach the verifier.
  for (int tries = random() % 2 * 50;
       tries > 0 && text[otherStart] != text[start]; --tries)
    std::tie(otherStart, otherSize) = chooseToken();
  return text.replace(start, size,
                      text.substr(otherStart, random() % 4 ? otherSize : 0));
}

using Harness = void(std::string_view);

/// Upstream MLIR is text too, but has seeds and a corpus of its own.
static constexpr std::pair<std::string_view, Harness *> harnesses[] = {
    {"artefact", fuzzArtefact},
    {"cache", fuzzCache},
    {"certificate", fuzzCertificate},
    {"npy", fuzzNpy},
    {"profile", fuzzProfile},
    {"rules", fuzzRules},
    {"text", fuzzText},
    {"upstream", fuzzText},
    {"vyb", fuzzVyb}};

static Harness *chosen = nullptr;

// NOLINTBEGIN(readability-identifier-naming): the names are the sanitizers'.
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  for (std::string_view argument : std::span(*argv, *argc))
    for (auto [name, harness] : harnesses)
      if (argument == "--reader=" + std::string(name))
        chosen = harness;
  require(chosen, "choose a harness with --reader=NAME");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen({reinterpret_cast<const char *>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t room, unsigned seed) {
  if (chosen != fuzzText || size == 0 || seed % 4 == 0)
    return LLVMFuzzerMutate(data, size, room);
  auto *text = reinterpret_cast<char *>(data);
  return mutateToken({text, size}, seed).copy(text, room);
}

/// LLVM's allocators poison their slabs in inline code, and the parts of that
/// in its uninstrumented library would never lift the poison.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0";
}
// NOLINTEND(readability-identifier-naming)
