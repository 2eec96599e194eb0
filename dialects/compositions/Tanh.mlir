// Below 1, tanh(|x|) is an odd polynomial. From there it is (1 - e) / (1 + e)
// with e = exp(-2 |x|), and e is so small that a polynomial replaces the division.
//
// include ExpSteps
// include TanhFit

vyre.func @tanh(%x: !A) -> !A {
  %one = const 1.0 : !A
  %minus_two = const -2.0 : !A
  // The result has rounded to 1 by here, in every type.
  %limit = const 20.0 : !A
  %magnitude = abs %x : !A
  %a = min %magnitude, %limit : !A

  %square = mul %a, %a : !A
  %series = call @tanh_series(%square) : (!A) -> !A
  %excess = mul %square, %series : !A
  %near = fma %a, %excess, %a : !A

  %bias = call @bias() : () -> !A
  %exponent = mul %a, %minus_two : !A
  %power, %word = call @exp_parts(%exponent, %bias) : (!A, !A) -> (!A, !W)
  %scale = call @from_exponent(%word) : (!W) -> !A
  %e = mul %power, %scale : !A
  %ratio = call @tanh_ratio(%e) : (!A) -> !A
  %far = fma %e, %ratio, %one : !A

  %is_near = lt %a, %one : !A
  %unsigned = select %is_near, %near, %far : !A
  %result = call @with_sign(%unsigned, %x) : (!A, !A) -> !A
  return %result : !A
}

vyre.func @tanh.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = tanh %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
