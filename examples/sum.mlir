// A float sum. Its order is part of the program, so its bits are the same on
// every device and with any number of threads.
vyre.func @sum(%x: f32[%n]) -> f32 {
  %zero = const 0.0 : f32
  %total = reduce halving (%i) in (%n) init(%zero : f32) {
    %xi = load %x[%i] : f32
    yield %xi : f32
  } combine (%a, %b) {
    %sum = add %a, %b : f32
    yield %sum : f32
  }
  return %total : f32
}
