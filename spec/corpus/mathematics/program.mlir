// The mathematical functions, one to a row, in `f32` and `f64`.
vyre.func @table_f32(%x: f32[%n], %y: f32[%n]) -> f32[?, ?] {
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
  %rows = const 13 : index
  %out = alloc [%rows, %n] : f32
  map (%i) in (%n) {
    %a = load %x[%i] : f32
    %b = load %y[%i] : f32
    %exp = exp %a : f32
    store %exp, %out[%k0, %i] : f32
    %exp2 = exp2 %a : f32
    store %exp2, %out[%k1, %i] : f32
    %log = log %a : f32
    store %log, %out[%k2, %i] : f32
    %log2 = log2 %a : f32
    store %log2, %out[%k3, %i] : f32
    %sin = sin %a : f32
    store %sin, %out[%k4, %i] : f32
    %cos = cos %a : f32
    store %cos, %out[%k5, %i] : f32
    %tan = tan %a : f32
    store %tan, %out[%k6, %i] : f32
    %tanh = tanh %a : f32
    store %tanh, %out[%k7, %i] : f32
    %erf = erf %a : f32
    store %erf, %out[%k8, %i] : f32
    %rsqrt = rsqrt %a : f32
    store %rsqrt, %out[%k9, %i] : f32
    %sigmoid = sigmoid %a : f32
    store %sigmoid, %out[%k10, %i] : f32
    %atan2 = atan2 %a, %b : f32
    store %atan2, %out[%k11, %i] : f32
    %pow = pow %a, %b : f32
    store %pow, %out[%k12, %i] : f32
  }
  return %out : f32[?, ?]
}

vyre.func @table_f64(%x: f64[%n], %y: f64[%n]) -> f64[?, ?] {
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
  %rows = const 13 : index
  %out = alloc [%rows, %n] : f64
  map (%i) in (%n) {
    %a = load %x[%i] : f64
    %b = load %y[%i] : f64
    %exp = exp %a : f64
    store %exp, %out[%k0, %i] : f64
    %exp2 = exp2 %a : f64
    store %exp2, %out[%k1, %i] : f64
    %log = log %a : f64
    store %log, %out[%k2, %i] : f64
    %log2 = log2 %a : f64
    store %log2, %out[%k3, %i] : f64
    %sin = sin %a : f64
    store %sin, %out[%k4, %i] : f64
    %cos = cos %a : f64
    store %cos, %out[%k5, %i] : f64
    %tan = tan %a : f64
    store %tan, %out[%k6, %i] : f64
    %tanh = tanh %a : f64
    store %tanh, %out[%k7, %i] : f64
    %erf = erf %a : f64
    store %erf, %out[%k8, %i] : f64
    %rsqrt = rsqrt %a : f64
    store %rsqrt, %out[%k9, %i] : f64
    %sigmoid = sigmoid %a : f64
    store %sigmoid, %out[%k10, %i] : f64
    %atan2 = atan2 %a, %b : f64
    store %atan2, %out[%k11, %i] : f64
    %pow = pow %a, %b : f64
    store %pow, %out[%k12, %i] : f64
  }
  return %out : f64[?, ?]
}

vyre.func @main(%x32: f32[%m], %y32: f32[%m], %x64: f64[%n], %y64: f64[%n])
    -> (f32[?, ?], f64[?, ?]) {
  %single = call @table_f32(%x32, %y32) : (f32[?], f32[?]) -> f32[?, ?]
  %double = call @table_f64(%x64, %y64) : (f64[?], f64[?]) -> f64[?, ?]
  return %single, %double : f32[?, ?], f64[?, ?]
}
