// The float primitives and tests on `f32`, one to a row, with zeros of both
// signs, subnormals, ties, infinities and NaNs.
vyre.func @main(%x: f32[%n], %y: f32[%n]) -> (f32[?, ?], bool[?, ?]) {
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
  %rows = const 20 : index
  %out = alloc [%rows, %n] : f32
  %tests = alloc [%k12, %n] : bool
  map (%i) in (%n) {
    %a = load %x[%i] : f32
    %b = load %y[%i] : f32
    %add = add %a, %b : f32
    store %add, %out[%k0, %i] : f32
    %sub = sub %a, %b : f32
    store %sub, %out[%k1, %i] : f32
    %mul = mul %a, %b : f32
    store %mul, %out[%k2, %i] : f32
    %div = div %a, %b : f32
    store %div, %out[%k3, %i] : f32
    %rem = rem %a, %b : f32
    store %rem, %out[%k4, %i] : f32
    %min = min %a, %b : f32
    store %min, %out[%k5, %i] : f32
    %max = max %a, %b : f32
    store %max, %out[%k6, %i] : f32
    %minnum = minnum %a, %b : f32
    store %minnum, %out[%k7, %i] : f32
    %maxnum = maxnum %a, %b : f32
    store %maxnum, %out[%k8, %i] : f32
    %copysign = copysign %a, %b : f32
    store %copysign, %out[%k9, %i] : f32
    %fma = fma %a, %b, %a : f32
    store %fma, %out[%k10, %i] : f32
    %neg = neg %a : f32
    store %neg, %out[%k11, %i] : f32
    %abs = abs %a : f32
    store %abs, %out[%k12, %i] : f32
    %sqrt = sqrt %a : f32
    store %sqrt, %out[%k13, %i] : f32
    %floor = floor %a : f32
    store %floor, %out[%k14, %i] : f32
    %ceil = ceil %a : f32
    store %ceil, %out[%k15, %i] : f32
    %trunc = trunc %a : f32
    store %trunc, %out[%k16, %i] : f32
    %round = round %a : f32
    store %round, %out[%k17, %i] : f32
    %round_even = round_even %a : f32
    store %round_even, %out[%k18, %i] : f32
    %canonicalize = canonicalize %a : f32
    store %canonicalize, %out[%k19, %i] : f32
    %eq = eq %a, %b : f32
    store %eq, %tests[%k0, %i] : bool
    %ne = ne %a, %b : f32
    store %ne, %tests[%k1, %i] : bool
    %lt = lt %a, %b : f32
    store %lt, %tests[%k2, %i] : bool
    %le = le %a, %b : f32
    store %le, %tests[%k3, %i] : bool
    %gt = gt %a, %b : f32
    store %gt, %tests[%k4, %i] : bool
    %ge = ge %a, %b : f32
    store %ge, %tests[%k5, %i] : bool
    %is_nan = is_nan %a : f32
    store %is_nan, %tests[%k6, %i] : bool
    %is_inf = is_inf %a : f32
    store %is_inf, %tests[%k7, %i] : bool
    %is_finite = is_finite %a : f32
    store %is_finite, %tests[%k8, %i] : bool
    %is_normal = is_normal %a : f32
    store %is_normal, %tests[%k9, %i] : bool
    %is_subnormal = is_subnormal %a : f32
    store %is_subnormal, %tests[%k10, %i] : bool
    %sign_bit = sign_bit %a : f32
    store %sign_bit, %tests[%k11, %i] : bool
  }
  return %out, %tests : f32[?, ?], bool[?, ?]
}
