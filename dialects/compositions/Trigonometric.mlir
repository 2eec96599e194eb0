// With |x| = n pi / 2 + r, each function is the sine or the cosine of r, or their
// quotient, with a sign; the two low bits of n say which. Both are computed
// and one is chosen, so a `sin` and a `cos` of one angle share all their work.
//
// include FloatParts
// include QuarterTurns
// include TrigFit

vyre.func @sin(%x: !A) -> !A {
  %n, %sine, %sine_low, %cosine, %cosine_low = call @circle(%x) : (!A) -> (!W, !A, !A, !A, !A)
  %of_magnitude = call @turned_sine(%n, %sine, %sine_low, %cosine, %cosine_low)
      : (!W, !A, !A, !A, !A) -> !A
  %result = call @times_sign(%of_magnitude, %x) : (!A, !A) -> !A
  return %result : !A
}

vyre.func @cos(%x: !A) -> !A {
  %one = const 1 : !W
  %n, %sine, %sine_low, %cosine, %cosine_low = call @circle(%x) : (!A) -> (!W, !A, !A, !A, !A)
  %ahead = add %n, %one : !W
  %turned = call @turned_sine(%ahead, %sine, %sine_low, %cosine, %cosine_low)
      : (!W, !A, !A, !A, !A) -> !A
  %result = canonicalize %turned : !A
  return %result : !A
}

// sin(r) / cos(r) for an even n, and -cos(r) / sin(r) for an odd one. The
// quotient is corrected by its remainder, which takes in the low parts.
vyre.func @tan(%x: !A) -> !A {
  %one = const 1.0 : !A
  %n, %sine, %sine_low, %cosine, %cosine_low = call @circle(%x) : (!A) -> (!W, !A, !A, !A, !A)
  %s, %s_low = call @exact_sum(%sine, %sine_low) : (!A, !A) -> (!A, !A)
  %c, %c_low = call @exact_sum(%cosine, %cosine_low) : (!A, !A) -> (!A, !A)
  %is_odd = call @is_odd(%n) : (!W) -> bool
  %top = select %is_odd, %c, %s : !A
  %top_low = select %is_odd, %c_low, %s_low : !A
  %bottom = select %is_odd, %s, %c : !A
  %bottom_low = select %is_odd, %s_low, %c_low : !A

  %reciprocal = div %one, %bottom : !A
  %estimate = mul %top, %reciprocal : !A
  %high_remainder = call @less_product(%top, %estimate, %bottom) : (!A, !A, !A) -> !A
  %low_remainder = call @less_product(%top_low, %estimate, %bottom_low) : (!A, !A, !A) -> !A
  %remainder = add %high_remainder, %low_remainder : !A
  %quotient = fma %remainder, %reciprocal, %estimate : !A
  %opposite = neg %quotient : !A
  %of_magnitude = select %is_odd, %opposite, %quotient : !A
  %result = call @times_sign(%of_magnitude, %x) : (!A, !A) -> !A
  return %result : !A
}

// A word that ends as n does, then sin(r) and cos(r), each as two terms.
vyre.func @circle(%x: !A) -> (!W, !A, !A, !A, !A) {
  %one = const 1.0 : !A
  %minus_half = const -0.5 : !A
  %magnitude = abs %x : !A
  %n, %r, %r_low = call @quarter_turns(%magnitude) : (!A) -> (!W, !A, !A)
  %square = mul %r, %r : !A

  // 1 - r^2 / 2, and its rounding error.
  %falling = mul %r, %minus_half : !A
  %parabola = fma %falling, %r, %one : !A
  %taken = sub %one, %parabola : !A
  %parabola_error = fma %falling, %r, %taken : !A

  // `r_low` counts by each function's slope at r.
  %cosine_shift = call @less_product(%parabola_error, %r, %r_low) : (!A, !A, !A) -> !A
  %fourth = mul %square, %square : !A
  %cos_series = call @cos_series(%square) : (!A) -> !A
  %cosine_tail = fma %fourth, %cos_series, %cosine_shift : !A

  %sine_shift = mul %parabola, %r_low : !A
  %cube = mul %square, %r : !A
  %sin_series = call @sin_series(%square) : (!A) -> !A
  %sine_tail = fma %cube, %sin_series, %sine_shift : !A
  return %n, %r, %sine_tail, %parabola, %cosine_tail : !W, !A, !A, !A, !A
}

// sin(n pi / 2 + r).
vyre.func @turned_sine(%n: !W, %sine: !A, %sine_low: !A, %cosine: !A, %cosine_low: !A) -> !A {
  %zero = const 0 : !W
  %two = const 2 : !W
  %s = add %sine, %sine_low : !A
  %c = add %cosine, %cosine_low : !A
  %is_odd = call @is_odd(%n) : (!W) -> bool
  %chosen = select %is_odd, %c, %s : !A
  %half_turn = and %n, %two : !W
  %is_below = ne %half_turn, %zero : !W
  %opposite = neg %chosen : !A
  %result = select %is_below, %opposite, %chosen : !A
  return %result : !A
}

vyre.func @is_odd(%n: !W) -> bool {
  %one = const 1 : !W
  %bit = and %n, %one : !W
  %is_odd = cast %bit : !W to bool
  return %is_odd : bool
}

vyre.func @times_sign(%value: !A, %x: !A) -> !A {
  %one = const 1.0 : !A
  %sign = copysign %one, %x : !A
  %product = mul %value, %sign : !A
  return %product : !A
}

vyre.func @sin.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = sin %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}

vyre.func @cos.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = cos %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}

vyre.func @tan.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = tan %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
