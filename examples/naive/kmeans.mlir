// Steps of Lloyd's k-means. A point goes to its nearest centroid, and on a tie
// to the first of them. A centroid that gets no point stays where it is.
vyre.func @kmeans(%points: f32[%n, %d], %centroids: read_write f32[%k, %d],
                  %cluster: read_write i32[%n], %steps: index) {
  %c0 = const 0 : index
  %none = const 0 : i32
  %one = const 1 : i32
  %zero = const 0.0 : f32
  %far = const inf : f32
  for %step = %c0 to %steps {
    for %p = %c0 to %n {
      %nearest:2 = for %c = %c0 to %k carry(%least = %far : f32, %best = %c0 : index) {
        %distance = for %j = %c0 to %d carry(%sum = %zero : f32) {
          %x = load %points[%p, %j] : f32
          %y = load %centroids[%c, %j] : f32
          %difference = sub %x, %y : f32
          %square = mul %difference, %difference : f32
          %next = add %sum, %square : f32
          yield %next : f32
        }
        %closer = lt %distance, %least : f32
        %next_least = select %closer, %distance, %least : f32
        %next_best = select %closer, %c, %best : index
        yield %next_least, %next_best : f32, index
      }
      %chosen = cast %nearest#1 : index to i32
      store %chosen, %cluster[%p] : i32
    }

    %sums = alloc [%k, %d] : f32
    %counts = alloc [%k] : i32
    for %p = %c0 to %n {
      %chosen = load %cluster[%p] : i32
      %c = cast %chosen : i32 to index
      %count = load %counts[%c] : i32
      %more = add %count, %one : i32
      store %more, %counts[%c] : i32
      for %j = %c0 to %d {
        %x = load %points[%p, %j] : f32
        %old = load %sums[%c, %j] : f32
        %new = add %old, %x : f32
        store %new, %sums[%c, %j] : f32
      }
    }

    for %c = %c0 to %k {
      %count = load %counts[%c] : i32
      %has_points = gt %count, %none : i32
      if %has_points {
        %size = cast %count : i32 to f32
        for %j = %c0 to %d {
          %sum = load %sums[%c, %j] : f32
          %mean = div %sum, %size : f32
          store %mean, %centroids[%c, %j] : f32
        }
      }
    }
  }
}
