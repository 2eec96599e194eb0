// Taking floats apart and putting them together, for the mathematical functions.
//
// Those functions share a rule that a lowering may rely on: where one takes the
// bits of an intermediate that is a NaN, its result does not depend on them.

vyre.func @fraction_bits.f32() -> u32 {
  %bits = const 23 : u32
  return %bits : u32
}

vyre.func @fraction_bits.f64() -> u64 {
  %bits = const 52 : u64
  return %bits : u64
}

vyre.func @bias.f32() -> f32 {
  %bias = const 127.0 : f32
  return %bias : f32
}

vyre.func @bias.f64() -> f64 {
  %bias = const 1023.0 : f64
  return %bias : f64
}

// The power of two whose exponent field is the low bits of `field`.
vyre.func @from_exponent(%field: !W) -> !A {
  %fraction_bits = call @fraction_bits() : () -> !W
  %bits = shl %field, %fraction_bits : !W
  %power = bitcast %bits : !W to !A
  return %power : !A
}

// The bit that a normal number's fraction leaves out. It is also the bits of
// the least normal number.
vyre.func @hidden_bit() -> !W {
  %one = const 1 : !W
  %fraction_bits = call @fraction_bits() : () -> !W
  %bit = shl %one, %fraction_bits : !W
  return %bit : !W
}

vyre.func @fraction(%bits: !W) -> !W {
  %one = const 1 : !W
  %hidden = call @hidden_bit() : () -> !W
  %mask = sub %hidden, %one : !W
  %fraction = and %bits, %mask : !W
  return %fraction : !W
}

// The integer n nearest to `x * scale`, and a word whose low bits are
// `n + offset`. The sum is taken at a magnitude where floats are 1 apart, so
// the one rounding of an `fma` gives both, with no conversion.
vyre.func @nearest(%x: !A, %scale: !A, %offset: !A) -> (!A, !W) {
  %hidden = call @hidden_bit() : () -> !W
  %binade = cast %hidden : !W to !A
  %middle = const 1.5 : !A
  %shifter = fma %binade, %middle, %offset : !A
  %shifted = fma %x, %scale, %shifter : !A
  %n = sub %shifted, %shifter : !A
  %word = bitcast %shifted : !A to !W
  return %n, %word : !A, !W
}

// `a + b` and its rounding error, if `a` is zero or a multiple of the ULP of `b`.
vyre.func @exact_sum(%a: !A, %b: !A) -> (!A, !A) {
  %sum = add %a, %b : !A
  %taken = sub %a, %sum : !A
  %error = add %taken, %b : !A
  return %sum, %error : !A, !A
}

// `a * b` and its rounding error.
vyre.func @exact_product(%a: !A, %b: !A) -> (!A, !A) {
  %product = mul %a, %b : !A
  %opposite = neg %product : !A
  %error = fma %a, %b, %opposite : !A
  return %product, %error : !A, !A
}

// `c - a * b`, rounded once.
vyre.func @less_product(%c: !A, %a: !A, %b: !A) -> !A {
  %opposite = neg %b : !A
  %difference = fma %a, %opposite, %c : !A
  return %difference : !A
}

vyre.func @is_positive_normal(%x: !A) -> bool {
  %inf = const inf : !A
  %least = call @hidden_bit() : () -> !W
  %end = bitcast %inf : !A to !W
  %bits = bitcast %x : !A to !W
  %count = sub %end, %least : !W
  %position = sub %bits, %least : !W
  %is_inside = lt %position, %count : !W
  return %is_inside : bool
}

// A positive subnormal times 2^(bias - 1), with no arithmetic on a subnormal.
vyre.func @lift_subnormal(%x: !A) -> !A {
  %one = const 1.0 : !A
  %one_bits = bitcast %one : !A to !W
  %bits = bitcast %x : !A to !W
  %joined = or %bits, %one_bits : !W
  %above_one = bitcast %joined : !W to !A
  %lifted = sub %above_one, %one : !A
  return %lifted : !A
}

// `subnormal` for a positive `x` below 1, `zero` for a zero, `infinite` for
// `inf`, and otherwise NaN. It is for an `x` that is not a positive normal.
vyre.func @by_class(%x: !A, %subnormal: !A, %zero: !A, %infinite: !A) -> !A {
  %nothing = const 0.0 : !A
  %inf = const inf : !A
  %nan = const nan : !A
  %is_positive = gt %x, %nothing : !A
  %is_zero = eq %x, %nothing : !A
  %is_infinite = eq %x, %inf : !A
  %not_positive = select %is_zero, %zero, %nan : !A
  %positive = select %is_infinite, %infinite, %subnormal : !A
  %result = select %is_positive, %positive, %not_positive : !A
  return %result : !A
}

// `magnitude` with the sign of `x`, or the canonical NaN.
vyre.func @with_sign(%magnitude: !A, %x: !A) -> !A {
  %signed = copysign %magnitude, %x : !A
  %result = canonicalize %signed : !A
  return %result : !A
}
