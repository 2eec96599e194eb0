// Printed by ExpFit.sollya, which says what each function is.

vyre.func @ln2.f32() -> (f32, f32) {
  %c0 = const 0.6931472 : f32
  %c1 = const -1.9046542e-9 : f32
  return %c0, %c1 : f32, f32
}

vyre.func @log2e.f32() -> (f32) {
  %c0 = const 1.442695 : f32
  return %c0 : f32
}

vyre.func @exp_series.f32(%x: f32) -> f32 {
  %c0 = const 0.4999999 : f32
  %c1 = const 0.16666521 : f32
  %c2 = const 4.1668963e-2 : f32
  %c3 = const 8.368675e-3 : f32
  %c4 = const 1.3782504e-3 : f32
  %p3 = fma %c4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @exp2_series.f32(%x: f32) -> f32 {
  %c0 = const 0.6931472 : f32
  %c1 = const 0.24022645 : f32
  %c2 = const 5.550359e-2 : f32
  %c3 = const 9.618834e-3 : f32
  %c4 = const 1.3391302e-3 : f32
  %c5 = const 1.5241285e-4 : f32
  %p4 = fma %c5, %x, %c4 : f32
  %p3 = fma %p4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @ln2.f64() -> (f64, f64) {
  %c0 = const 0.6931471805599453 : f64
  %c1 = const 2.3190468138462996e-17 : f64
  return %c0, %c1 : f64, f64
}

vyre.func @log2e.f64() -> (f64) {
  %c0 = const 1.4426950408889634 : f64
  return %c0 : f64
}

vyre.func @exp_series.f64(%x: f64) -> f64 {
  %c0 = const 0.5000000000000011 : f64
  %c1 = const 0.16666666666666424 : f64
  %c2 = const 4.1666666666526936e-2 : f64
  %c3 = const 8.333333333487038e-3 : f64
  %c4 = const 1.3888888944362959e-3 : f64
  %c5 = const 1.9841269522593606e-4 : f64
  %c6 = const 2.480149241561448e-5 : f64
  %c7 = const 2.7557572053642805e-6 : f64
  %c8 = const 2.763047317936012e-7 : f64
  %c9 = const 2.500461181441392e-8 : f64
  %p8 = fma %c9, %x, %c8 : f64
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

vyre.func @exp2_series.f64(%x: f64) -> f64 {
  %c0 = const 0.6931471805599453 : f64
  %c1 = const 0.24022650695910136 : f64
  %c2 = const 5.550410866482233e-2 : f64
  %c3 = const 9.618129107592587e-3 : f64
  %c4 = const 1.3333558146358634e-3 : f64
  %c5 = const 1.5403530458754546e-4 : f64
  %c6 = const 1.5252733828893394e-5 : f64
  %c7 = const 1.3215434563163575e-6 : f64
  %c8 = const 1.0178076598309422e-7 : f64
  %c9 = const 7.07389418114821e-9 : f64
  %c10 = const 4.451517989957185e-10 : f64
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
