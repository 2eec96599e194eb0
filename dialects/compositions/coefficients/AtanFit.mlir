// Printed by AtanFit.sollya, which says what each function is.

vyre.func @half_pi.f32() -> (f32, f32) {
  %c0 = const 1.5707964 : f32
  %c1 = const -4.371139e-8 : f32
  return %c0, %c1 : f32, f32
}

vyre.func @atan_series.f32(%x: f32) -> f32 {
  %c0 = const -0.333333 : f32
  %c1 = const 0.19998536 : f32
  %c2 = const -0.14264126 : f32
  %c3 = const 0.109516546 : f32
  %c4 = const -8.402056e-2 : f32
  %c5 = const 5.79358e-2 : f32
  %c6 = const -3.1157766e-2 : f32
  %c7 = const 1.0904537e-2 : f32
  %c8 = const -1.791502e-3 : f32
  %p7 = fma %c8, %x, %c7 : f32
  %p6 = fma %p7, %x, %c6 : f32
  %p5 = fma %p6, %x, %c5 : f32
  %p4 = fma %p5, %x, %c4 : f32
  %p3 = fma %p4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @half_pi.f64() -> (f64, f64) {
  %c0 = const 1.5707963267948966 : f64
  %c1 = const 6.123233995736766e-17 : f64
  return %c0, %c1 : f64, f64
}

vyre.func @atan_series.f64(%x: f64) -> f64 {
  %c0 = const -0.3333333333333307 : f64
  %c1 = const 0.19999999999951756 : f64
  %c2 = const -0.1428571428258855 : f64
  %c3 = const 0.1111111100735493 : f64
  %c4 = const -9.090907008003227e-2 : f64
  %c5 = const 7.692279891000552e-2 : f64
  %c6 = const -6.666404438129865e-2 : f64
  %c7 = const 5.8805298846729526e-2 : f64
  %c8 = const -5.2535270812955864e-2 : f64
  %c9 = const 4.7223492737180406e-2 : f64
  %c10 = const -4.2192457555029254e-2 : f64
  %c11 = const 3.6643201134804834e-2 : f64
  %c12 = const -2.99058087635479e-2 : f64
  %c13 = const 2.1987149042429332e-2 : f64
  %c14 = const -1.3902640588944897e-2 : f64
  %c15 = const 7.19792575897647e-3 : f64
  %c16 = const -2.885627889651036e-3 : f64
  %c17 = const 8.315652318609962e-4 : f64
  %c18 = const -1.5221219870193814e-4 : f64
  %c19 = const 1.3230091772371405e-5 : f64
  %p18 = fma %c19, %x, %c18 : f64
  %p17 = fma %p18, %x, %c17 : f64
  %p16 = fma %p17, %x, %c16 : f64
  %p15 = fma %p16, %x, %c15 : f64
  %p14 = fma %p15, %x, %c14 : f64
  %p13 = fma %p14, %x, %c13 : f64
  %p12 = fma %p13, %x, %c12 : f64
  %p11 = fma %p12, %x, %c11 : f64
  %p10 = fma %p11, %x, %c10 : f64
  %p9 = fma %p10, %x, %c9 : f64
  %p8 = fma %p9, %x, %c8 : f64
  %p7 = fma %p8, %x, %c7 : f64
  %p6 = fma %p7, %x, %c6 : f64
  %p5 = fma %p6, %x, %c5 : f64
  %p4 = fma %p5, %x, %c4 : f64
  %p3 = fma %p4, %x, %c3 : f64
  %p2 = fma %p3, %x, %c2 : f64
  %p1 = fma %p2, %x, %c1 : f64
  %p0 = fma %p1, %x, %c0 : f64
  return %p0 : f64
}
