// With e = exp(-|x|), the result is 1 / (1 + e) for a positive x, and
// e / (1 + e) for a negative one.
//
// There is no division, and 1 + e is never rounded. If g estimates its
// reciprocal and d = 1 - g (1 + e), the reciprocal is g (1 + d + d^2 + ...).
// The numerator is kept 2^64 times too large, so that nothing is subnormal
// before the result is.
//
// include ExpSteps
// include SigmoidFit

vyre.func @sigmoid(%x: !A) -> !A {
  %zero = const 0.0 : !A
  %one = const 1.0 : !A
  %headroom = const 64.0 : !A
  %raised_one = const 18446744073709551616.0 : !A
  %lowering = div %one, %raised_one : !A

  // At the lowest x the exponent field is 0, and so is e.
  %bias = call @bias() : () -> !A
  %offset = add %bias, %headroom : !A
  %ln2, %ln2_low = call @ln2() : () -> (!A, !A)
  %lowest = call @less_product(%zero, %offset, %ln2) : (!A, !A, !A) -> !A
  %falling = copysign %x, %lowest : !A
  %clamped = max %falling, %lowest : !A
  %power, %word = call @exp_parts(%clamped, %offset) : (!A, !A) -> (!A, !W)
  %scale = call @from_exponent(%word) : (!W) -> !A
  %raised_e = mul %power, %scale : !A
  %e = mul %raised_e, %lowering : !A

  %g = call @reciprocal_estimate(%e) : (!A) -> !A
  %complement = sub %one, %g : !A
  %d = call @less_product(%complement, %e, %g) : (!A, !A, !A) -> !A
  %series = call @geometric(%d) : (!A) -> !A
  %g_low = mul %g, %series : !A

  %is_negative = lt %x, %zero : !A
  %numerator = select %is_negative, %raised_e, %raised_one : !A
  %correction = mul %numerator, %g_low : !A
  %raised = fma %numerator, %g, %correction : !A
  %result = mul %raised, %lowering : !A
  return %result : !A
}

// d + d^2 + ..., as far as the type can tell.
vyre.func @geometric.f32(%d: f32) -> f32 {
  %two_terms = fma %d, %d, %d : f32
  return %two_terms : f32
}

vyre.func @geometric.f64(%d: f64) -> f64 {
  %square = mul %d, %d : f64
  %two_terms = add %d, %square : f64
  %four_terms = fma %two_terms, %square, %two_terms : f64
  return %four_terms : f64
}

vyre.func @sigmoid.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = sigmoid %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
