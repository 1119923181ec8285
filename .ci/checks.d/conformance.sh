# shellcheck shell=bash
# Agreement with other tools and with public data. No check may be skipped, unless the folder of
# public data does not exist at all. Then the others still run, and those left out are named.
(
	export CORDON_CONFORMANCE_DATA=${CORDON_CONFORMANCE_DATA:-../shared/data}
	log=$(mktemp)
	trap 'rm -f "$log"' EXIT
	make conformance | tee "$log"

	grep -q '^--- PASS: TestConformance' "$log" || {
		echo "No conformance check ran." >&2
		exit 1
	}
	skipped=$(sed -n 's/^ *--- SKIP: \([^ ]*\).*/\1/p' "$log" | xargs)
	[ -n "$skipped" ] || exit 0
	if [ -e "$CORDON_CONFORMANCE_DATA" ]; then
		echo "The public data is there, yet these checks were skipped: $skipped" >&2
		exit 1
	fi
	# GitHub shows a line of this form on the run's summary page.
	echo "::warning::NOT RUN, as there is no public data at $CORDON_CONFORMANCE_DATA: $skipped"
)
