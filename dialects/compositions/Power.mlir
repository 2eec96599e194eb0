// |x|^y = exp(y ln|x|). The exponential turns the product's absolute error into
// a relative one, so the logarithm and the product each come in two parts, a
// rounded value and what the rounding lost.
//
// include ExpSteps
// include LogSteps
// include PowFit

vyre.func @pow(%x: !A, %y: !A) -> !A {
  %zero = const 0.0 : !A
  %one = const 1.0 : !A
  %base = abs %x : !A
  %log, %log_low = call @precise_log(%base) : (!A) -> (!A, !A)
  %product, %product_error = call @exact_product(%y, %log) : (!A, !A) -> (!A, !A)
  %product_low = fma %y, %log_low, %product_error : !A

  // A zero factor wins over an infinity or a NaN.
  %is_zeroth = eq %y, %zero : !A
  %is_unit = eq %base, %one : !A
  %is_trivial = or %is_zeroth, %is_unit : bool
  %limit = call @natural_reach() : () -> !A
  %clamped = call @clamp(%product, %limit) : (!A, !A) -> !A
  %exponent = select %is_trivial, %zero, %clamped : !A
  %is_unchanged = eq %exponent, %product : !A
  %exponent_low = select %is_unchanged, %product_low, %zero : !A

  %power, %word = call @precise_exp_parts(%exponent, %exponent_low) : (!A, !A) -> (!A, !W)
  %sign = call @sign(%x, %y) : (!A, !A) -> !A
  %signed = mul %power, %sign : !A
  %result = call @scale(%signed, %word) : (!A, !W) -> !A
  return %result : !A
}

// 1 or -1, or NaN where the power is not real.
vyre.func @sign(%x: !A, %y: !A) -> !A {
  %zero = const 0.0 : !A
  %half = const 0.5 : !A
  %one = const 1.0 : !A
  %minus_inf = const -inf : !A
  %nan = const nan : !A
  %whole = trunc %y : !A
  %halved = mul %whole, %half : !A
  %whole_half = trunc %halved : !A
  %is_integer = eq %whole, %y : !A
  %is_even = eq %whole_half, %halved : !A
  %sign_of_x = copysign %one, %x : !A
  %for_integer = select %is_even, %one, %sign_of_x : !A

  %is_negative = lt %x, %zero : !A
  %is_bounded = gt %x, %minus_inf : !A
  %is_complex = and %is_negative, %is_bounded : bool
  %for_fraction = select %is_complex, %nan, %one : !A
  %sign = select %is_integer, %for_integer, %for_fraction : !A
  return %sign : !A
}

// ln(x) = e ln(2) + ln(1 + f).
vyre.func @precise_log(%x: !A) -> (!A, !A) {
  %inf = const inf : !A
  %ln2, %ln2_low = call @short_ln2() : () -> (!A, !A)
  %e, %f = call @log_parts(%x) : (!A) -> (!A, !A)
  %head, %head_low, %cube, %series = call @log1p_terms(%f) : (!A) -> (!A, !A, !A, !A)

  // The small terms are added from the least up.
  %whole = mul %e, %ln2 : !A
  %sum, %sum_error = call @exact_sum(%whole, %head) : (!A, !A) -> (!A, !A)
  %errors = add %sum_error, %head_low : !A
  %small = fma %e, %ln2_low, %errors : !A
  %tail = fma %cube, %series, %small : !A
  %finite_log, %log_low = call @exact_sum(%sum, %tail) : (!A, !A) -> (!A, !A)

  %size = abs %e : !A
  %is_finite = lt %size, %inf : !A
  %log = select %is_finite, %finite_log, %e : !A
  return %log, %log_low : !A, !A
}

// ln(1 + f) = 2 atanh(u / 2) = u + u^3 / 12 + ..., with u = f / (1 + f / 2).
// Gives those two terms in two parts, and the two factors of the others.
vyre.func @log1p_terms(%f: !A) -> (!A, !A, !A, !A) {
  %one = const 1.0 : !A
  %half = const 0.5 : !A
  %half_f = mul %f, %half : !A
  %divisor = add %one, %half_f : !A
  %reciprocal = div %one, %divisor : !A
  %u = mul %f, %reciprocal : !A
  %difference = sub %f, %u : !A
  %remainder = call @less_product(%difference, %u, %half_f) : (!A, !A, !A) -> !A
  %u_low = mul %remainder, %reciprocal : !A

  %square, %square_low = call @exact_product(%u, %u) : (!A, !A) -> (!A, !A)
  %cube, %cube_error = call @exact_product(%u, %square) : (!A, !A) -> (!A, !A)
  %cube_low = fma %u, %square_low, %cube_error : !A
  %twelfth = call @twelfth() : () -> !A
  %series = call @atanh_series(%square) : (!A) -> !A
  %head = fma %cube, %twelfth, %u : !A
  %taken = sub %u, %head : !A
  %head_error = fma %cube, %twelfth, %taken : !A

  // `u_low` counts by the slope at u, which is 1 + u^2 / 4 + u^4 / 16 + ...
  %quarter = const 0.25 : !A
  %sixteenth = const 0.0625 : !A
  %curvature = fma %square, %sixteenth, %quarter : !A
  %slope = fma %square, %curvature, %one : !A
  %with_u_low = fma %u_low, %slope, %head_error : !A
  %cofactor = add %twelfth, %series : !A
  %head_low = fma %cube_low, %cofactor, %with_u_low : !A
  return %head, %head_low, %cube, %series : !A, !A, !A, !A
}

// `exp_parts` of `x + x_low`. Only the last addition rounds at the size of the
// result, so a power that the type holds comes out exactly.
vyre.func @precise_exp_parts(%x: !A, %x_low: !A) -> (!A, !W) {
  %one = const 1.0 : !A
  %reach = call @reach() : () -> !A
  %log2e = call @log2e() : () -> !A
  %ln2, %ln2_low = call @ln2() : () -> (!A, !A)
  %n, %word = call @nearest(%x, %log2e, %reach) : (!A, !A, !A) -> (!A, !W)
  %r = call @less_product(%x, %n, %ln2) : (!A, !A, !A) -> !A
  %r_low = call @less_product(%x_low, %n, %ln2_low) : (!A, !A, !A) -> !A

  %head, %head_error = call @exact_sum(%one, %r) : (!A, !A) -> (!A, !A)
  %square = mul %r, %r : !A
  %series = call @exp_series(%r) : (!A) -> !A
  %tail = fma %square, %series, %head_error : !A
  %slope = add %head, %tail : !A
  %whole_tail = fma %r_low, %slope, %tail : !A
  %power = add %head, %whole_tail : !A
  return %power, %word : !A, !W
}

vyre.func @pow.narrow(%x: !T, %y: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide_y = cast %y : !T to f32
  %wide = pow %wide_x, %wide_y : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
