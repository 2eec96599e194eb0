#ifndef VYRE_TESTS_BACKENDS_RUNNING_PROGRAMS_H
#define VYRE_TESTS_BACKENDS_RUNNING_PROGRAMS_H

#include <string_view>

namespace vyre::test {

inline constexpr std::string_view runningPrograms = R"(
vyre.func @scale(%a: f32, %x: f32[%n], %y: write f32[%n]) {
  map (%i) in (%n) {
    %xi = load %x[%i] : f32
    %product = mul %a, %xi : f32
    store %product, %y[%i] : f32
  }
}

vyre.func @squares(%x: f32[%n]) -> f32[?] {
  %y = alloc [%n] : f32
  map (%i) in (%n) {
    %xi = load %x[%i] : f32
    %square = mul %xi, %xi : f32
    store %square, %y[%i] : f32
  }
  return %y : f32[?]
}

vyre.func @sum(%x: f32[%n]) -> f32 {
  %zero = const 0.0 : f32
  %none = const 0 : index
  %some = gt %n, %none : index
  check %some, 7 "nothing to add"
  %total = reduce halving (%i) in (%n) init(%zero : f32) {
    %xi = load %x[%i] : f32
    yield %xi : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }
  return %total : f32
}

// Like a decoder's step: layers of small launches, a cleared temporary, and one
// scalar that is new at each run.
vyre.func @step(%layers: index, %position: index, %state: read_write index[%n]) {
  %first = const 0 : index
  %one = const 1 : index
  for %layer = %first to %layers {
    %next = alloc [%n] : index
    map (%i) in (%n) {
      %after = add %i, %one : index
      %neighbour = load %state[%after] : index
      %zero = load %next[%i] : index
      %sum = add %neighbour, %zero : index
      store %sum, %next[%i] : index
    }
    map (%i) in (%n) {
      %before = sub %i, %one : index
      %own = load %next[%before] : index
      %neighbour = load %next[%i] : index
      %both = add %own, %neighbour : index
      %sum = add %both, %position : index
      store %sum, %state[%i] : index
    }
  }
}
)";

} // namespace vyre::test

#endif // VYRE_TESTS_BACKENDS_RUNNING_PROGRAMS_H
