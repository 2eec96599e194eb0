find_library(VYRE_MPFR mpfr REQUIRED)
vyre_add_library(vyre-measure FOLDERS measure LINK vyre-reference ${VYRE_MPFR})
vyre_add_unit_test(accuracy LINK vyre-measure)
# It takes many processor-minutes, so it is no test.
vyre_add_executable(vyre-accuracy FOLDERS sweep LINK vyre-measure CLI11::CLI11 Threads::Threads)
