// A blocked scatter of no sources, or of a few, takes no time or room for each element of a view.
// DEFINE: %{entry} =
// DEFINE: %{run} = vyre-run %s --check --timeout 60 --entry %{entry} --arg random:5x3
// DEFINE: %{all} = %{run} --arg 0 --arg 4611686018427387904 \
// DEFINE:   && %{run} --arg 3000 --arg 4611686018427387904 \
// DEFINE:   && %{run} --arg 300 --arg 4611686018427387904 --backend spirv \
// DEFINE:   && %{run} --arg 3000 --arg 4

// REDEFINE: %{entry} = outermost
// RUN: %{all}
vyre.func @outermost(%y: read_write f32[%m, %n], %count: index, %side: index) {
  %c0 = const 0 : index
  %c7 = const 7 : index
  %view = slice %y offsets [%c0, %c0] sizes [%side, %side] : f32[?, ?]
  scatter blocked (%i) in (%count) into(%view : f32[?, ?]) {
    %row = rem %i, %c7 : index
    %column = rem %i, %n : index
    %v = cast %i : index to f32
    %w = sqrt %v : f32
    yield %row, %column, %w : index, index, f32
  } combine (%a, %b) {
    %s = add %a, %b : f32
    yield %s : f32
  }
}

// REDEFINE: %{entry} = nested
// RUN: %{all}
vyre.func @nested(%y: read_write f32[%m, %n], %count: index, %side: index) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  map (%k) in (%m) {
    %view = slice %y offsets [%k, %c0] sizes [%c1, %side] : f32[?, ?]
    scatter blocked (%i) in (%count) into(%view : f32[?, ?]) {
      %back = sub %count, %i : index
      %column = rem %back, %m : index
      %v = cast %i : index to f32
      %w = sqrt %v : f32
      yield %c0, %column, %w : index, index, f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
  }
}

// Sums into a scalar, over several blocks, where a later store keeps the scatter in its kernel.
// RUN: vyre-run %s --check --entry scalar --arg zeros:3 --arg 0
// RUN: vyre-run %s --check --entry scalar --arg zeros:3 --arg 9000
// RUN: vyre-run %s --check --entry scalar --arg zeros:3 --arg 9000 --backend spirv
// RUN: %status 1 vyre-run %s --entry scalar --arg zeros:3 --arg 20000
vyre.func @scalar(%y: write f32[%m], %count: index) {
  %most = const 10000 : index
  map (%k) in (%m) {
    %cell = alloc [] : f32
    scatter blocked (%i) in (%count) into(%cell : f32[]) {
      %fits = lt %i, %most : index
      check %fits, 1
      %number = add %i, %k : index
      %v = cast %number : index to f32
      %w = sqrt %v : f32
      yield %w : f32
    } combine (%a, %b) {
      %s = add %a, %b : f32
      yield %s : f32
    }
    %total = load %cell[] : f32
    store %total, %y[%k] : f32
  }
}
