# shellcheck shell=bash
# The tests of Go's runtime and of much of its library must pass on straightened code. A few ran with our own tests.
go test -count 1 -run '^TestGoTestsPassOnceStraightened$' ./scripts/build/straighten -long
