// Reads comma-separated text with a table-driven state machine. It records the
// state after each byte, and counts the fields and the records that have ended.
//
// States: 0 start of a field, 1 in a plain field, 2 in quotes, 3 just after a
// quote within quotes. Classes: 0 other, 1 comma, 2 newline, 3 quote.
vyre.func @classify(%byte: u8) -> index {
  %comma = const 44 : u8
  %newline = const 10 : u8
  %quote = const 34 : u8
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %is_comma = eq %byte, %comma : u8
  %is_newline = eq %byte, %newline : u8
  %is_quote = eq %byte, %quote : u8
  %a = select %is_comma, %c1, %c0 : index
  %b = select %is_newline, %c2, %a : index
  %class = select %is_quote, %c3, %b : index
  return %class : index
}

vyre.func @main(%text: u8[%n], %states: write u8[%n]) -> (u32, u32) {
  %zero = const 0 : index
  %two = const 2 : index
  %four = const 4 : index
  %start = const 0 : u8
  %none = const 0 : u32
  %flat = array [1, 0, 0, 2,  1, 0, 0, 1,  2, 2, 2, 3,  1, 0, 0, 2] : u8
  %table = reshape %flat sizes [%four, %four] : u8[?]
  %last:3 = for %i = %zero to %n
      carry(%state = %start : u8, %fields = %none : u32, %records = %none : u32) {
    %byte = load %text[%i] : u8
    %class = call @classify(%byte) : (u8) -> index
    %row = cast %state : u8 to index
    %next = load %table[%row, %class] : u8
    store %next, %states[%i] : u8
    %ended = eq %next, %start : u8
    %counts:2 = if %ended -> (u32, u32) {
      %one = const 1 : u32
      %at_newline = eq %class, %two : index
      %record = cast %at_newline : bool to u32
      %f = add %fields, %one : u32
      %r = add %records, %record : u32
      yield %f, %r : u32, u32
    } else {
      yield %fields, %records : u32, u32
    }
    yield %next, %counts#0, %counts#1 : u8, u32, u32
  }
  return %last#1, %last#2 : u32, u32
}
