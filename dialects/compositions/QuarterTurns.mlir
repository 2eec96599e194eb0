// Writes an angle that is not negative as n pi / 2 + r, with |r| about pi / 4 at
// most. Gives a word whose two low bits are those of n, and r in two parts.
//
// include FloatParts
// include TrigFit

vyre.func @quarter_turns(%x: !A) -> (!W, !A, !A) {
  %limit = call @subtraction_limit() : () -> !A
  %near:3 = call @by_subtraction(%x) : (!A) -> (!W, !A, !A)
  %is_huge = ge %x, %limit : !A
  %n, %r, %r_low = if %is_huge -> (!W, !A, !A) {
    %far:3 = call @by_multiplication(%x) : (!A) -> (!W, !A, !A)
    yield %far#0, %far#1, %far#2 : !W, !A, !A
  } else {
    yield %near#0, %near#1, %near#2 : !W, !A, !A
  }
  return %n, %r, %r_low : !W, !A, !A
}

// 2^18 and 2^40. Beyond them the rounding of 2 / pi, or the third part of
// pi / 2, would begin to show.
vyre.func @subtraction_limit.f32() -> f32 {
  %limit = const 262144.0 : f32
  return %limit : f32
}

vyre.func @subtraction_limit.f64() -> f64 {
  %limit = const 1099511627776.0 : f64
  return %limit : f64
}

// Cody and Waite's method. The first subtraction is exact, and the second keeps
// its error.
vyre.func @by_subtraction(%x: !A) -> (!W, !A, !A) {
  %zero = const 0.0 : !A
  %two_over_pi = call @two_over_pi() : () -> !A
  %first, %second, %third = call @half_pi() : () -> (!A, !A, !A)
  %n, %word = call @nearest(%x, %two_over_pi, %zero) : (!A, !A, !A) -> (!A, !W)
  %exact = call @less_product(%x, %n, %first) : (!A, !A, !A) -> !A
  %minus_second = neg %second : !A
  %step, %step_error = call @exact_product(%n, %minus_second) : (!A, !A) -> (!A, !A)
  %step_low = call @less_product(%step_error, %n, %third) : (!A, !A, !A) -> !A
  %r, %r_error = call @exact_sum(%exact, %step) : (!A, !A) -> (!A, !A)
  %r_low = add %r_error, %step_low : !A
  return %word, %r, %r_low : !W, !A, !A
}

// Payne and Hanek's method. x is an integer m times a power of two. The digits
// of 2 / pi that would add a multiple of 4 to n are skipped, and m times the
// next three words gives n and a fraction. No float comes so near a multiple of
// pi / 2 that more than half of the fraction's two words cancel.
vyre.func @by_multiplication(%x: !A) -> (!W, !A, !A) {
  %one = const 1 : !W
  %two = const 2 : !W
  %width = call @width() : () -> !W
  %fraction_bits = call @fraction_bits() : () -> !W
  %hidden = call @hidden_bit() : () -> !W
  %bits = bitcast %x : !A to !W
  %fraction = call @fraction(%bits) : (!W) -> !W
  %m = or %fraction, %hidden : !W

  // The table has a word before the point, and the product keeps two bits there.
  %float_bias = call @bias() : () -> !A
  %bias = cast %float_bias : !A to !W
  %integer_bias = add %bias, %fraction_bits : !W
  %point = sub %width, %two : !W
  %origin = sub %point, %integer_bias : !W
  %field = shr %bits, %fraction_bits : !W
  %at0 = add %field, %origin : !W
  %at1 = add %at0, %width : !W
  %at2 = add %at1, %width : !W
  %digits0 = call @digits(%at0) : (!W) -> !W
  %digits1 = call @digits(%at1) : (!W) -> !W
  %digits2 = call @digits(%at2) : (!W) -> !W

  %low_part = mul %m, %digits1 : !W
  %low_spill = mul_high %m, %digits2 : !W
  %low = add %low_part, %low_spill : !W
  %wrapped = lt %low, %low_part : !W
  %carry = cast %wrapped : bool to !W
  %high_part = mul %m, %digits0 : !W
  %high_spill = mul_high %m, %digits1 : !W
  %uncarried = add %high_part, %high_spill : !W
  %high = add %uncarried, %carry : !W

  // A fraction of a half or more counts back from the next n.
  %upper = call @join(%high, %low, %two) : (!W, !W, !W) -> !W
  %lower = shl %low, %two : !W
  %last_bit = sub %width, %one : !W
  %rounds_up = shr %upper, %last_bit : !W
  %floor = shr %high, %point : !W
  %n = add %floor, %rounds_up : !W
  %turn, %turn_low = call @to_float(%upper, %lower, %rounds_up) : (!W, !W, !W) -> (!A, !A)

  %first, %second, %third = call @half_pi() : () -> (!A, !A, !A)
  %r, %r_error = call @exact_product(%turn, %first) : (!A, !A) -> (!A, !A)
  %with_second = fma %turn, %second, %r_error : !A
  %r_low = fma %turn_low, %first, %with_second : !A
  // This makes a NaN of an infinite angle.
  %nothing = sub %x, %x : !A
  %checked = add %r, %nothing : !A
  return %n, %checked, %r_low : !W, !A, !A
}

