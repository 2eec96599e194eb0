// The place of a kept element is the number of kept elements before it. The
// last prefix is the count, which stays 0 if there are no elements.

vyre.func @compact(%x: !T[%n], %keep: bool[%n], %out: write !T[%room]) -> index {
  %one = const 1 : index
  %last = sub %n, %one : index
  %total = alloc [] : index
  scan (%i) in (%n) {
    %kept = load %keep[%i] : bool
    %step = cast %kept : bool to index
    yield %step : index
  } combine (%a, %b) {
    %both = add %a, %b : index
    yield %both : index
  } then (%i, %so_far) {
    %kept = load %keep[%i] : bool
    %fits = le %so_far, %room : index
    %copies = and %kept, %fits : bool
    if %copies {
      %place = sub %so_far, %one : index
      %value = load %x[%i] : !T
      store %value, %out[%place] : !T
    }
    %is_last = eq %i, %last : index
    if %is_last {
      store %so_far, %total[] : index
    }
  }
  %count = load %total[] : index
  return %count : index
}
