// Printed by PowFit.sollya, which says what each function is.

vyre.func @twelfth.f32() -> (f32) {
  %c0 = const 8.3333336e-2 : f32
  return %c0 : f32
}

vyre.func @short_ln2.f32() -> (f32, f32) {
  %c0 = const 0.69314575 : f32
  %c1 = const 1.4286068e-6 : f32
  return %c0, %c1 : f32, f32
}

vyre.func @atanh_series.f32(%x: f32) -> f32 {
  %c0 = const -3.754491e-9 : f32
  %c1 = const 1.25001045e-2 : f32
  %c2 = const 2.2294805e-3 : f32
  %c3 = const 4.605758e-4 : f32
  %p2 = fma %c3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @twelfth.f64() -> (f64) {
  %c0 = const 8.333333333333333e-2 : f64
  return %c0 : f64
}

vyre.func @short_ln2.f64() -> (f64, f64) {
  %c0 = const 0.6931471805598903 : f64
  %c1 = const 5.497923018708371e-14 : f64
  return %c0, %c1 : f64, f64
}

vyre.func @atanh_series.f64(%x: f64) -> f64 {
  %c0 = const -2.471486194421094e-18 : f64
  %c1 = const 1.2500000000001949e-2 : f64
  %c2 = const 2.232142856960059e-3 : f64
  %c3 = const 4.340277860632262e-4 : f64
  %c4 = const 8.877820160824778e-5 : f64
  %c5 = const 1.878306872417526e-5 : f64
  %c6 = const 4.043619957067619e-6 : f64
  %c7 = const 1.0109874654495353e-6 : f64
  %p6 = fma %c7, %x, %c6 : f64
  %p5 = fma %p6, %x, %c5 : f64
  %p4 = fma %p5, %x, %c4 : f64
  %p3 = fma %p4, %x, %c3 : f64
  %p2 = fma %p3, %x, %c2 : f64
  %p1 = fma %p2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}
