// A radix sort, one byte at a time from the least significant.
//
// A pass cuts the elements into tiles, and counts each digit in each tile. A
// scan of the counts, by digit and then by tile, says where each tile's run of
// each digit begins. Each tile then moves its elements in order, which makes
// the pass stable. The passes go to and fro between the two rows of a buffer.

vyre.func @sort(%x: !T[%n], %out: write !T[%n]) {
  %zero = const 0 : index
  %two = const 2 : index
  %no = const false : bool
  %values = alloc [%two, %n] : !T
  %unused = alloc [%two, %zero] : index
  map (%i) in (%n) {
    %value = load %x[%i] : !T
    store %value, %values[%zero, %i] : !T
  }
  %row = call @passes(%values, %unused, %no) : (!T[?, ?], index[?, ?], bool) -> index
  map (%i) in (%n) {
    %value = load %values[%row, %i] : !T
    store %value, %out[%i] : !T
  }
}

vyre.func @argsort(%x: !T[%n], %order: write index[%n]) {
  %zero = const 0 : index
  %two = const 2 : index
  %yes = const true : bool
  %values = alloc [%two, %n] : !T
  %origins = alloc [%two, %n] : index
  map (%i) in (%n) {
    %value = load %x[%i] : !T
    store %value, %values[%zero, %i] : !T
    store %i, %origins[%zero, %i] : index
  }
  %row = call @passes(%values, %origins, %yes) : (!T[?, ?], index[?, ?], bool) -> index
  map (%i) in (%n) {
    %origin = load %origins[%row, %i] : index
    store %origin, %order[%i] : index
  }
}

// Sorts row 0 of `values`, moving `origins` along if `tracks`. Gives the row
// that holds the result.
vyre.func @passes(%values: read_write !T[?, %n], %origins: read_write index[?, ?],
                  %tracks: bool) -> index {
  %zero = const 0 : index
  %one = const 1 : index
  %byte = const 8 : index
  %digits = const 256 : index
  %tile_size = const 2048 : index
  %almost = sub %tile_size, %one : index
  %padded = add %n, %almost : index
  %tiles = div %padded, %tile_size : index
  %no_bits = const 0 : !U
  %bits = clz %no_bits : !U
  %width = cast %bits : !U to index
  %passes = div %width, %byte : index

  for %pass = %zero to %passes {
    %shift = mul %pass, %byte : index
    %from = and %pass, %one : index
    %to = xor %from, %one : index
    %counts = alloc [%tiles, %digits] : index
    %places = alloc [%tiles, %digits] : index

    map (%tile) in (%tiles) {
      %begin, %end = call @span(%tile, %tile_size, %n) : (index, index, index) -> (index, index)
      for %i = %begin to %end {
        %value = load %values[%from, %i] : !T
        %digit = call @digit(%value, %shift) : (!T, index) -> index
        %seen = call @advance(%counts, %tile, %digit) : (index[?, ?], index, index) -> index
      }
    }

    scan (%digit, %tile) in (%digits, %tiles) {
      %count = load %counts[%tile, %digit] : index
      yield %count : index
    } combine (%a, %b) {
      %both = add %a, %b : index
      yield %both : index
    } then (%digit, %tile, %end) {
      %count = load %counts[%tile, %digit] : index
      %begin = sub %end, %count : index
      store %begin, %places[%tile, %digit] : index
    }

    map (%tile) in (%tiles) {
      %begin, %end = call @span(%tile, %tile_size, %n) : (index, index, index) -> (index, index)
      for %i = %begin to %end {
        %value = load %values[%from, %i] : !T
        %digit = call @digit(%value, %shift) : (!T, index) -> index
        %place = call @advance(%places, %tile, %digit) : (index[?, ?], index, index) -> index
        store %value, %values[%to, %place] : !T
        if %tracks {
          %origin = load %origins[%from, %i] : index
          store %origin, %origins[%to, %place] : index
        }
      }
    }
  }
  %row = and %passes, %one : index
  return %row : index
}

vyre.func @span(%tile: index, %tile_size: index, %n: index) -> (index, index) {
  %begin = mul %tile, %tile_size : index
  %next = add %begin, %tile_size : index
  %end = min %next, %n : index
  return %begin, %end : index, index
}

// Adds 1 to a counter, and gives its old value.
vyre.func @advance(%counters: read_write index[?, ?], %tile: index, %digit: index) -> index {
  %one = const 1 : index
  %old = load %counters[%tile, %digit] : index
  %new = add %old, %one : index
  store %new, %counters[%tile, %digit] : index
  return %old : index
}

vyre.func @digit(%value: !T, %shift: index) -> index {
  %key = call @key(%value) : (!T) -> !U
  %count = cast %shift : index to !U
  %shifted = shr %key, %count : !U
  %byte = cast %shifted : !U to u8
  %digit = cast %byte : u8 to index
  return %digit : index
}

// A key is an unsigned integer that is ordered as the value is. For an integer
// it is the distance from the lowest value.
vyre.func @key.integer(%value: !T) -> !U {
  %top_bit = call @top_bit() : () -> !U
  %zero = const 0 : !T
  %candidate = bitcast %top_bit : !U to !T
  %lowest = min %candidate, %zero : !T
  %distance = sub %value, %lowest : !T
  %key = bitcast %distance : !T to !U
  return %key : !U
}

// Negative floats descend as their bits ascend.
vyre.func @key.float(%value: !T) -> !U {
  %sign = call @top_bit() : () -> !U
  %bits = bitcast %value : !T to !U
  %is_negative = ge %bits, %sign : !U
  %below = not %bits : !U
  %above = or %bits, %sign : !U
  %key = select %is_negative, %below, %above : !U
  return %key : !U
}

vyre.func @top_bit() -> !U {
  %one = const 1 : !U
  %bit = rotr %one, %one : !U
  return %bit : !U
}
