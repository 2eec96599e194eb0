#include "ir/core/FloatMode.h"

#include "tests/ir/core/HostileFloatMode.h"

#include <doctest/doctest.h>

using namespace vyre;
using namespace vyre::test;

TEST_CASE("the guard sets IEEE defaults, and restores the mode and flags") {
  HostileFloatMode hostile;
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_DIVBYZERO);
  {
    DefaultFloatMode guard;
    CHECK(hasDefaultArithmetic());
    CHECK(std::fetestexcept(FE_INEXACT) != 0);
  }
  CHECK(std::fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
  CHECK_FALSE(hasDefaultArithmetic());
}
