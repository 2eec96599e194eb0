// f64 arithmetic on integers. A number is a significand m and an exponent e,
// and stands for m * 2^e. Where bits are dropped, a 1 in the lowest place that
// is kept, the sticky bit, records that they were not all zero.

// Whether `x` is finite and not zero.
vyre.func @is_regular(%x: f64) -> bool {
  %one = const 1 : u64
  %greatest = const 0x7fefffffffffffff : u64
  %abs = abs %x : f64
  %magnitude = bitcast %abs : f64 to u64
  %rank = sub %magnitude, %one : u64
  %r = lt %rank, %greatest : u64
  return %r : bool
}

// 1 with the sign of a regular `x`, and otherwise `x`. The device gets zeros,
// infinities, NaNs and signs right when it works on these.
vyre.func @classify(%x: f64) -> (bool, f64) {
  %one = const 1.0 : f64
  %is_regular = call @is_regular(%x) : (f64) -> bool
  %signed_one = copysign %one, %x : f64
  %class = select %is_regular, %signed_one, %x : f64
  return %is_regular, %class : bool, f64
}

// The magnitude of a finite `x`, with m in [2^52, 2^53) unless it is zero.
vyre.func @unpack(%x: f64) -> (u64, i64) {
  %one = const 1 : u64
  %c11 = const 11 : u64
  %c52 = const 52 : u64
  %least_exponent = const -1074 : i64
  %abs = abs %x : f64
  %magnitude = bitcast %abs : f64 to u64
  %field = shr %magnitude, %c52 : u64
  %binade = max %field, %one : u64
  %steps = sub %binade, %one : u64
  %steps_bits = shl %steps, %c52 : u64
  %stored = sub %magnitude, %steps_bits : u64
  %zeros = clz %stored : u64
  %shift = sub %zeros, %c11 : u64
  %m = shl %stored, %shift : u64
  %net = sub %steps, %shift : u64
  %offset = cast %net : u64 to i64
  %e = add %offset, %least_exponent : i64
  return %m, %e : u64, i64
}

vyre.func @stick(%kept: u64, %dropped: u64) -> u64 {
  %any = cast %dropped : u64 to bool
  %bit = cast %any : bool to u64
  %r = or %kept, %bit : u64
  return %r : u64
}

// The bits that stay, and those that leave, in a shift right by 0 to 63.
vyre.func @split(%x: u64, %count: u64) -> (u64, u64) {
  %one = const 1 : u64
  %c63 = const 63 : u64
  %kept = shr %x, %count : u64
  %back = sub %c63, %count : u64
  %doubled = shl %x, %one : u64
  %dropped = shl %doubled, %back : u64
  return %kept, %dropped : u64, u64
}

vyre.func @clamp(%x: i64, %highest: i64) -> u64 {
  %zero = const 0 : i64
  %raised = max %x, %zero : i64
  %clamped = min %raised, %highest : i64
  %r = cast %clamped : i64 to u64
  return %r : u64
}

// The nearest f64 to m * 2^e, with the sign of `sign`. m is below 2^63, and at
// least 2^54 if it has a sticky bit.
vyre.func @pack(%m: u64, %e: i64, %sign: f64) -> f64 {
  %zero = const 0 : u64
  %one = const 1 : u64
  %c10 = const 10 : u64
  %c52 = const 52 : u64
  %c63 = const 63 : i64
  %under_half = const 0x1ff : u64
  %inf = const 0x7ff0000000000000 : u64
  %last_step = const 2046 : i64
  %bias = const 1084 : i64

  // Put the leading one at bit 62. `steps` counts binades from the least
  // normal one, and the leading one adds the missing 1 to the exponent field.
  %zeros = clz %m : u64
  %shift = sub %zeros, %one : u64
  %normal = shl %m, %shift : u64
  %signed_shift = cast %shift : u64 to i64
  %lowered = sub %e, %signed_shift : i64
  %steps = add %lowered, %bias : i64
  %deficit = neg %steps : i64
  %extra = call @clamp(%deficit, %c63) : (i64, i64) -> u64
  %kept, %dropped = call @split(%normal, %extra) : (u64, u64) -> (u64, u64)
  %aligned = call @stick(%kept, %dropped) : (u64, u64) -> u64

  %truncated = shr %aligned, %c10 : u64
  %odd = and %truncated, %one : u64
  %nudge = add %under_half, %odd : u64
  %nudged = add %aligned, %nudge : u64
  %rounded = shr %nudged, %c10 : u64
  %field = call @clamp(%steps, %last_step) : (i64, i64) -> u64
  %field_bits = shl %field, %c52 : u64
  %joined = add %field_bits, %rounded : u64
  %bounded = min %joined, %inf : u64
  %is_zero = eq %m, %zero : u64
  %bits = select %is_zero, %zero, %bounded : u64
  %abs = bitcast %bits : u64 to f64
  %r = copysign %abs, %sign : f64
  return %r : f64
}

