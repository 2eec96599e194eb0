// y = max(a * x + b, 0), one operation at a time.
vyre.func @map_chain(%a: f32, %x: f32[%n], %b: f32[%n], %y: write f32[%n]) {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %products = alloc [%n] : f32
  for %i = %c0 to %n {
    %value = load %x[%i] : f32
    %product = mul %a, %value : f32
    store %product, %products[%i] : f32
  }
  %sums = alloc [%n] : f32
  for %i = %c0 to %n {
    %product = load %products[%i] : f32
    %shift = load %b[%i] : f32
    %sum = add %product, %shift : f32
    store %sum, %sums[%i] : f32
  }
  for %i = %c0 to %n {
    %sum = load %sums[%i] : f32
    %result = max %sum, %zero : f32
    store %result, %y[%i] : f32
  }
}
