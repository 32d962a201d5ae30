#!/bin/sh
# Runs every fuzz target in turn, since go test takes only one at a time.
set -eu

duration=${1:?usage: fuzz.sh DURATION}
packages=$(go list ./...)
for package in $packages; do
	tests=$(go test -list '^Fuzz' "$package")
	for target in $(echo "$tests" | grep '^Fuzz'); do
		echo "== $package $target"
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$duration" -fuzzminimizetime 1s "$package"
	done
done
