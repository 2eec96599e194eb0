// Every integer atomic, used so that the program stays deterministic: one kind to
// a buffer, no result read, and exchanges only where nothing runs beside them.
vyre.func @main(%x: i32[%n], %counts: read_write u32[16], %least: read_write i32[16],
                %most: read_write i32[16], %all: read_write i32[16],
                %any: read_write i32[16], %parity: read_write i32[16],
                %cells: read_write i32[3]) {
  %one = const 1 : u32
  %low = const 15 : i32
  %size = const 32 : index
  %almost = const 31 : index
  %padded = add %n, %almost : index
  %groups = div %padded, %size : index
  dispatch (%group) in (%groups) local (%id) in (32) {
    %local = workgroup_alloc [16] : u32
    %start = mul %group, %size : index
    %i = add %start, %id : index
    %inside = lt %i, %n : index
    if %inside {
      %v = load %x[%i] : i32
      %key = and %v, %low : i32
      %bin = cast %key : i32 to index
      atomic_add %one, %local[%bin] : u32
    }
    barrier
    // The upper half of the workgroup is out of bounds, and so does nothing.
    %count = load %local[%id] : u32
    atomic_add %count, %counts[%id] : u32
  }

  map (%i) in (%n) {
    %v = load %x[%i] : i32
    %key = and %v, %low : i32
    %bin = cast %key : i32 to index
    atomic_min %v, %least[%bin] : i32
    atomic_max %v, %most[%bin] : i32
    atomic_and %v, %all[%bin] : i32
    atomic_or %v, %any[%bin] : i32
    atomic_xor %v, %parity[%bin] : i32
  }

  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %expected = const 20 : i32
  atomic_exchange %low, %cells[%c0] : i32
  atomic_compare_exchange %expected, %low, %cells[%c1] : i32
  atomic_compare_exchange %expected, %low, %cells[%c2] : i32
}
