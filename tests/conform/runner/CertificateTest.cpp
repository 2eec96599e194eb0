#include "conform/cases/Notation.h"
#include "conform/lock/Lock.h"
#include "conform/runner/SupportMatrix.h"
#include "tests/conform/runner/Impostor.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::conform;
using doctest::Contains;

static Certificate certify(const RunOptions &options) {
  return makeCertificate(run(options), options);
}

static RunOptions chooseSome() {
  return choose({"add/i16/", "mul/i16/", "long-loop/i32/"});
}

static const Certificate &getHonest() {
  static const Certificate certificate = certify(chooseSome());
  return certificate;
}

TEST_CASE("a certificate names the lock, and reads back as it was written") {
  CHECK(getHonest().hasPassed());
  CHECK(getHonest().lock == getLockHash());
  std::string text = formatCertificate(getHonest());
  Result<Certificate> read = parseCertificate(text, "c.json");
  REQUIRE(read);
  CHECK(formatCertificate(*read) == text);
}

TEST_CASE("a damaged or self-contradicting certificate is refused") {
  std::string text = formatCertificate(getHonest());
  for (const std::string &bad :
       {text.substr(0, text.size() / 2), std::string("{}"),
        replaceAll(text, R"("passed":)", R"("failed":)"),
        replaceAll(text, R"("skipped": 0)", R"("skipped": 1)"),
        replaceAll(text, R"("vyre_certificate": 1)",
                   R"("vyre_certificate": 0)")}) {
    Result<Certificate> read = parseCertificate(bad, "c.json");
    REQUIRE(!read);
    CHECK(read.error().code == ErrorCode::InvalidFile);
  }
}

TEST_CASE("a hash depends on the seed, and not on what shared the batch") {
  RunOptions alone = choose({"add/i16/"});
  CHECK(certify(alone).entries.front().hash ==
        getHonest().entries.front().hash);
  alone.suite.seed = 2;
  CHECK(certify(alone).entries.front().hash !=
        getHonest().entries.front().hash);
}

TEST_CASE("a replay shows any altered, missing or added claim") {
  Certificate claimed = getHonest();
  CHECK(listDepartures(claimed, certify(chooseSome())).empty());
  SUBCASE("a hash") { claimed.entries.front().hash[0] ^= 1; }
  SUBCASE("a count") { ++claimed.entries.front().passed; }
  SUBCASE("the lock") { claimed.lock = "0"; }
  SUBCASE("a missing entry") { claimed.entries.pop_back(); }
  SUBCASE("an added entry") { claimed.entries.push_back({{"sin", "f32"}}); }
  CHECK(listDepartures(claimed, getHonest()).size() == 1);
}

TEST_CASE("two certificates are compared on the cases that both support") {
  RunOptions capped = choose(
      chooseSome().suite.names,
      {.onRun = [](std::span<const Buffer> arguments,
                   const std::function<Status()> &honestly) -> Status {
        if (arguments[0].getElementCount() == 100000)
          return Error{ErrorCode::UnsupportedByBackend, "over 65535 trips"};
        return honestly();
      }});
  Certificate other = certify(capped);
  Result<Comparison> comparison = compareCertificates(getHonest(), other);
  REQUIRE(comparison);
  CHECK(comparison->agreed == other.entries.size());
  CHECK(comparison->differences.empty());
  CHECK(formatSupportMatrix({getHonest(), other}).c_str() ==
        Contains("| `for` | A | yes | yes; within limits"));

  other.entries.back().hash[0] ^= 1;
  CHECK(compareCertificates(getHonest(), other)->differences.size() == 1);
  other.options.seed = 9;
  CHECK(!compareCertificates(getHonest(), other));
}
