vyre_add_unit_test(compose LINK vyre-reference)
# It measures time, so it is no test.
vyre_add_executable(measure-fusion FOLDERS measure LINK vyre-backends vyre-timing)
