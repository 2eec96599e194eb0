// The dot product of two vectors.
vyre.func @dot(%x: f32[%n], %y: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %total = for %i = %c0 to %n carry(%sum = %zero : f32) {
    %left = load %x[%i] : f32
    %right = load %y[%i] : f32
    %product = mul %left, %right : f32
    %next = add %sum, %product : f32
    yield %next : f32
  }
  return %total : f32
}
