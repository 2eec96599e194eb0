// A sum of each order that `reassociate` gives: a guarded total beside a store, a running sum, column
// sums, a Gram matrix, sums at positions from data, and a matrix product that stays as written.
module attributes {vyre.allow = ["reassociate", "contract"]} {
  vyre.func @main(%x: f32[%n, %d], %to: index[%n], %y: read_write f32[%n], %running: write f32[%n],
                  %columns: read_write f32[%d], %gram: read_write f32[%d, %d],
                  %groups: read_write f32[?, %d], %product: read_write f32[%d, %d],
                  %w: f32[%n, %d]) -> f32 {
    %c0 = const 0 : index
    %f32_0 = const 0.0 : f32
    %f32_1 = const 1.0 : f32
    %total = for %i = %c0 to %n carry(%s = %f32_0 : f32) {
      %0 = load %y[%i] : f32
      %1 = load %x[%i, %c0] : f32
      %v = mul %0, %1 : f32
      store %v, %y[%i] : f32
      %2 = gt %v, %f32_0 : f32
      %3 = sub %s, %v : f32
      %4 = select %2, %3, %s : f32
      yield %4 : f32
    }
    %last = for %i = %c0 to %n carry(%s = %f32_1 : f32) {
      %5 = load %y[%i] : f32
      %t = add %s, %5 : f32
      store %t, %running[%i] : f32
      yield %t : f32
    }
    for %i = %c0 to %n {
      for %a = %c0 to %d {
        %6 = load %x[%i, %a] : f32
        %7 = load %columns[%a] : f32
        %8 = add %7, %6 : f32
        store %8, %columns[%a] : f32
        %9 = load %to[%i] : index
        %10 = load %x[%i, %a] : f32
        %11 = load %groups[%9, %a] : f32
        %12 = add %11, %10 : f32
        store %12, %groups[%9, %a] : f32
        for %b = %c0 to %d {
          %13 = load %x[%i, %a] : f32
          %14 = load %x[%i, %b] : f32
          %15 = mul %13, %14 : f32
          %16 = load %gram[%a, %b] : f32
          %17 = add %16, %15 : f32
          store %17, %gram[%a, %b] : f32
          %18 = load %x[%i, %a] : f32
          %19 = load %w[%i, %b] : f32
          %20 = mul %18, %19 : f32
          %21 = load %product[%a, %b] : f32
          %22 = add %21, %20 : f32
          store %22, %product[%a, %b] : f32
        }
      }
    }
    return %total : f32
  }
}
