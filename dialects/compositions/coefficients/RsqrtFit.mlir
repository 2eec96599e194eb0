// Printed by RsqrtFit.sollya, which says what each function is.

vyre.func @rsqrt_series.f32(%x: f32) -> f32 {
  %c0 = const 2.1023543 : f32
  %c1 = const -1.760927 : f32
  %c2 = const 0.6631521 : f32
  %p1 = fma %c2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @rsqrt_series.f64(%x: f64) -> f64 {
  %c0 = const 2.1023549702999533 : f64
  %c1 = const -1.7609286699388045 : f64
  %c2 = const 0.663153165922873 : f64
  %p1 = fma %c2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}
