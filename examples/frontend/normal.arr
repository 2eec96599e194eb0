# The variance of a normal distribution, by quadrature.
x = (iota(16001) - 8000) / 1000
density = exp(-x * x / 2)
sum(x * x * density) / sum(density)
