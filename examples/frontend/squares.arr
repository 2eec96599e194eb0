# The sums of the first odd numbers.
cumsum(2 * iota(5) + 1)
