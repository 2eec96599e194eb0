// y[j] = a[j] * y[j - 1] + b[j] along each row, as a scan of affine maps. The
// combiner does not commute.
vyre.func @main(%a: u32[%m, %n], %b: u32[%m, %n], %y: write u32[%m, %n]) {
  map (%i) in (%m) {
    scan (%j) in (%n) {
      %scale = load %a[%i, %j] : u32
      %shift = load %b[%i, %j] : u32
      yield %scale, %shift : u32, u32
    } combine (%p, %q, %r, %s) {
      %scale = mul %p, %r : u32
      %moved = mul %q, %r : u32
      %shift = add %moved, %s : u32
      yield %scale, %shift : u32, u32
    } then (%j, %scale, %shift) {
      store %shift, %y[%i, %j] : u32
    }
  }
}