// |x y| as two words, in [2^124, 2^126), and the exponent of the high one.
vyre.func @multiply(%x: f64, %y: f64) -> (u64, u64, i64) {
  %c10 = const 10 : u64
  %c44 = const 44 : i64
  %mx, %ex = call @unpack(%x) : (f64) -> (u64, i64)
  %my, %ey = call @unpack(%y) : (f64) -> (u64, i64)
  %a = shl %mx, %c10 : u64
  %b = shl %my, %c10 : u64
  %high = mul_high %a, %b : u64
  %low = mul %a, %b : u64
  %sum = add %ex, %ey : i64
  %e = add %sum, %c44 : i64
  return %high, %low, %e : u64, u64, i64
}

// Whether both are regular, and the product of their classes.
vyre.func @classify_product(%x: f64, %y: f64) -> (bool, f64) {
  %x_is_regular, %x_class = call @classify(%x) : (f64) -> (bool, f64)
  %y_is_regular, %y_class = call @classify(%y) : (f64) -> (bool, f64)
  %are_regular = and %x_is_regular, %y_is_regular : bool
  %class = mul %x_class, %y_class : f64
  return %are_regular, %class : bool, f64
}

vyre.func @mul(%x: f64, %y: f64) -> f64 {
  %are_regular, %class = call @classify_product(%x, %y) : (f64, f64) -> (bool, f64)
  %high, %low, %e = call @multiply(%x, %y) : (f64, f64) -> (u64, u64, i64)
  %m = call @stick(%high, %low) : (u64, u64) -> u64
  %product = call @pack(%m, %e, %class) : (u64, i64, f64) -> f64
  %r = select %are_regular, %product, %class : f64
  return %r : f64
}

// Two words shifted right by 0 to 127, with a sticky bit.
vyre.func @align(%high: u64, %low: u64, %count: u64) -> (u64, u64) {
  %zero = const 0 : u64
  %c63 = const 63 : u64
  %is_far = gt %count, %c63 : u64
  %marked_high = call @stick(%high, %low) : (u64, u64) -> u64
  %upper = select %is_far, %zero, %high : u64
  %lower = select %is_far, %marked_high, %low : u64
  %rest = and %count, %c63 : u64
  %new_high, %passed = call @split(%upper, %rest) : (u64, u64) -> (u64, u64)
  %kept, %dropped = call @split(%lower, %rest) : (u64, u64) -> (u64, u64)
  %joined = or %passed, %kept : u64
  %new_low = call @stick(%joined, %dropped) : (u64, u64) -> u64
  return %new_high, %new_low : u64, u64
}

vyre.func @negate_if(%condition: bool, %high: u64, %low: u64) -> (u64, u64) {
  %minus_low = neg %low : u64
  %borrows = cast %low : u64 to bool
  %borrow = cast %borrows : bool to u64
  %owed = add %high, %borrow : u64
  %minus_high = neg %owed : u64
  %new_high = select %condition, %minus_high, %high : u64
  %new_low = select %condition, %minus_low, %low : u64
  return %new_high, %new_low : u64, u64
}

