// c += a * transpose(b) in the sequential order, the second moments of long
// columns in the blocked order, and a min-plus product with a combiner of its own.
vyre.func @main(%a: f32[%m, %k], %b: f32[%n, %k], %c: read_write f32[%m, %n],
                %samples: f32[%count, %d], %moments: write f32[%d, %d],
                %paths: write f32[%m, %n]) {
  %zero = const 0.0 : f32
  %far = const inf : f32
  %turned = transpose %b axes [1, 0] : f32[?, ?]
  map (%i, %j) in (%m, %n) {
    %old = load %c[%i, %j] : f32
    %new = contract sequential (%p) in (%k) init(%old : f32) {
      %x = load %a[%i, %p] : f32
      %y = load %turned[%p, %j] : f32
      yield %x, %y : f32, f32
    } fused
    store %new, %c[%i, %j] : f32
  }
  map (%i, %j) in (%d, %d) {
    %moment = contract blocked (%p) in (%count) init(%zero : f32) {
      %x = load %samples[%p, %i] : f32
      %y = load %samples[%p, %j] : f32
      yield %x, %y : f32, f32
    } fused
    store %moment, %moments[%i, %j] : f32
  }
  map (%i, %j) in (%m, %n) {
    %shortest = contract sequential (%p) in (%k) init(%far : f32) {
      %x = load %a[%i, %p] : f32
      %y = load %b[%j, %p] : f32
      %length = add %x, %y : f32
      yield %length : f32
    } combine (%left, %right) {
      %lesser = min %left, %right : f32
      yield %lesser : f32
    }
    store %shortest, %paths[%i, %j] : f32
  }
}
