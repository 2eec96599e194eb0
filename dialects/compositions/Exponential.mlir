// exp and exp2. Special values need no test: infinities are clamped to where
// the scaling overflows or vanishes, and a NaN passes through the polynomial.
//
// include ExpSteps

vyre.func @exp(%x: !A) -> !A {
  %reach = call @reach() : () -> !A
  %limit = call @natural_reach() : () -> !A
  %clamped = call @clamp(%x, %limit) : (!A, !A) -> !A
  %power, %word = call @exp_parts(%clamped, %reach) : (!A, !A) -> (!A, !W)
  %result = call @scale(%power, %word) : (!A, !W) -> !A
  return %result : !A
}

vyre.func @exp2(%x: !A) -> !A {
  %one = const 1.0 : !A
  %reach = call @reach() : () -> !A
  %clamped = call @clamp(%x, %reach) : (!A, !A) -> !A
  %n, %word = call @nearest(%clamped, %one, %reach) : (!A, !A, !A) -> (!A, !W)
  %r = sub %clamped, %n : !A
  %slope = call @exp2_series(%r) : (!A) -> !A
  %power = fma %slope, %r, %one : !A
  %result = call @scale(%power, %word) : (!A, !W) -> !A
  return %result : !A
}

vyre.func @exp.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = exp %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}

vyre.func @exp2.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = exp2 %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
