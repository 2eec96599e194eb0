// Printed by LogFit.sollya, which says what each function is.

vyre.func @ln2.f32() -> (f32) {
  %c0 = const 0.6931472 : f32
  return %c0 : f32
}

vyre.func @log2e.f32() -> (f32) {
  %c0 = const 1.442695 : f32
  return %c0 : f32
}

vyre.func @log_series.f32(%x: f32) -> f32 {
  %c0 = const -0.49999988 : f32
  %c1 = const 0.33333325 : f32
  %c2 = const -0.250016 : f32
  %c3 = const 0.20002003 : f32
  %c4 = const -0.16608766 : f32
  %c5 = const 0.14181134 : f32
  %c6 = const -0.13244563 : f32
  %c7 = const 0.12909093 : f32
  %c8 = const -7.623976e-2 : f32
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

vyre.func @log2_series.f32(%x: f32) -> f32 {
  %c0 = const 1.9262497e-8 : f32
  %c1 = const -0.72134733 : f32
  %c2 = const 0.4808982 : f32
  %c3 = const -0.36069787 : f32
  %c4 = const 0.28857023 : f32
  %c5 = const -0.23959637 : f32
  %c6 = const 0.20454118 : f32
  %c7 = const -0.19115251 : f32
  %c8 = const 0.18655115 : f32
  %c9 = const -0.11020642 : f32
  %p8 = fma %c9, %x, %c8 : f32
  %p7 = fma %p8, %x, %c7 : f32
  %p6 = fma %p7, %x, %c6 : f32
  %p5 = fma %p6, %x, %c5 : f32
  %p4 = fma %p5, %x, %c4 : f32
  %p3 = fma %p4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @ln2.f64() -> (f64) {
  %c0 = const 0.6931471805599453 : f64
  return %c0 : f64
}

vyre.func @log2e.f64() -> (f64) {
  %c0 = const 1.4426950408889634 : f64
  return %c0 : f64
}

vyre.func @log_series.f64(%x: f64) -> f64 {
  %c0 = const -0.5 : f64
  %c1 = const 0.33333333333333504 : f64
  %c2 = const -0.249999999999991 : f64
  %c3 = const 0.19999999999932805 : f64
  %c4 = const -0.16666666666864938 : f64
  %c5 = const 0.14285714295114538 : f64
  %c6 = const -0.12499999987204288 : f64
  %c7 = const 0.11111110455977678 : f64
  %c8 = const -0.10000000105190536 : f64
  %c9 = const 9.090935030581822e-2 : f64
  %c10 = const -8.333354252739743e-2 : f64
  %c11 = const 7.691694662523077e-2 : f64
  %c12 = const -7.141847179168063e-2 : f64
  %c13 = const 6.675223705210734e-2 : f64
  %c14 = const -6.271386607043573e-2 : f64
  %c15 = const 5.8189153140864265e-2 : f64
  %c16 = const -5.318366869243106e-2 : f64
  %c17 = const 5.4016603162543475e-2 : f64
  %c18 = const -6.288548506647679e-2 : f64
  %c19 = const 5.745321580951787e-2 : f64
  %c20 = const -2.459160956067292e-2 : f64
  %p19 = fma %c20, %x, %c19 : f64
  %p18 = fma %p19, %x, %c18 : f64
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

vyre.func @log2_series.f64(%x: f64) -> f64 {
  %c0 = const 1.880032701657804e-17 : f64
  %c1 = const -0.7213475204444818 : f64
  %c2 = const 0.480898346962991 : f64
  %c3 = const -0.36067376022218983 : f64
  %c4 = const 0.2885390081766976 : f64
  %c5 = const -0.2404491734893453 : f64
  %c6 = const 0.2060992917030124 : f64
  %c7 = const -0.18033687960304295 : f64
  %c8 = const 0.16029943883309156 : f64
  %c9 = const -0.14426951752339073 : f64
  %c10 = const 0.13115449585201205 : f64
  %c11 = const -0.12022462383050361 : f64
  %c12 = const 0.11096703086816669 : f64
  %c13 = const -0.10303863856541497 : f64
  %c14 = const 9.631354026411695e-2 : f64
  %c15 = const -9.044966536216263e-2 : f64
  %c16 = const 8.385000508388356e-2 : f64
  %c17 = const -7.682017927084624e-2 : f64
  %c18 = const 7.84534062618705e-2 : f64
  %c19 = const -9.080465119682396e-2 : f64
  %c20 = const 8.171167668985206e-2 : f64
  %c21 = const -3.445047773702184e-2 : f64
  %p20 = fma %c21, %x, %c20 : f64
  %p19 = fma %p20, %x, %c19 : f64
  %p18 = fma %p19, %x, %c18 : f64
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
