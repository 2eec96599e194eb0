vyre_add_unit_test(running LINK vyre-reference)
# It measures time, so it is no test.
vyre_add_executable(measure-dispatch FOLDERS measure LINK vyre-backends vyre-timing)
