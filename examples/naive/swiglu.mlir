// y = gate / (1 + exp(-gate)) * up
vyre.func @swiglu(%gate: f32[%m, %n], %up: f32[%m, %n], %y: write f32[%m, %n]) {
  %c0 = const 0 : index
  %one = const 1.0 : f32
  for %i = %c0 to %m {
    for %j = %c0 to %n {
      %g = load %gate[%i, %j] : f32
      %u = load %up[%i, %j] : f32
      %negated = neg %g : f32
      %decay = exp %negated : f32
      %divisor = add %one, %decay : f32
      %swish = div %g, %divisor : f32
      %result = mul %swish, %u : f32
      store %result, %y[%i, %j] : f32
    }
  }
}
