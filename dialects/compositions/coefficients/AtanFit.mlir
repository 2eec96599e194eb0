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
  %c1 = const 0.1999999999996625 : f64
  %c2 = const -0.1428571429635809 : f64
  %c3 = const 0.11111114679922271 : f64
  %c4 = const -9.091288784795461e-2 : f64
  %c5 = const 7.711372898103609e-2 : f64
  %c6 = const -7.19321261566489e-2 : f64
  %c7 = const 0.14694742969461053 : f64
  %c8 = const -1.0085944682473904 : f64
  %c9 = const 7.097142383821885 : f64
  %c10 = const -36.58905116302772 : f64
  %c11 = const 136.31334561521385 : f64
  %c12 = const -370.70564835298813 : f64
  %c13 = const 739.8240454864098 : f64
  %c14 = const -1080.4761373199167 : f64
  %c15 = const 1139.645441231334 : f64
  %c16 = const -844.0986783129401 : f64
  %c17 = const 416.09468826397836 : f64
  %c18 = const -122.49072558940352 : f64
  %c19 = const 16.2834336392922 : f64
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
