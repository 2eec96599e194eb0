// Causal grouped-query attention. Each token attends to itself and those before
// it, and each run of `heads / groups` query heads shares its keys and values.
vyre.func @attention(%q: f32[%tokens, %heads, %d], %k: f32[%tokens, %groups, %d],
                     %v: f32[%tokens, %groups, %d], %out: write f32[%tokens, %heads, %d]) {
  %c0 = const 0 : index
  %c1 = const 1 : index
  %zero = const 0.0 : f32
  %lowest = const -inf : f32
  %width = cast %d : index to f32
  %root = sqrt %width : f32
  %group_size = div %heads, %groups : index
  %scores = alloc [%heads, %tokens, %tokens] : f32
  for %h = %c0 to %heads {
    %g = div %h, %group_size : index
    for %i = %c0 to %tokens {
      %seen = add %i, %c1 : index
      for %j = %c0 to %seen {
        %dot = for %e = %c0 to %d carry(%sum = %zero : f32) {
          %query = load %q[%i, %h, %e] : f32
          %key = load %k[%j, %g, %e] : f32
          %product = mul %query, %key : f32
          %next = add %sum, %product : f32
          yield %next : f32
        }
        %score = div %dot, %root : f32
        store %score, %scores[%h, %i, %j] : f32
      }
      %top = for %j = %c0 to %seen carry(%most = %lowest : f32) {
        %score = load %scores[%h, %i, %j] : f32
        %next = max %most, %score : f32
        yield %next : f32
      }
      %total = for %j = %c0 to %seen carry(%sum = %zero : f32) {
        %score = load %scores[%h, %i, %j] : f32
        %shifted = sub %score, %top : f32
        %weight = exp %shifted : f32
        store %weight, %scores[%h, %i, %j] : f32
        %next = add %sum, %weight : f32
        yield %next : f32
      }
      for %e = %c0 to %d {
        %mixed = for %j = %c0 to %seen carry(%sum = %zero : f32) {
          %weight = load %scores[%h, %i, %j] : f32
          %value = load %v[%j, %g, %e] : f32
          %product = mul %weight, %value : f32
          %next = add %sum, %product : f32
          yield %next : f32
        }
        %result = div %mixed, %total : f32
        store %result, %out[%i, %h, %e] : f32
      }
    }
  }
}
