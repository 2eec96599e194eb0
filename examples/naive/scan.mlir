// Inclusive prefix sums: y[i] = x[0] + ... + x[i].
vyre.func @scan(%x: f32[%n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %total = for %i = %c0 to %n carry(%sum = %zero : f32) {
    %value = load %x[%i] : f32
    %next = add %sum, %value : f32
    store %next, %y[%i] : f32
    yield %next : f32
  }
}
