// y = max(a * x + b, 0), element by element.
vyre.func @relu(%a: f32, %x: f32[%n], %b: f32[%n], %y: write f32[%n]) {
  %zero = const 0.0 : f32
  map (%i) in (%n) {
    %xi = load %x[%i] : f32
    %bi = load %b[%i] : f32
    %product = mul %a, %xi : f32
    %sum = add %product, %bi : f32
    %result = max %sum, %zero : f32
    store %result, %y[%i] : f32
  }
}
