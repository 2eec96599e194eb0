// The integer primitives on `u64`, one to a row, at the edges of the type.
vyre.func @main(%x: u64[%n], %y: u64[%n]) -> u64[?, ?] {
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
  %rows = const 23 : index
  %out = alloc [%rows, %n] : u64
  map (%i) in (%n) {
    %a = load %x[%i] : u64
    %b = load %y[%i] : u64
    %add = add %a, %b : u64
    store %add, %out[%k0, %i] : u64
    %sub = sub %a, %b : u64
    store %sub, %out[%k1, %i] : u64
    %mul = mul %a, %b : u64
    store %mul, %out[%k2, %i] : u64
    %div = div %a, %b : u64
    store %div, %out[%k3, %i] : u64
    %rem = rem %a, %b : u64
    store %rem, %out[%k4, %i] : u64
    %min = min %a, %b : u64
    store %min, %out[%k5, %i] : u64
    %max = max %a, %b : u64
    store %max, %out[%k6, %i] : u64
    %mul_high = mul_high %a, %b : u64
    store %mul_high, %out[%k7, %i] : u64
    %add_sat = add_sat %a, %b : u64
    store %add_sat, %out[%k8, %i] : u64
    %sub_sat = sub_sat %a, %b : u64
    store %sub_sat, %out[%k9, %i] : u64
    %and = and %a, %b : u64
    store %and, %out[%k10, %i] : u64
    %or = or %a, %b : u64
    store %or, %out[%k11, %i] : u64
    %xor = xor %a, %b : u64
    store %xor, %out[%k12, %i] : u64
    %shl = shl %a, %b : u64
    store %shl, %out[%k13, %i] : u64
    %shr = shr %a, %b : u64
    store %shr, %out[%k14, %i] : u64
    %rotl = rotl %a, %b : u64
    store %rotl, %out[%k15, %i] : u64
    %rotr = rotr %a, %b : u64
    store %rotr, %out[%k16, %i] : u64
    %neg = neg %a : u64
    store %neg, %out[%k17, %i] : u64
    %not = not %a : u64
    store %not, %out[%k18, %i] : u64
    %popcount = popcount %a : u64
    store %popcount, %out[%k19, %i] : u64
    %clz = clz %a : u64
    store %clz, %out[%k20, %i] : u64
    %ctz = ctz %a : u64
    store %ctz, %out[%k21, %i] : u64
    %bit_reverse = bit_reverse %a : u64
    store %bit_reverse, %out[%k22, %i] : u64
  }
  return %out : u64[?, ?]
}
