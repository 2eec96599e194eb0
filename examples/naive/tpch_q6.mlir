// TPC-H query 6: the revenue that small discounts on small orders cost in 1994.
// Dates are days since 1970.
vyre.func @tpch_q6(%ship_date: i32[%n], %discount: f32[%n], %quantity: f32[%n],
                   %price: f32[%n]) -> f32 {
  %c0 = const 0 : index
  %zero = const 0.0 : f32
  %first_day = const 8766 : i32
  %next_year = const 9131 : i32
  %least_discount = const 0.05 : f32
  %most_discount = const 0.07 : f32
  %large_order = const 24.0 : f32
  %revenue = for %i = %c0 to %n carry(%sum = %zero : f32) {
    %day = load %ship_date[%i] : i32
    %rate = load %discount[%i] : f32
    %count = load %quantity[%i] : f32
    %since = ge %day, %first_day : i32
    %until = lt %day, %next_year : i32
    %above = ge %rate, %least_discount : f32
    %below = le %rate, %most_discount : f32
    %small = lt %count, %large_order : f32
    %in_year = and %since, %until : bool
    %in_band = and %above, %below : bool
    %both = and %in_year, %in_band : bool
    %wanted = and %both, %small : bool
    %next = if %wanted -> f32 {
      %full = load %price[%i] : f32
      %lost = mul %full, %rate : f32
      %more = add %sum, %lost : f32
      yield %more : f32
    } else {
      yield %sum : f32
    }
    yield %next : f32
  }
  return %revenue : f32
}
