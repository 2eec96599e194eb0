// The sum of a vector, from left to right.
vyre.func @sum(%x: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %total = for %i = %c0 to %n carry(%sum = %zero : f32) {
    %value = load %x[%i] : f32
    %next = add %sum, %value : f32
    yield %next : f32
  }
  return %total : f32
}
