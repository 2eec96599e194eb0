// Both rewrites change the bits: the sum becomes a `halving` reduction of rounded
// products, and each step of Horner's rule becomes one `fma`.
module attributes {vyre.allow = ["reassociate", "contract"]} {
  vyre.func @main(%x: f32[%n], %coefficients: f32[%terms], %at: f32[%m],
                  %values: write f32[%m]) -> f32 {
    %first = const 0 : index
    %zero = const 0.0 : f32
    %energy = for %i = %first to %n carry(%sum = %zero : f32) {
      %v = load %x[%i] : f32
      %square = mul %v, %v : f32
      %next = add %sum, %square : f32
      yield %next : f32
    }
    map (%i) in (%m) {
      %t = load %at[%i] : f32
      %value = for %k = %first to %terms carry(%partial = %zero : f32) {
        %c = load %coefficients[%k] : f32
        %scaled = mul %partial, %t : f32
        %next = sub %c, %scaled : f32
        yield %next : f32
      }
      store %value, %values[%i] : f32
    }
    return %energy : f32
  }
}
