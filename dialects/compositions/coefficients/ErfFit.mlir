// Printed by ErfFit.sollya, which says what each function is.

vyre.func @erf_limit.f32() -> (f32) {
  %c0 = const 4.0 : f32
  return %c0 : f32
}

vyre.func @erf_series.f32(%x: f32) -> f32 {
  %c0 = const 0.12837917 : f32
  %c1 = const -0.37612626 : f32
  %c2 = const 0.11283583 : f32
  %c3 = const -2.6853692e-2 : f32
  %c4 = const 5.1880744e-3 : f32
  %c5 = const -8.007889e-4 : f32
  %c6 = const 7.846173e-5 : f32
  %p5 = fma %c6, %x, %c5 : f32
  %p4 = fma %p5, %x, %c4 : f32
  %p3 = fma %p4, %x, %c3 : f32
  %p2 = fma %p3, %x, %c2 : f32
  %p1 = fma %p2, %x, %c1 : f32
  %p0 = fma %p1, %x, %c0 : f32
  return %p0 : f32
}

vyre.func @erfc_root.f32(%x: f32) -> f32 {
  %c0 = const 0.39660966 : f32
  %c1 = const -0.5233222 : f32
  %c2 = const 0.17810887 : f32
  %c3 = const 6.016981e-2 : f32
  %c4 = const -4.6058625e-2 : f32
  %c5 = const -5.1328707e-3 : f32
  %c6 = const 1.1001703e-2 : f32
  %c7 = const -3.1967303e-3 : f32
  %c8 = const 1.442713e-4 : f32
  %c9 = const 8.100816e-5 : f32
  %c10 = const -1.0942418e-5 : f32
  %p9 = fma %c10, %x, %c9 : f32
  %p8 = fma %p9, %x, %c8 : f32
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

vyre.func @erf_limit.f64() -> (f64) {
  %c0 = const 6.0 : f64
  return %c0 : f64
}

vyre.func @erf_series.f64(%x: f64) -> f64 {
  %c0 = const 0.12837916709551256 : f64
  %c1 = const -0.3761263890318346 : f64
  %c2 = const 0.11283791670942668 : f64
  %c3 = const -2.6866170642933267e-2 : f64
  %c4 = const 5.2239776049508215e-3 : f64
  %c5 = const -8.54832588244731e-4 : f64
  %c6 = const 1.20552923664167e-4 : f64
  %c7 = const -1.4924691776601541e-5 : f64
  %c8 = const 1.6446904371860057e-6 : f64
  %c9 = const -1.6204733000644746e-7 : f64
  %c10 = const 1.370470581236866e-8 : f64
  %c11 = const -7.768631603009701e-10 : f64
  %p10 = fma %c11, %x, %c10 : f64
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

vyre.func @erfc_root.f64(%x: f64) -> f64 {
  %c0 = const 0.3966096406421371 : f64
  %c1 = const -0.5233199787434688 : f64
  %c2 = const 0.17806387288007813 : f64
  %c3 = const 6.051239507626543e-2 : f64
  %c4 = const -4.734710306822063e-2 : f64
  %c5 = const -2.4216890144035472e-3 : f64
  %c6 = const 7.6308392114453226e-3 : f64
  %c7 = const -7.253874900385759e-4 : f64
  %c8 = const -8.173508573745657e-4 : f64
  %c9 = const 1.7020951713530433e-4 : f64
  %c10 = const 6.0381163519256834e-5 : f64
  %c11 = const -2.0837678239913743e-5 : f64
  %c12 = const -2.363746890267599e-6 : f64
  %c13 = const 1.0370940327918589e-6 : f64
  %c14 = const 6.552401846404989e-7 : f64
  %c15 = const -5.074374196197187e-7 : f64
  %c16 = const 2.2413254126742817e-7 : f64
  %c17 = const -9.697680141318887e-8 : f64
  %c18 = const 3.8744358808612394e-8 : f64
  %c19 = const -1.2245663940057968e-8 : f64
  %c20 = const 2.9003771788799893e-9 : f64
  %c21 = const -5.1013188510049e-10 : f64
  %c22 = const 6.622840206096287e-11 : f64
  %c23 = const -6.234027279703234e-12 : f64
  %c24 = const 4.0914778050182974e-13 : f64
  %c25 = const -1.7336144548335242e-14 : f64
  %c26 = const 4.032384073361757e-16 : f64
  %c27 = const -3.2814373669204537e-18 : f64
  %p26 = fma %c27, %x, %c26 : f64
  %p25 = fma %p26, %x, %c25 : f64
  %p24 = fma %p25, %x, %c24 : f64
  %p23 = fma %p24, %x, %c23 : f64
  %p22 = fma %p23, %x, %c22 : f64
  %p21 = fma %p22, %x, %c21 : f64
  %p20 = fma %p21, %x, %c20 : f64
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