// Both terms end in 20 zero bits or more. So aligning drops bits only from a
// term that is too small to cancel the other.
vyre.func @fma(%x: f64, %y: f64, %z: f64) -> f64 {
  %zero = const 0 : u64
  %one = const 1 : u64
  %c9 = const 9 : u64
  %c63 = const 63 : u64
  %top_bit = const 0x8000000000000000 : u64
  %nine = const 9 : i64
  %c127 = const 127 : i64
  %positive_zero = const 0.0 : f64
  %inf = const inf : f64
  %are_regular, %class = call @classify_product(%x, %y) : (f64, f64) -> (bool, f64)
  %p_high, %p_low, %ep = call @multiply(%x, %y) : (f64, f64) -> (u64, u64, i64)
  %mz, %z_exponent = call @unpack(%z) : (f64) -> (u64, i64)
  %z_high = shl %mz, %c9 : u64
  %ez = sub %z_exponent, %nine : i64

  // a is the term with the greater exponent, and b is aligned to it.
  %z_leads = gt %ez, %ep : i64
  %a_high = select %z_leads, %z_high, %p_high : u64
  %a_low = select %z_leads, %zero, %p_low : u64
  %a_sign = select %z_leads, %z, %class : f64
  %far_high = select %z_leads, %p_high, %z_high : u64
  %far_low = select %z_leads, %p_low, %zero : u64
  %ea = max %ez, %ep : i64
  %eb = min %ez, %ep : i64
  %gap = sub %ea, %eb : i64
  %count = call @clamp(%gap, %c127) : (i64, i64) -> u64
  %near_high, %near_low = call @align(%far_high, %far_low, %count) : (u64, u64, u64) -> (u64, u64)
  %class_bits = bitcast %class : f64 to u64
  %z_bits = bitcast %z : f64 to u64
  %signs = xor %class_bits, %z_bits : u64
  %subtracts = ge %signs, %top_bit : u64
  %b_high, %b_low = call @negate_if(%subtracts, %near_high, %near_low) : (bool, u64, u64) -> (u64, u64)

  %sum_low = add %a_low, %b_low : u64
  %carries = lt %sum_low, %a_low : u64
  %carry = cast %carries : bool to u64
  %highs = add %a_high, %b_high : u64
  %sum_high = add %highs, %carry : u64
  %flips = ge %sum_high, %top_bit : u64
  %high, %low = call @negate_if(%flips, %sum_high, %sum_low) : (bool, u64, u64) -> (u64, u64)

  // Keep the leading 63 bits.
  %zeros = clz %high : u64
  %shift = sub %zeros, %one : u64
  %back = sub %c63, %shift : u64
  %upper = shl %high, %shift : u64
  %half_low = shr %low, %one : u64
  %lower = shr %half_low, %back : u64
  %dropped = shl %low, %shift : u64
  %kept = or %upper, %lower : u64
  %m = call @stick(%kept, %dropped) : (u64, u64) -> u64
  %signed_shift = cast %shift : u64 to i64
  %e = sub %ea, %signed_shift : i64
  %b_sign = neg %a_sign : f64
  %sum_sign = select %flips, %b_sign, %a_sign : f64
  %cancels = eq %m, %zero : u64
  %sign = select %cancels, %positive_zero, %sum_sign : f64
  %sum = call @pack(%m, %e, %sign) : (u64, i64, f64) -> f64

  %z_is_regular = call @is_regular(%z) : (f64) -> bool
  %has_no_product = eq %class, %positive_zero : f64
  %is_z = and %has_no_product, %z_is_regular : bool
  %native = add %class, %z : f64
  %special = select %is_z, %z, %native : f64
  %z_size = abs %z : f64
  %z_is_finite = lt %z_size, %inf : f64
  %is_ordinary = and %are_regular, %z_is_finite : bool
  %r = select %is_ordinary, %sum, %special : f64
  return %r : f64
}

