// Steps of softened gravity in the plane: a sequential loop around parallel forms.
vyre.func @main(%steps: index, %dt: f64, %mass: f64[%n],
                %x: read_write f64[%n], %y: read_write f64[%n],
                %vx: read_write f64[%n], %vy: read_write f64[%n]) {
  %zero = const 0 : index
  %softening = const 0.01 : f64
  for %step = %zero to %steps {
    pairwise (%i, %j) in (%n) into(%vx, %vy : f64[?], f64[?]) {
      %xi = load %x[%i] : f64
      %xj = load %x[%j] : f64
      %yi = load %y[%i] : f64
      %yj = load %y[%j] : f64
      %mi = load %mass[%i] : f64
      %mj = load %mass[%j] : f64
      %dx = sub %xj, %xi : f64
      %dy = sub %yj, %yi : f64
      %partial = fma %dx, %dx, %softening : f64
      %square = fma %dy, %dy, %partial : f64
      %distance = sqrt %square : f64
      %cube = mul %square, %distance : f64
      %strength = div %dt, %cube : f64
      %on_i = mul %strength, %mj : f64
      %pull_j = mul %strength, %mi : f64
      %on_j = neg %pull_j : f64
      %ix = mul %on_i, %dx : f64
      %iy = mul %on_i, %dy : f64
      %jx = mul %on_j, %dx : f64
      %jy = mul %on_j, %dy : f64
      yield %ix, %iy, %jx, %jy : f64, f64, f64, f64
    } combine (%ax, %ay, %bx, %by) {
      %sx = add %ax, %bx : f64
      %sy = add %ay, %by : f64
      yield %sx, %sy : f64, f64
    }
    map (%i) in (%n) {
      %px = load %x[%i] : f64
      %py = load %y[%i] : f64
      %ux = load %vx[%i] : f64
      %uy = load %vy[%i] : f64
      %qx = fma %ux, %dt, %px : f64
      %qy = fma %uy, %dt, %py : f64
      store %qx, %x[%i] : f64
      store %qy, %y[%i] : f64
    }
  }
}