// The fraction whose binary digits are `upper` and `lower`, less `borrow`, in
// two parts. Each half of `upper` converts exactly.
vyre.func @to_float(%upper: !W, %lower: !W, %borrow: !W) -> (!A, !A) {
  %one = const 1 : !W
  %unit = const 1.0 : !A
  %width = call @width() : () -> !W
  %half_width = shr %width, %one : !W
  %radix = shl %one, %half_width : !W
  %float_radix = cast %radix : !W to !A
  %weight0 = div %unit, %float_radix : !A
  %weight1 = mul %weight0, %weight0 : !A
  %weight2 = mul %weight1, %weight1 : !A

  %mask = sub %radix, %one : !W
  %piece0 = shr %upper, %half_width : !W
  %piece1 = and %upper, %mask : !W
  %float0 = cast %piece0 : !W to !A
  %float1 = cast %piece1 : !W to !A
  %float2 = cast %lower : !W to !A
  %float_borrow = cast %borrow : !W to !A
  %start = neg %float_borrow : !A
  %term0 = fma %float0, %weight0, %start : !A
  %term1 = mul %float1, %weight1 : !A
  %head, %head_error = call @exact_sum(%term0, %term1) : (!A, !A) -> (!A, !A)
  %tail = fma %float2, %weight2, %head_error : !A
  %sum, %sum_low = call @exact_sum(%head, %tail) : (!A, !A) -> (!A, !A)
  return %sum, %sum_low : !A, !A
}

// A word of the table, from any bit on.
vyre.func @digits(%position: !W) -> !W {
  %one = const 1 : index
  %width = call @width() : () -> !W
  %whole_words = div %position, %width : !W
  %skipped = rem %position, %width : !W
  %k = cast %whole_words : !W to index
  %next = add %k, %one : index
  %high = call @two_over_pi_word(%k) : (index) -> !W
  %low = call @two_over_pi_word(%next) : (index) -> !W
  %digits = call @join(%high, %low, %skipped) : (!W, !W, !W) -> !W
  return %digits : !W
}

// The high word of two that are shifted left together. Shift counts are taken
// modulo the width, so `not` gives the width less 1 less the count.
vyre.func @join(%high: !W, %low: !W, %count: !W) -> !W {
  %one = const 1 : !W
  %kept = shl %high, %count : !W
  %halved = shr %low, %one : !W
  %rest = not %count : !W
  %entering = shr %halved, %rest : !W
  %joined = or %kept, %entering : !W
  return %joined : !W
}

vyre.func @width() -> !W {
  %zero = const 0 : !W
  %width = clz %zero : !W
  return %width : !W
}