// Starts the long division of two significands: the first quotient bit, the
// remainder, and a little under 2^84 / divisor.
vyre.func @start_division(%dividend: u64, %divisor: u64) -> (u64, u64, u64) {
  %one = const 1 : u64
  %c21 = const 21 : u64
  %two_63 = const 0x8000000000000000 : u64
  %top = shr %divisor, %c21 : u64
  %over = add %top, %one : u64
  %reciprocal = div %two_63, %over : u64
  %bit, %rest = call @reduce(%dividend, %divisor) : (u64, u64) -> (u64, u64)
  return %bit, %rest, %reciprocal : u64, u64, u64
}

// The quotient and remainder, for a dividend under twice the divisor.
vyre.func @reduce(%dividend: u64, %divisor: u64) -> (u64, u64) {
  %fits = ge %dividend, %divisor : u64
  %less = sub %dividend, %divisor : u64
  %bit = cast %fits : bool to u64
  %rest = select %fits, %less, %dividend : u64
  return %bit, %rest : u64, u64
}

// The next `count` <= 29 quotient bits, and the new remainder. Three
// truncations of 2^-31 each leave the estimate short by at most one.
vyre.func @divide_on(%rest: u64, %divisor: u64, %reciprocal: u64, %count: u64) -> (u64, u64) {
  %c21 = const 21 : u64
  %c63 = const 63 : u64
  %top = shr %rest, %c21 : u64
  %ratio = mul %top, %reciprocal : u64
  %unwanted = sub %c63, %count : u64
  %estimate = shr %ratio, %unwanted : u64
  %dividend = shl %rest, %count : u64
  %taken = mul %estimate, %divisor : u64
  %left = sub %dividend, %taken : u64
  %bit, %new_rest = call @reduce(%left, %divisor) : (u64, u64) -> (u64, u64)
  %digits = add %estimate, %bit : u64
  return %digits, %new_rest : u64, u64
}

vyre.func @div(%x: f64, %y: f64) -> f64 {
  %c29 = const 29 : u64
  %c58 = const 58 : i64
  %inf_bits = const 0x7ff0000000000000 : u64
  %mx, %ex = call @unpack(%x) : (f64) -> (u64, i64)
  %my, %ey = call @unpack(%y) : (f64) -> (u64, i64)
  %q0, %r0, %reciprocal = call @start_division(%mx, %my) : (u64, u64) -> (u64, u64, u64)
  %q1, %r1 = call @divide_on(%r0, %my, %reciprocal, %c29) : (u64, u64, u64, u64) -> (u64, u64)
  %q2, %r2 = call @divide_on(%r1, %my, %reciprocal, %c29) : (u64, u64, u64, u64) -> (u64, u64)
  %first = shl %q0, %c29 : u64
  %upper = or %first, %q1 : u64
  %second = shl %upper, %c29 : u64
  %digits = or %second, %q2 : u64
  %m = call @stick(%digits, %r2) : (u64, u64) -> u64
  %difference = sub %ex, %ey : i64
  %e = sub %difference, %c58 : i64

  // Flipping the exponent field swaps zero and infinity.
  %x_is_regular, %x_class = call @classify(%x) : (f64) -> (bool, f64)
  %y_is_regular, %y_class = call @classify(%y) : (f64) -> (bool, f64)
  %y_bits = bitcast %y : f64 to u64
  %swapped_bits = xor %y_bits, %inf_bits : u64
  %swapped = bitcast %swapped_bits : u64 to f64
  %y_is_nan = ne %y, %y : f64
  %is_own_inverse = or %y_is_regular, %y_is_nan : bool
  %inverse = select %is_own_inverse, %y_class, %swapped : f64
  %class = mul %x_class, %inverse : f64
  %quotient = call @pack(%m, %e, %class) : (u64, i64, f64) -> f64
  %are_regular = and %x_is_regular, %y_is_regular : bool
  %r = select %are_regular, %quotient, %class : f64
  return %r : f64
}

