// Printed by SigmoidFit.sollya, which says what each function is.

vyre.func @reciprocal_estimate.f32(%x: f32) -> f32 {
  %c0 = const 0.99970263 : f32
  %c1 = const -0.9848348 : f32
  %c2 = const 0.8658929 : f32
  %c3 = const -0.53285664 : f32
  %c4 = const 0.15224458 : f32
  %p3 = fma %c4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @reciprocal_estimate.f64(%x: f64) -> f64 {
  %c0 = const 0.9997026464466517 : f64
  %c1 = const -0.9848349687780731 : f64
  %c2 = const 0.865893547428434 : f64
  %c3 = const -0.5328575676483288 : f64
  %c4 = const 0.15224501932799026 : f64
  %p3 = fma %c4, %x, %c3 : f64
  %p2 = fma %p3, %x, %c2 : f64
  %p1 = fma %p2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}
