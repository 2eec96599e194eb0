// f32 quotients and roots on a device that approximates them but has a fused
// `fma`. One Newton step gives a candidate that is nearly always the nearest,
// and its residual shows whether it is. Nothing rests on how good the
// approximation was: a candidate that fails, like any overflow, NaN or
// subnormal, takes the op under the `if`, which the legaliser replaces.

// Whether |residual| < |factor| * 2^e, where `power` has the exponent e. The
// margin fails any bound that is so small that the residual may be flushed.
vyre.func @is_within(%residual: f32, %factor: f32, %power: f32) -> bool {
  %exponent_mask = const 0x7f800000 : u32
  %margin = const 0x01000000 : f32
  %power_bits = bitcast %power : f32 to u32
  %scale_bits = and %power_bits, %exponent_mask : u32
  %scale = bitcast %scale_bits : u32 to f32
  %size = abs %factor : f32
  %bound = mul %size, %scale : f32
  %distance = abs %residual : f32
  %padded = add %distance, %margin : f32
  %r = lt %padded, %bound : f32
  return %r : bool
}

vyre.func @is_zero(%x: f32) -> bool {
  %zero = const 0 : u32
  %abs = abs %x : f32
  %magnitude = bitcast %abs : f32 to u32
  %r = eq %magnitude, %zero : u32
  return %r : bool
}

// q is nearest if |x - q y| < |y| ulp(q) / 2. That holds at a power of two as
// well, since no quotient lies between one and its predecessor.
vyre.func @div(%x: f32, %y: f32) -> f32 {
  %one = const 1.0 : f32
  %two_to_minus_24 = const 0x33800000 : f32
  %minus_y = neg %y : f32
  %reciprocal = div %one, %y : f32
  %guess = mul %x, %reciprocal : f32
  %miss = fma %guess, %minus_y, %x : f32
  %refined = fma %miss, %reciprocal, %guess : f32
  %residual = fma %refined, %minus_y, %x : f32
  %half_ulp = mul %refined, %two_to_minus_24 : f32
  %is_nearest = call @is_within(%residual, %y, %half_ulp) : (f32, f32, f32) -> bool

  %x_is_zero = call @is_zero(%x) : (f32) -> bool
  %is_number = eq %refined, %refined : f32
  %is_zero = and %x_is_zero, %is_number : bool
  %is_right = or %is_nearest, %is_zero : bool
  %candidate = copysign %refined, %guess : f32
  %r = if %is_right -> f32 {
    yield %candidate : f32
  } else {
    %exact = div %x, %y : f32
    yield %exact : f32
  }
  return %r : f32
}

// s is nearest if |x - s s| < s u, where u is the gap below s.
vyre.func @sqrt(%x: f32) -> f32 {
  %half = const 0.5 : f32
  %under_two_to_minus_23 = const 0x33ffffff : f32
  %guess = sqrt %x : f32
  %slope = div %half, %guess : f32
  %minus_guess = neg %guess : f32
  %miss = fma %guess, %minus_guess, %x : f32
  %refined = fma %miss, %slope, %guess : f32
  %minus_refined = neg %refined : f32
  %residual = fma %refined, %minus_refined, %x : f32
  %gap = mul %refined, %under_two_to_minus_23 : f32
  %is_nearest = call @is_within(%residual, %refined, %gap) : (f32, f32, f32) -> bool

  %is_zero = call @is_zero(%x) : (f32) -> bool
  %is_right = or %is_nearest, %is_zero : bool
  %candidate = select %is_zero, %x, %refined : f32
  %r = if %is_right -> f32 {
    yield %candidate : f32
  } else {
    %exact = sqrt %x : f32
    yield %exact : f32
  }
  return %r : f32
}
