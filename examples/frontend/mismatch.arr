# An error: the arrays differ in length.
x = [1, 2, 3]
x + iota(4)
