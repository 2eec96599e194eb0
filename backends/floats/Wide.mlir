// Sequences of sums and products in f32 or f64.

// x * y + z, rounded to odd, for operands of at most half the precision of !T.
// Rounding that to their own format is rounding the exact value (Boldo and
// Melquiond, "Emulation of a FMA and correctly-rounded sums", 2008).
vyre.func @fma_to_odd(%x: !T, %y: !T, %z: !T) -> !T {
  %product = mul %x, %y : !T
  // Knuth's two-sum. The error is NaN if the sum is not finite.
  %sum = add %product, %z : !T
  %z_part = sub %sum, %product : !T
  %product_part = sub %sum, %z_part : !T
  %z_error = sub %z, %z_part : !T
  %product_error = sub %product, %product_part : !T
  %error = add %product_error, %z_error : !T

  %zero = const 0.0 : !T
  %one = const 1 : !U
  %sum_bits = bitcast %sum : !T to !U
  %is_over = lt %error, %zero : !T
  %is_under = gt %error, %zero : !T
  %is_negative = lt %sum, %zero : !T
  %went_outwards = xor %is_over, %is_negative : bool
  %step = cast %went_outwards : bool to !U
  %truncated = sub %sum_bits, %step : !U
  %odd = or %truncated, %one : !U
  %is_inexact = or %is_over, %is_under : bool
  %bits = select %is_inexact, %odd, %sum_bits : !U
  %r = bitcast %bits : !U to !T
  return %r : !T
}

// Adding 0.5 itself would carry its predecessor up to 1.
vyre.func @round(%x: !T) -> !T {
  %half = const 0.5 : !T
  %one = const 1 : !U
  %half_bits = bitcast %half : !T to !U
  %under_half_bits = sub %half_bits, %one : !U
  %under_half = bitcast %under_half_bits : !U to !T
  %abs = abs %x : !T
  %raised = add %abs, %under_half : !T
  %whole = floor %raised : !T
  %r = copysign %whole, %x : !T
  return %r : !T
}
