# shellcheck shell=bash
# What `make conformance` compares the tools with.
apt_install osslsigncode libevtx-utils binutils xz-utils

# The checks take these Go modules from Go's caches, which this fills.
oracles=$(grep -o '[^"]*@v[0-9.]*' e2e/review/conformance_test.go)
for oracle in $oracles; do
	# The command fails for a module that needs a newer Go, but has unpacked it by then.
	oracle_log=$(cd "$TOOLS" && go mod download "$oracle" 2>&1) || [ -d "$(go env GOMODCACHE)/$oracle" ] || {
		echo "$oracle_log" >&2
		return 1
	}
done
GOBIN=$TOOLS/bin go install "$(grep gitleaks <<<"$oracles")"
