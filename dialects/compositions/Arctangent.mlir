// The lesser magnitude over the greater gives a q from 0 to 1. The angle's
// magnitude is then 0, 1 or 2 quarter turns, plus or minus atan(q).
//
// include FloatParts
// include AtanFit

vyre.func @atan2(%y: !A, %x: !A) -> !A {
  %zero = const 0.0 : !A
  %one = const 1.0 : !A
  %two = const 2.0 : !A
  %rise = abs %y : !A
  %run = abs %x : !A
  %is_steep = gt %rise, %run : !A
  %lesser = select %is_steep, %run, %rise : !A
  %greater = select %is_steep, %rise, %run : !A
  %quotient = div %lesser, %greater : !A

  %is_left = sign_bit %x : !A
  %flat_turns = select %is_left, %two, %zero : !A
  %axis_turns = select %is_steep, %one, %flat_turns : !A

  // Equal magnitudes, infinite ones too, lie exactly on a diagonal, unless they
  // are zeros.
  %half = const 0.5 : !A
  %three_halves = const 1.5 : !A
  %are_equal = eq %rise, %run : !A
  %has_rise = ne %rise, %zero : !A
  %is_diagonal = and %are_equal, %has_rise : bool
  %diagonal_turns = select %is_left, %three_halves, %half : !A
  %turns = select %is_diagonal, %diagonal_turns, %axis_turns : !A
  %slope = select %are_equal, %zero, %quotient : !A

  %goes_back = xor %is_steep, %is_left : bool
  %opposite = neg %slope : !A
  %q = select %goes_back, %opposite, %slope : !A

  %half_pi, %half_pi_low = call @half_pi() : () -> (!A, !A)
  %axis = mul %turns, %half_pi : !A
  %head, %head_error = call @exact_sum(%axis, %q) : (!A, !A) -> (!A, !A)
  %head_low = fma %turns, %half_pi_low, %head_error : !A
  %square = mul %q, %q : !A
  %cube = mul %square, %q : !A
  %series = call @atan_series(%square) : (!A) -> !A
  %tail = fma %cube, %series, %head_low : !A
  %angle = add %head, %tail : !A
  %result = call @with_sign(%angle, %y) : (!A, !A) -> !A
  return %result : !A
}

vyre.func @atan2.narrow(%y: !T, %x: !T) -> !T {
  %wide_y = cast %y : !T to f32
  %wide_x = cast %x : !T to f32
  %wide = atan2 %wide_y, %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
