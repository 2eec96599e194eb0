// CASE: matmul.linalg
// KINDS: Fill Matmul
// SAYS: Matmul(left: a, right: b, output: c)
!M = memref<?x?xf32>
func.func @f(%a: !M, %b: !M, %c: !M) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : !M)
  linalg.matmul ins(%a, %b : !M, !M) outs(%c : !M)
  return
}
// -----
// CASE: batch_matmul.linalg
// KINDS: BatchMatmul
// SAYS: [batch: 2, rows: 3, columns: 5, depth: 4]
func.func @f(%a: memref<2x3x4xi8>, %b: memref<2x4x5xi8>, %c: memref<2x3x5xi32>) {
  linalg.batch_matmul ins(%a, %b : memref<2x3x4xi8>, memref<2x4x5xi8>) outs(%c : memref<2x3x5xi32>)
  return
}
// -----
// CASE: matmul_of_views.linalg
// KINDS: Matmul
!M = memref<?x?xf32>
!T = memref<?x?xf32, strided<[1, ?]>>
func.func @f(%a: !M, %b: !M, %c: !M) {
  %t = memref.transpose %b (i, j) -> (j, i) : !M to !T
  linalg.matmul ins(%a, %t : !M, !T) outs(%c : !M)
  return
}
// -----
// CASE: dot.linalg
// KINDS: Dot
// EXACT:
func.func @f(%x: memref<?xf32>, %y: memref<?xf32>, %sum: memref<f32>) {
  linalg.dot ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%sum : memref<f32>)
  return
}
// -----
// CASE: convolution.linalg
// KINDS: Stencil
func.func @f(%x: memref<6x7xf32>, %w: memref<3x3xf32>, %y: memref<4x5xf32>) {
  linalg.conv_2d ins(%x, %w : memref<6x7xf32>, memref<3x3xf32>) outs(%y : memref<4x5xf32>)
  return
}
// -----
// CASE: softmax.linalg
// KINDS: Softmax
func.func @f(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.softmax dimension(1) ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}
// -----
// CASE: rms_norm.linalg
// KINDS: RmsNorm
// SAYS: {epsilon: 0.001}
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
!M = memref<3x5xf32>
func.func @f(%x: !M, %w: memref<5xf32>, %y: !M) {
  %zero = arith.constant 0.0 : f32
  %fifth = arith.constant 0.2 : f32
  %epsilon = arith.constant 0.001 : f32
  %two = arith.constant 2 : i64
  %squares = memref.alloc() : !M
  %sums = memref.alloc() : memref<3xf32>
  linalg.map ins(%x : !M) outs(%squares : !M) (%v: f32, %unused: f32) {
    %square = math.fpowi %v, %two : f32, i64
    linalg.yield %square : f32
  }
  linalg.fill ins(%zero : f32) outs(%sums : memref<3xf32>)
  linalg.reduce { arith.addf } ins(%squares : !M) outs(%sums : memref<3xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#each, #row, #column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums, %w : !M, memref<3xf32>, memref<5xf32>) outs(%y : !M) {
  ^bb0(%v: f32, %sum: f32, %gain: f32, %unused: f32):
    %mean = arith.mulf %sum, %fifth : f32
    %guarded = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %guarded : f32
    %normal = arith.mulf %v, %scale : f32
    %result = arith.mulf %normal, %gain : f32
    linalg.yield %result : f32
  }
  return
}
// -----
// CASE: swiglu.linalg
// KINDS: SwiGlu
!V = memref<?xf32>
func.func @f(%g: !V, %u: !V, %y: !V) {
  %one = arith.constant 1.0 : f32
  linalg.negf ins(%g : !V) outs(%y : !V)
  linalg.exp ins(%y : !V) outs(%y : !V)
  linalg.map ins(%g, %y : !V, !V) outs(%y : !V) (%gate: f32, %decay: f32, %unused: f32) {
    %divisor = arith.addf %one, %decay : f32
    %swish = arith.divf %gate, %divisor : f32
    linalg.yield %swish : f32
  }
  linalg.mul ins(%y, %u : !V, !V) outs(%y : !V)
  return
}
// -----
// CASE: histogram.parallel
// KINDS: Histogram
func.func @f(%keys: memref<?xi8>, %counts: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : memref<?xi8>
  scf.forall (%i) in (%n) {
    %key = memref.load %keys[%i] : memref<?xi8>
    %bin = arith.index_castui %key : i8 to index
    %old = memref.atomic_rmw addi %one, %counts[%bin] : (i32, memref<256xi32>) -> i32
  }
  return
}
// -----
// CASE: matmul.i32_counters
// KINDS: Matmul
func.func @f(%n: i32, %a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 : i32 {
    scf.for %j = %c0 to %n step %c1 : i32 {
      %total = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 : i32 {
        %ik = func.call @at(%i, %k, %n) : (i32, i32, i32) -> index
        %kj = func.call @at(%k, %j, %n) : (i32, i32, i32) -> index
        %x = memref.load %a[%ik] : memref<?xf32>
        %y = memref.load %b[%kj] : memref<?xf32>
        %next = math.fma %x, %y, %sum : f32
        scf.yield %next : f32
      }
      %ij = func.call @at(%i, %j, %n) : (i32, i32, i32) -> index
      memref.store %total, %c[%ij] : memref<?xf32>
    }
  }
  return
}
func.func private @at(%row: i32, %column: i32, %n: i32) -> index {
  %start = arith.muli %row, %n : i32
  %position = arith.addi %start, %column : i32
  %index = arith.index_cast %position : i32 to index
  return %index : index
}
// -----
// CASE: stencil.swapped_buffers
// KINDS: Stencil Stencil
!V = memref<9xf32>
func.func @f(%a: !V, %b: !V) {
  %r:2 = affine.for %t = 0 to 3 iter_args(%old = %a, %new = %b) -> (!V, !V) {
    affine.parallel (%i) = (1) to (8) {
      %left = affine.load %old[%i - 1] : !V
      %right = affine.load %old[%i + 1] : !V
      %sum = arith.addf %left, %right : f32
      affine.store %sum, %new[%i] : !V
    }
    affine.yield %new, %old : !V, !V
  }
  return
}
// -----
// CASE: argmax_with_its_maximum.linalg
// KINDS: Argmax
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @f(%x: memref<5x7xf32>, %most: memref<5xf32>, %at: memref<5xindex>) {
  linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<5x7xf32>) outs(%most, %at : memref<5xf32>, memref<5xindex>) {
  ^bb0(%value: f32, %best: f32, %where: index):
    %j = linalg.index 1 : index
    %greater = arith.maximumf %value, %best : f32
    %wins = arith.cmpf ogt, %value, %best : f32
    %next = arith.select %wins, %j, %where : index
    linalg.yield %greater, %next : f32, index
  }
  return
}
