// Each function gives the same bytes as imported directly, and as imported after
// MLIR has lowered its affine ops, linalg ops and views to plain loops.
// RUN: mlir-opt %s --convert-linalg-to-loops --affine-expand-index-ops \
// RUN:   --fold-memref-alias-ops --lower-affine --scf-forall-to-for -o %t.mlir
// RUN: not grep -E 'affine\.|linalg\.|subview|_shape|forall' %t.mlir
// RUN: for entry in maps bounds named generic convolution views; do \
// RUN:   set -- --entry $entry --arg random:6x6 --arg random:6x6 --arg random:6x6; \
// RUN:   vyre-run %s "$@" --check | grep sha256 > %t.direct || exit 1; \
// RUN:   vyre-run %t.mlir "$@" --backend reference | grep sha256 | diff - %t.direct || exit 1; \
// RUN: done

!M = memref<6x6xf32>
!D = memref<?x?xf32>

func.func @maps(%x: !M, %y: memref<6x6xindex>, %z: memref<6x6xindex>) {
  affine.for %i = -3 to 3 {
    %down = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%i)
    %up = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%i)
    %rest = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    %least = affine.min affine_map<(d0) -> (d0, 1, -d0)>(%i)
    %most = affine.max affine_map<(d0) -> (d0 * 2, -2)>(%i)
    affine.store %down, %y[%i + 3, 0] : memref<6x6xindex>
    affine.store %up, %y[%i + 3, 1] : memref<6x6xindex>
    affine.store %rest, %y[%i + 3, 2] : memref<6x6xindex>
    affine.store %least, %y[%i + 3, 3] : memref<6x6xindex>
    affine.store %most, %y[%i + 3, 4] : memref<6x6xindex>
    %p:3 = affine.delinearize_index %i into (5, 2, 2) : index, index, index
    %q = affine.linearize_index [%p#2, %p#0, %p#1] by (7, 10) : index
    affine.store %q, %y[%i + 3, 5] : memref<6x6xindex>
  }
  affine.for %i = 0 to 36 {
    affine.store %i, %z[%i mod 6, %i floordiv 6] : memref<6x6xindex>
  }
  return
}

func.func @bounds(%x: !D, %y: !D, %z: !D) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !D
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to %n {
    %r = affine.for %j = max affine_map<(d0) -> (d0 - 2, 0)>(%i)
        to min affine_map<(d0)[s0] -> (d0 + 3, s0)>(%i)[%n] step 2 iter_args(%acc = %one) -> f32 {
      %v = affine.if affine_set<(d0, d1)[s0] : (d0 - d1 == 0, d0 <= s0 - 2)>(%i, %j)[%n] -> f32 {
        affine.yield %one : f32
      } else {
        %w = affine.load %x[%i, symbol(%n) - 1 - %j] : !D
        affine.yield %w : f32
      }
      %s = arith.subf %v, %acc fastmath<fast> : f32
      affine.yield %s : f32
    }
    affine.store %r, %y[%i, 0] : !D
  }
  %t:2 = affine.parallel (%i, %j) = (1, 0) to (symbol(%n), min(5, symbol(%n))) step (1, 2)
      reduce ("addf", "maximumf") -> (f32, f32) {
    %v = affine.load %x[%i, %j] : !D
    affine.yield %v, %v : f32, f32
  }
  affine.store %t#0, %z[0, 0] : !D
  affine.store %t#1, %z[0, 1] : !D
  scf.forall (%i, %j) = (1, 2) to (%n, 6) step (2, 1) {
    %v = memref.load %x[%j, %i] : !D
    memref.store %v, %z[%i, %j] : !D
  }
  return
}

func.func @named(%x: !M, %y: !M, %z: !M) {
  %half = arith.constant 0.5 : f32
  %t = memref.alloc() : !M
  %row = memref.alloca() : memref<6xf32>
  linalg.fill ins(%half : f32) outs(%row : memref<6xf32>)
  linalg.matmul ins(%x, %y : !M, !M) outs(%z : !M)
  linalg.transpose ins(%z : !M) outs(%t : !M) permutation = [1, 0]
  linalg.reduce { arith.addf } ins(%t : !M) outs(%row : memref<6xf32>) dimensions = [1]
  linalg.broadcast ins(%row : memref<6xf32>) outs(%t : !M) dimensions = [0]
  linalg.map { arith.subf } ins(%t, %x : !M, !M) outs(%y : !M)
  linalg.exp ins(%y : !M) outs(%t : !M)
  linalg.add ins(%t, %y : !M, !M) outs(%x : !M)
  memref.dealloc %t : !M
  return
}

func.func @generic(%x: !D, %y: !D, %z: memref<?x?xindex>) {
  %scale = arith.constant 3.0 : f32
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>,
                                   affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : !D, f32) outs(%y, %z : !D, memref<?x?xindex>) {
  ^bb0(%a: f32, %s: f32, %old: f32, %unused: index):
    %r = math.fma %a, %s, %old : f32
    %j = linalg.index 1 : index
    linalg.yield %r, %j : f32, index
  }
  return
}

memref.global "private" constant @taps : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>

func.func @convolution(%x: !M, %y: !M, %z: !M) {
  %taps = memref.get_global @taps : memref<2x3xf32>
  %inner = memref.subview %y[1, 2] [5, 4] [1, 1] : !M to memref<5x4xf32, strided<[6, 1], offset: 8>>
  linalg.conv_2d ins(%x, %taps : !M, memref<2x3xf32>)
      outs(%inner : memref<5x4xf32, strided<[6, 1], offset: 8>>)
  return
}

func.func @views(%x: !M, %y: !M, %z: !M) {
  %column = memref.subview %x[1, 4] [3, 1] [2, 1] : !M to memref<3xf32, strided<[12], offset: 10>>
  %flat = memref.collapse_shape %y [[0, 1]] : !M into memref<36xf32>
  %box = memref.expand_shape %z [[0], [1, 2]] output_shape [6, 2, 3] : !M into memref<6x2x3xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %v = memref.load %column[%i] : memref<3xf32, strided<[12], offset: 10>>
    %k = affine.apply affine_map<(d0) -> (d0 * 11)>(%i)
    memref.store %v, %flat[%k] : memref<36xf32>
    memref.store %v, %box[%c3, %c1, %i] : memref<6x2x3xf32>
  }
  return
}
