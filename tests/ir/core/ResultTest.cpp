#include <vyre/Error.h>

#include <doctest/doctest.h>

#include <stdexcept>

using namespace vyre;

TEST_CASE("asking a result for what it lacks says what it has") {
  Result<int> failed = Error{ErrorCode::NoDevice, "no card"};
  CHECK_THROWS_WITH_AS(
      *failed, "vyre: a Result has no value: error: [E0401 NoDevice] no card",
      std::logic_error);
  CHECK_THROWS_AS(Result<int>(1).error(), std::logic_error);
  CHECK_THROWS_AS(Status().error(), std::logic_error);
}

TEST_CASE("the value of a temporary result outlives it") {
  auto token = std::make_shared<int>(1);
  const auto &kept = *Result<std::shared_ptr<int>>(token);
  REQUIRE(token.use_count() == 2);
  CHECK(kept == token);
}
