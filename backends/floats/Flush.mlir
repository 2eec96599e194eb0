// f32 and f64 on a device that may flush subnormals. Zeros, which are common
// data, take no slow path. In `mul`, `div` and `fma` the op under the `if` is
// the slow path: the legaliser replaces it by a sequence that needs no guard.

// The bits of the least normal number, which is also 1 in the exponent field.
vyre.func @unit() -> !U {
  %inf = const inf : !T
  %mask = bitcast %inf : !T to !U
  %negated = neg %mask : !U
  %r = and %mask, %negated : !U
  return %r : !U
}

vyre.func @magnitude(%x: !T) -> !U {
  %abs = abs %x : !T
  %r = bitcast %abs : !T to !U
  return %r : !U
}

vyre.func @is_nonzero(%x: !T) -> bool {
  %magnitude = call @magnitude(%x) : (!T) -> !U
  %r = cast %magnitude : !U to bool
  return %r : bool
}

// Orders magnitudes, with zero last, so that one comparison finds those that
// are small but not zero.
vyre.func @rank(%bits: !U) -> !U {
  %one = const 1 : !U
  %unsigned = shl %bits, %one : !U
  %r = sub %unsigned, %one : !U
  return %r : !U
}

vyre.func @is_subnormal(%x: !T) -> bool {
  %unit = call @unit() : () -> !U
  %bits = bitcast %x : !T to !U
  %rank = call @rank(%bits) : (!U) -> !U
  %limit = call @rank(%unit) : (!U) -> !U
  %r = lt %rank, %limit : !U
  return %r : bool
}

// What adding to the bits multiplies a normal number by 2^64.
vyre.func @lift() -> !U {
  %c64 = const 64 : !U
  %unit = call @unit() : () -> !U
  %r = mul %unit, %c64 : !U
  return %r : !U
}

// x * 2^64, for a small `x`.
vyre.func @scale_up(%x: !T) -> !T {
  %unit = call @unit() : () -> !U
  %lift = call @lift() : () -> !U
  %magnitude = call @magnitude(%x) : (!T) -> !U
  %normal_bits = add %magnitude, %lift : !U
  %normal = bitcast %normal_bits : !U to !T

  // Give a subnormal a leading one, and take its value away again.
  %lead_bits = add %lift, %unit : !U
  %lead = bitcast %lead_bits : !U to !T
  %led_bits = add %magnitude, %lead_bits : !U
  %led = bitcast %led_bits : !U to !T
  %subnormal = sub %led, %lead : !T

  %is_normal = ge %magnitude, %unit : !U
  %abs = select %is_normal, %normal, %subnormal : !T
  %r = copysign %abs, %x : !T
  return %r : !T
}

// The inverse of `scale_up`.
vyre.func @scale_down(%x: !T) -> !T {
  %unit = call @unit() : () -> !U
  %lift = call @lift() : () -> !U
  %abs = abs %x : !T
  %magnitude = bitcast %abs : !T to !U
  %normal = sub %magnitude, %lift : !U

  %lead_bits = add %lift, %unit : !U
  %lead = bitcast %lead_bits : !U to !T
  %led = add %abs, %lead : !T
  %led_bits = bitcast %led : !T to !U
  %subnormal = sub %led_bits, %lead_bits : !U

  %is_normal = ge %magnitude, %lead_bits : !U
  %bits = select %is_normal, %normal, %subnormal : !U
  %scaled = bitcast %bits : !U to !T
  %r = copysign %scaled, %x : !T
  return %r : !T
}

// If either exponent field is 64 or more, a subnormal operand is lost in the
// rounding and the sum is not subnormal. A sum that is subnormal is exact, so
// scaling rounds nothing twice.
vyre.func @add(%x: !T, %y: !T) -> !T {
  %native = add %x, %y : !T
  %lift = call @lift() : () -> !U
  %x_bits = bitcast %x : !T to !U
  %y_bits = bitcast %y : !T to !U
  %either = or %x_bits, %y_bits : !U
  %rank = call @rank(%either) : (!U) -> !U
  %limit = call @rank(%lift) : (!U) -> !U
  %are_small = lt %rank, %limit : !U
  %r = if %are_small -> !T {
    %big_x = call @scale_up(%x) : (!T) -> !T
    %big_y = call @scale_up(%y) : (!T) -> !T
    %big = add %big_x, %big_y : !T
    %exact = call @scale_down(%big) : (!T) -> !T
    yield %exact : !T
  } else {
    yield %native : !T
  }
  return %r : !T
}

vyre.func @sub(%x: !T, %y: !T) -> !T {
  %minus_y = neg %y : !T
  %r = call @add(%x, %minus_y) : (!T, !T) -> !T
  return %r : !T
}

// Whether flushing may have caused this result of `x` and another number: it is
// tiny or a NaN, and not because `x` is zero.
vyre.func @is_doubtful(%result: !T, %x: !T) -> bool {
  %unit = call @unit() : () -> !U
  %least = bitcast %unit : !U to !T
  %abs = abs %result : !T
  %is_sound = ge %abs, %least : !T
  %is_unsound = not %is_sound : bool
  %x_is_nonzero = call @is_nonzero(%x) : (!T) -> bool
  %r = and %is_unsound, %x_is_nonzero : bool
  return %r : bool
}

