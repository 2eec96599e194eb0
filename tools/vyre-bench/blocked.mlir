// The second moments of 32 features in the `blocked` order, spelled out so that
// the block's size can vary. docs/benchmarks.md has what it showed.
vyre.func @moments(%block: index, %x: f32[%n, 32], %out: write f32[32, 32]) {
  %zero = const 0.0 : f32
  %features = const 32 : index
  %blocks = div %n, %block : index
  %partial = alloc [%blocks, %features, %features] : f32
  map (%b, %i, %j) in (%blocks, %features, %features) {
    %first = mul %b, %block : index
    %sum = contract sequential (%k) in (%block) init(%zero : f32) {
      %row = add %first, %k : index
      %p = load %x[%row, %i] : f32
      %q = load %x[%row, %j] : f32
      yield %p, %q : f32, f32
    } fused
    store %sum, %partial[%b, %i, %j] : f32
  }
  map (%i, %j) in (%features, %features) {
    %total = reduce adjacent (%b) in (%blocks) init(%zero : f32) {
      %sum = load %partial[%b, %i, %j] : f32
      yield %sum : f32
    } combine (%left, %right) {
      %both = add %left, %right : f32
      yield %both : f32
    }
    store %total, %out[%i, %j] : f32
  }
}
