// The first step of a logarithm.
//
// include FloatParts

// Gives e and f with x = 2^e (1 + f), and 1 + f from sqrt(1/2) to sqrt(2). Where
// the logarithm is an infinity or a NaN, e is that, and f is finite.
vyre.func @log_parts(%x: !A) -> (!A, !A) {
  %one = const 1.0 : !A
  %bias = call @bias() : () -> !A
  %unbias = neg %bias : !A
  %is_usual = call @is_positive_normal(%x) : (!A) -> bool
  %normal, %offset = if %is_usual -> (!A, !A) {
    yield %x, %unbias : !A, !A
  } else {
    %inf = const inf : !A
    %minus_inf = const -inf : !A
    %lifted = call @lift_subnormal(%x) : (!A) -> !A
    %lift = sub %bias, %one : !A
    %unlift = sub %unbias, %lift : !A
    %special = call @by_class(%x, %unlift, %minus_inf, %inf) : (!A, !A, !A, !A) -> !A
    yield %lifted, %special : !A, !A
  }

  // Adding the gap makes the exponent field step at sqrt(2) instead of at 2.
  %root_half = const 0.70710678118654752 : !A
  %root_half_bits = bitcast %root_half : !A to !W
  %one_bits = bitcast %one : !A to !W
  %gap = sub %one_bits, %root_half_bits : !W
  %bits = bitcast %normal : !A to !W
  %moved = add %bits, %gap : !W

  %fraction_bits = call @fraction_bits() : () -> !W
  %field = shr %moved, %fraction_bits : !W
  // Of the integers, only i32 converts quickly everywhere.
  %short_field = cast %field : !W to i32
  %biased = cast %short_field : i32 to !A
  %e = add %biased, %offset : !A

  %fraction = call @fraction(%moved) : (!W) -> !W
  %significand_bits = add %fraction, %root_half_bits : !W
  %significand = bitcast %significand_bits : !W to !A
  %f = sub %significand, %one : !A
  return %e, %f : !A, !A
}
