// No division and no square root, which are slow to round exactly on a GPU.
//
// Halving and negating the bits of x does the same to its exponent, which gives
// a guess y. Then 1 / sqrt(x) = y / sqrt(t), where t = x y^2 is so near a
// constant that a quadratic serves. Newton's method does the rest.
//
// include FloatParts
// include RsqrtFit

vyre.func @rsqrt(%x: !A) -> !A {
  %one = const 1.0 : !A
  %is_usual = call @is_positive_normal(%x) : (!A) -> bool
  %normal, %factor = if %is_usual -> (!A, !A) {
    yield %x, %one : !A, !A
  } else {
    %zero = const 0.0 : !A
    %inf = const inf : !A
    // A subnormal is lifted by 2^(bias - 1). The root of that undoes it.
    %half = const 0.5 : !A
    %bias = call @bias() : () -> !A
    %lift = sub %bias, %one : !A
    %biased = fma %lift, %half, %bias : !A
    %field = cast %biased : !A to !W
    %unlift = call @from_exponent(%field) : (!W) -> !A
    %pole = copysign %inf, %x : !A
    %lifted = call @lift_subnormal(%x) : (!A) -> !A
    %stand_in = call @by_class(%x, %lifted, %one, %one) : (!A, !A, !A, !A) -> !A
    %special = call @by_class(%x, %unlift, %pole, %zero) : (!A, !A, !A, !A) -> !A
    yield %stand_in, %special : !A, !A
  }

  // For x = 1 the guess is 7/8, which puts t between 3/4 and 27/32.
  %first_guess = const 0.875 : !A
  %first_bits = bitcast %first_guess : !A to !W
  %half_one = call @halve_bits(%one) : (!A) -> !W
  %origin = add %first_bits, %half_one : !W
  %half_x = call @halve_bits(%normal) : (!A) -> !W
  %guess_bits = sub %origin, %half_x : !W
  %guess = bitcast %guess_bits : !W to !A

  %root = mul %normal, %guess : !A
  %t = mul %root, %guess : !A
  %correction = call @rsqrt_series(%t) : (!A) -> !A
  %estimate = mul %guess, %correction : !A
  %refined = call @refine(%normal, %estimate) : (!A, !A) -> !A
  %result = mul %refined, %factor : !A
  return %result : !A
}

vyre.func @halve_bits(%x: !A) -> !W {
  %one = const 1 : !W
  %bits = bitcast %x : !A to !W
  %half = shr %bits, %one : !W
  return %half : !W
}

// y + (y / 2) (1 - x y^2), which doubles the correct bits.
vyre.func @newton(%x: !A, %y: !A) -> !A {
  %half = const 0.5 : !A
  %one = const 1.0 : !A
  %root = mul %x, %y : !A
  %error = call @less_product(%one, %root, %y) : (!A, !A, !A) -> !A
  %half_y = mul %y, %half : !A
  %better = fma %half_y, %error, %y : !A
  return %better : !A
}

vyre.func @refine.f32(%x: !A, %y: !A) -> !A {
  %once = call @newton(%x, %y) : (!A, !A) -> !A
  return %once : !A
}

vyre.func @refine.f64(%x: !A, %y: !A) -> !A {
  %once = call @newton(%x, %y) : (!A, !A) -> !A
  %twice = call @newton(%x, %once) : (!A, !A) -> !A
  return %twice : !A
}

vyre.func @rsqrt.narrow(%x: !T) -> !T {
  %wide_x = cast %x : !T to f32
  %wide = rsqrt %wide_x : f32
  %result = cast %wide : f32 to !T
  return %result : !T
}
