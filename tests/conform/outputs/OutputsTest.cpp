#include "conform/outputs/Outputs.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::conform;

static Outcome withLast(uint64_t bits, int64_t columns = 3) {
  Buffer buffer = *Buffer::allocate(DataType::F32, {2, columns});
  buffer.setBits(2 * columns - 1, bits);
  return std::vector<Output>{{0, "y", DataType::F32, true, buffer}};
}

static std::string compare(const Outcome &actual, const Outcome &reference) {
  Status status = compareOutcomes(actual, reference, "it");
  return status ? "" : status.error().str();
}

TEST_CASE("outputs are compared by bits, and the first difference is named") {
  CHECK(compare(withLast(0x7fc00001), withLast(0x7fc00001)).empty());
  CHECK(compare(withLast(0x80000000), withLast(0)) ==
        "error: [E0502 ResultMismatch] y[1, 2] differs: it gives -0.0 (bits "
        "0x80000000), and the reference 0.0 (bits 0x00000000)");
  CHECK(compare(withLast(0, 4), withLast(0))
            .ends_with("it gives f32[2, 4], and the reference f32[2, 3]"));
}

TEST_CASE("a failed check must be the same check") {
  Error failure{ErrorCode::CheckFailed, "no", {"a.mlir", 3, 1}, {}, 7};
  Error elsewhere = failure;
  elsewhere.location.line = 4;
  CHECK(compare(failure, failure).empty());
  CHECK(compare(elsewhere, failure).ends_with("\"no\" at a.mlir:3:1"));
  CHECK(compare(withLast(0), failure).find("it gives success") !=
        std::string::npos);
  CHECK(compare(failure, withLast(0)).ends_with("the reference success"));
}

TEST_CASE("any other failure is no agreement") {
  Error race{ErrorCode::DataRace, "race"};
  CHECK(compare(race, race) == race.str());
}

TEST_CASE("a copy keeps its strides, and a hash ignores them") {
  uint8_t bytes[] = {'a', 0, 'b', 0, 'c'};
  Buffer strided = *Buffer::wrap(DataType::U8, {3}, bytes, {2});
  Buffer copy = copyBuffers({&strided, 1})->front();
  bytes[0] = 'z';
  CHECK(copy.getStrides()[0] == 2);
  CHECK(findFirstDifference(copy, strided) == 0);
  // The first example of FIPS 180.
  CHECK(hashBuffer(copy) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}