// At most 73 trips.
vyre.func @rem(%x: f64, %y: f64) -> f64 {
  %first = const 0 : index
  %stride = const 29 : index
  %nan = const nan : f64
  %inf = const inf : f64
  %zero = const 0 : u64
  %x_size = abs %x : f64
  %y_size = abs %y : f64
  %x_bits = bitcast %x_size : f64 to u64
  %y_bits = bitcast %y_size : f64 to u64
  %x_is_finite = lt %x_size, %inf : f64
  %y_is_number = eq %y, %y : f64
  %y_is_nonzero = ne %y_bits, %zero : u64
  %y_divides = and %y_is_number, %y_is_nonzero : bool
  %is_valid = and %x_is_finite, %y_divides : bool

  %mx, %ex = call @unpack(%x) : (f64) -> (u64, i64)
  %my, %ey = call @unpack(%y) : (f64) -> (u64, i64)
  %difference = sub %ex, %ey : i64
  %gap = cast %difference : i64 to index
  %bits = select %is_valid, %gap, %first : index
  %bit, %start, %reciprocal = call @start_division(%mx, %my) : (u64, u64) -> (u64, u64, u64)
  %m = for %done = %first to %bits step %stride carry(%rest = %start : u64) {
    %left = sub %bits, %done : index
    %now = min %left, %stride : index
    %count = cast %now : index to u64
    %digits, %next = call @divide_on(%rest, %my, %reciprocal, %count) : (u64, u64, u64, u64) -> (u64, u64)
    yield %next : u64
  }
  %reduced = call @pack(%m, %ey, %x) : (u64, i64, f64) -> f64
  %is_less = lt %x_bits, %y_bits : u64
  %remainder = select %is_less, %x, %reduced : f64
  %r = select %is_valid, %remainder, %nan : f64
  return %r : f64
}

vyre.func @improve_root(%root: f64, %square: f64, %slope: f64) -> f64 {
  %reached = mul %root, %root : f64
  %miss = sub %square, %reached : f64
  %step = mul %miss, %slope : f64
  %r = add %root, %step : f64
  return %r : f64
}

// Newton's steps take an approximation of 16 bits or more to within one unit of
// the root of n 2^52, where n is in [2^52, 2^54). The root s is nearest if
// -s < n 2^52 - s s <= s, and the low word of that difference is all of it.
vyre.func @sqrt(%x: f64) -> f64 {
  %one = const 1 : i64
  %c52 = const 52 : i64
  %square_offset = const 0x4660000000000000 : i64
  %bias = const 1048 : i64
  %half = const 0.5 : f64
  %zero = const 0.0 : f64
  %nan = const nan : f64
  %unsigned_m, %e = call @unpack(%x) : (f64) -> (u64, i64)
  %m = cast %unsigned_m : u64 to i64
  %odd = and %e, %one : i64
  %n = shl %m, %odd : i64

  %odd_bits = shl %odd, %c52 : i64
  %offset = add %square_offset, %odd_bits : i64
  %square_bits = add %m, %offset : i64
  %square = bitcast %square_bits : i64 to f64
  %guess = sqrt %square : f64
  %slope = div %half, %guess : f64
  %fair = call @improve_root(%guess, %square, %slope) : (f64, f64, f64) -> f64
  %good = call @improve_root(%fair, %square, %slope) : (f64, f64, f64) -> f64
  %best = call @improve_root(%good, %square, %slope) : (f64, f64, f64) -> f64

  %s = cast %best : f64 to i64
  %wanted = shl %n, %c52 : i64
  %reached = mul %s, %s : i64
  %miss = sub %wanted, %reached : i64
  %minus_s = neg %s : i64
  %is_low = gt %miss, %s : i64
  %is_high = le %miss, %minus_s : i64
  %up = cast %is_low : bool to i64
  %down = cast %is_high : bool to i64
  %raised = add %s, %up : i64
  %nearest = sub %raised, %down : i64
  %half_e = shr %e, %one : i64
  %steps = add %half_e, %bias : i64
  %steps_bits = shl %steps, %c52 : i64
  %root_bits = add %steps_bits, %nearest : i64
  %root = bitcast %root_bits : i64 to f64

  %is_regular, %class = call @classify(%x) : (f64) -> (bool, f64)
  %is_negative = lt %class, %zero : f64
  %of_size = select %is_regular, %root, %x : f64
  %r = select %is_negative, %nan, %of_size : f64
  return %r : f64
}
