// The integer primitives on `i32`, one to a row, at the edges of the type.
vyre.func @main(%x: i32[%n], %y: i32[%n]) -> i32[?, ?] {
  %k0 = const 0 : index
  %k1 = const 1 : index
  %k2 = const 2 : index
  %k3 = const 3 : index
  %k4 = const 4 : index
  %k5 = const 5 : index
  %k6 = const 6 : index
  %k7 = const 7 : index
  %k8 = const 8 : index
  %k9 = const 9 : index
  %k10 = const 10 : index
  %k11 = const 11 : index
  %k12 = const 12 : index
  %k13 = const 13 : index
  %k14 = const 14 : index
  %k15 = const 15 : index
  %k16 = const 16 : index
  %k17 = const 17 : index
  %k18 = const 18 : index
  %k19 = const 19 : index
  %k20 = const 20 : index
  %k21 = const 21 : index
  %k22 = const 22 : index
  %k23 = const 23 : index
  %rows = const 24 : index
  %out = alloc [%rows, %n] : i32
  map (%i) in (%n) {
    %a = load %x[%i] : i32
    %b = load %y[%i] : i32
    %add = add %a, %b : i32
    store %add, %out[%k0, %i] : i32
    %sub = sub %a, %b : i32
    store %sub, %out[%k1, %i] : i32
    %mul = mul %a, %b : i32
    store %mul, %out[%k2, %i] : i32
    %div = div %a, %b : i32
    store %div, %out[%k3, %i] : i32
    %rem = rem %a, %b : i32
    store %rem, %out[%k4, %i] : i32
    %min = min %a, %b : i32
    store %min, %out[%k5, %i] : i32
    %max = max %a, %b : i32
    store %max, %out[%k6, %i] : i32
    %mul_high = mul_high %a, %b : i32
    store %mul_high, %out[%k7, %i] : i32
    %add_sat = add_sat %a, %b : i32
    store %add_sat, %out[%k8, %i] : i32
    %sub_sat = sub_sat %a, %b : i32
    store %sub_sat, %out[%k9, %i] : i32
    %and = and %a, %b : i32
    store %and, %out[%k10, %i] : i32
    %or = or %a, %b : i32
    store %or, %out[%k11, %i] : i32
    %xor = xor %a, %b : i32
    store %xor, %out[%k12, %i] : i32
    %shl = shl %a, %b : i32
    store %shl, %out[%k13, %i] : i32
    %shr = shr %a, %b : i32
    store %shr, %out[%k14, %i] : i32
    %rotl = rotl %a, %b : i32
    store %rotl, %out[%k15, %i] : i32
    %rotr = rotr %a, %b : i32
    store %rotr, %out[%k16, %i] : i32
    %neg = neg %a : i32
    store %neg, %out[%k17, %i] : i32
    %not = not %a : i32
    store %not, %out[%k18, %i] : i32
    %popcount = popcount %a : i32
    store %popcount, %out[%k19, %i] : i32
    %clz = clz %a : i32
    store %clz, %out[%k20, %i] : i32
    %ctz = ctz %a : i32
    store %ctz, %out[%k21, %i] : i32
    %bit_reverse = bit_reverse %a : i32
    store %bit_reverse, %out[%k22, %i] : i32
    %abs = abs %a : i32
    store %abs, %out[%k23, %i] : i32
  }
  return %out : i32[?, ?]
}
