// Printed by TrigFit.sollya, which says what each function is.

vyre.func @half_pi.f32() -> (f32, f32, f32) {
  %c0 = const 1.5707964 : f32
  %c1 = const -4.371139e-8 : f32
  %c2 = const -1.7151245e-15 : f32
  return %c0, %c1, %c2 : f32, f32, f32
}

vyre.func @two_over_pi.f32() -> (f32) {
  %c0 = const 0.63661975 : f32
  return %c0 : f32
}

vyre.func @two_over_pi_word.f32(%k: index) -> u32 {
  %words = array [
      0, 2734261102, 1313084713, 4230436817,
      4113882560, 3680671129, 1011060801, 4266746795] : u32
  %word = load %words[%k] : u32
  return %word : u32
}

vyre.func @sin_series.f32(%x: f32) -> f32 {
  %c0 = const -0.16666654 : f32
  %c1 = const 8.332102e-3 : f32
  %c2 = const -1.950686e-4 : f32
  %p1 = fma %c2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @cos_series.f32(%x: f32) -> f32 {
  %c0 = const 4.1666646e-2 : f32
  %c1 = const -1.3887292e-3 : f32
  %c2 = const 2.4428959e-5 : f32
  %p1 = fma %c2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @half_pi.f64() -> (f64, f64, f64) {
  %c0 = const 1.5707963267948966 : f64
  %c1 = const 6.123233995736766e-17 : f64
  %c2 = const -1.4973849048591698e-33 : f64
  return %c0, %c1, %c2 : f64, f64, f64
}

vyre.func @two_over_pi.f64() -> (f64) {
  %c0 = const 0.6366197723675814 : f64
  return %c0 : f64
}

vyre.func @two_over_pi_word.f64(%k: index) -> u64 {
  %words = array [
      0, 11743562013128004905, 18169587780923219392, 15808362127397457985,
      18325537948574664033, 13196794004601950944, 452944820249399836, 18311050168422213438,
      16754012890938950788, 16833452818741296705, 4148332274289687028, 11278244420634880059,
      2303758334597371919, 17235013589178936607, 7869616827067468215, 5712322887342352941,
      8441921394348257659, 4397547296490951402, 7780917995555872008, 6197850593633725355] : u64
  %word = load %words[%k] : u64
  return %word : u64
}

vyre.func @sin_series.f64(%x: f64) -> f64 {
  %c0 = const -0.1666666666666663 : f64
  %c1 = const 8.333333333321898e-3 : f64
  %c2 = const -1.9841269829431722e-4 : f64
  %c3 = const 2.7557313570498283e-6 : f64
  %c4 = const -2.5050740180718966e-8 : f64
  %c5 = const 1.589580555011928e-10 : f64
  %p4 = fma %c5, %x, %c4 : f64
  %p3 = fma %p4, %x, %c3 : f64
  %p2 = fma %p3, %x, %c2 : f64
  %p1 = fma %p2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}

vyre.func @cos_series.f64(%x: f64) -> f64 {
  %c0 = const 4.1666666666666595e-2 : f64
  %c1 = const -1.3888888888873322e-3 : f64
  %c2 = const 2.4801587288980358e-5 : f64
  %c3 = const -2.7557314208521055e-7 : f64
  %c4 = const 2.087570398210434e-9 : f64
  %c5 = const -1.1358664615619398e-11 : f64
  %p4 = fma %c5, %x, %c4 : f64
  %p3 = fma %p4, %x, %c3 : f64
  %p2 = fma %p3, %x, %c2 : f64
  %p1 = fma %p2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}