vyre.func @may_have_vanished(%result: !T, %x: !T, %y: !T) -> bool {
  %is_doubtful = call @is_doubtful(%result, %x) : (!T, !T) -> bool
  %y_is_nonzero = call @is_nonzero(%y) : (!T) -> bool
  %r = and %is_doubtful, %y_is_nonzero : bool
  return %r : bool
}

vyre.func @mul(%x: !T, %y: !T) -> !T {
  %native = mul %x, %y : !T
  %is_suspect = call @may_have_vanished(%native, %x, %y) : (!T, !T, !T) -> bool
  %r = if %is_suspect -> !T {
    %exact = mul %x, %y : !T
    yield %exact : !T
  } else {
    yield %native : !T
  }
  return %r : !T
}

vyre.func @div(%x: !T, %y: !T) -> !T {
  %native = div %x, %y : !T
  %is_doubtful = call @is_doubtful(%native, %x) : (!T, !T) -> bool
  %y_is_subnormal = call @is_subnormal(%y) : (!T) -> bool
  %is_suspect = or %is_doubtful, %y_is_subnormal : bool
  %r = if %is_suspect -> !T {
    %exact = div %x, %y : !T
    yield %exact : !T
  } else {
    yield %native : !T
  }
  return %r : !T
}

// A large result proves nothing here: a subnormal `z` can break a tie.
vyre.func @fma(%x: !T, %y: !T, %z: !T) -> !T {
  %native = fma %x, %y, %z : !T
  %vanished = call @may_have_vanished(%native, %x, %y) : (!T, !T, !T) -> bool
  %x_is_subnormal = call @is_subnormal(%x) : (!T) -> bool
  %y_is_subnormal = call @is_subnormal(%y) : (!T) -> bool
  %z_is_subnormal = call @is_subnormal(%z) : (!T) -> bool
  %in_factor = or %x_is_subnormal, %y_is_subnormal : bool
  %in_operand = or %in_factor, %z_is_subnormal : bool
  %is_suspect = or %in_operand, %vanished : bool
  %r = if %is_suspect -> !T {
    %exact = fma %x, %y, %z : !T
    yield %exact : !T
  } else {
    yield %native : !T
  }
  return %r : !T
}

vyre.func @sqrt(%x: !T) -> !T {
  %two_to_minus_32 = const 2.3283064365386962890625e-10 : !T
  %is_subnormal = call @is_subnormal(%x) : (!T) -> bool
  %big = call @scale_up(%x) : (!T) -> !T
  %operand = select %is_subnormal, %big, %x : !T
  %root = sqrt %operand : !T
  %small_root = mul %root, %two_to_minus_32 : !T
  %r = select %is_subnormal, %small_root, %root : !T
  return %r : !T
}

// `x`, or a normal number that has the same floor and ceiling.
vyre.func @stand_in(%x: !T) -> !T {
  %half = const 0.5 : !T
  %is_subnormal = call @is_subnormal(%x) : (!T) -> bool
  %signed_half = copysign %half, %x : !T
  %r = select %is_subnormal, %signed_half, %x : !T
  return %r : !T
}

vyre.func @floor(%x: !T) -> !T {
  %normal = call @stand_in(%x) : (!T) -> !T
  %r = floor %normal : !T
  return %r : !T
}

vyre.func @ceil(%x: !T) -> !T {
  %normal = call @stand_in(%x) : (!T) -> !T
  %r = ceil %normal : !T
  return %r : !T
}

// The last place of the f64 2^-97 is 2^-149, the least f32. So the low bits of
// 2^-97 + s are the bits of a subnormal s.
vyre.func @to_f64(%x: f32) -> f64 {
  %lead = const 0x39e0000000000000 : f64
  %lead_bits = const 0x39e0000000000000 : u64
  %least_normal = const 0x00800000 : u32
  %native = cast %x : f32 to f64
  %abs = abs %x : f32
  %magnitude = bitcast %abs : f32 to u32
  %count = cast %magnitude : u32 to u64
  %led_bits = or %count, %lead_bits : u64
  %led = bitcast %led_bits : u64 to f64
  %small = sub %led, %lead : f64
  %subnormal = copysign %small, %native : f64
  %is_normal = ge %magnitude, %least_normal : u32
  %r = select %is_normal, %native, %subnormal : f64
  return %r : f64
}

vyre.func @to_f32(%x: f64) -> f32 {
  %lead = const 0x39e0000000000000 : f64
  %least_normal = const 0x3810000000000000 : f64
  %native = cast %x : f64 to f32
  %abs = abs %x : f64
  %led = add %abs, %lead : f64
  %led_bits = bitcast %led : f64 to u64
  %count = cast %led_bits : u64 to u32
  %small = bitcast %count : u32 to f32
  %subnormal = copysign %small, %native : f32
  %is_small = lt %abs, %least_normal : f64
  %r = select %is_small, %subnormal, %native : f32
  return %r : f32
}
