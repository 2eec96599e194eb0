// Printed by TanhFit.sollya, which says what each function is.

vyre.func @tanh_series.f32(%x: f32) -> f32 {
  %c0 = const -0.33333296 : f32
  %c1 = const 0.13332348 : f32
  %c2 = const -5.387999e-2 : f32
  %c3 = const 2.1487197e-2 : f32
  %c4 = const -7.946886e-3 : f32
  %c5 = const 2.30192e-3 : f32
  %c6 = const -3.5860704e-4 : f32
  %p5 = fma %c6, %x, %c5 : f32
  %p4 = fma %p5, %x, %c4 : f32
  %p3 = fma %p4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @tanh_ratio.f32(%x: f32) -> f32 {
  %c0 = const -1.9999985 : f32
  %c1 = const 1.999836 : f32
  %c2 = const -1.9943258 : f32
  %c3 = const 1.9128464 : f32
  %c4 = const -1.3659402 : f32
  %p3 = fma %c4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @tanh_series.f64(%x: f64) -> f64 {
  %c0 = const -0.33333333333332943 : f64
  %c1 = const 0.1333333333329275 : f64
  %c2 = const -5.396825395339559e-2 : f64
  %c3 = const 2.186948825940754e-2 : f64
  %c4 = const -8.863232448244553e-3 : f64
  %c5 = const 3.5921055872989672e-3 : f64
  %c6 = const -1.4557212538550987e-3 : f64
  %c7 = const 5.896184851964085e-4 : f64
  %c8 = const -2.38043464452391e-4 : f64
  %c9 = const 9.476759336174886e-5 : f64
  %c10 = const -3.608602516047572e-5 : f64
  %c11 = const 1.234089837239384e-5 : f64
  %c12 = const -3.419473437372919e-6 : f64
  %c13 = const 6.544366918284433e-7 : f64
  %c14 = const -6.268561658450401e-8 : f64
  %p13 = fma %c14, %x, %c13 : f64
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

vyre.func @tanh_ratio.f64(%x: f64) -> f64 {
  %c0 = const -1.9999999999999938 : f64
  %c1 = const 1.9999999999973428 : f64
  %c2 = const -1.999999999604922 : f64
  %c3 = const 1.9999999706395082 : f64
  %c4 = const -1.9999987281538583 : f64
  %c5 = const 1.9999652033954731 : f64
  %c6 = const -1.9993724013313816 : f64
  %c7 = const 1.9923990983231425 : f64
  %c8 = const -1.9383161374985372 : f64
  %c9 = const 1.672638571134613 : f64
  %c10 = const -0.9235326866477005 : f64
  %p9 = fma %c10, %x, %c9 : f64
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
