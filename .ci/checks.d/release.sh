# shellcheck shell=bash
# Each way of getting Cordon must give a binary that runs the demo, away from the checkout.
(
	actionlint
	shellcheck scripts/install.sh

	checkout=$PWD
	away=$(mktemp -d)
	trap 'rm -rf "$away"' EXIT

	# demo NAME COMMAND... shows the output only of a demo that fails. Each checks its own answers.
	demo() {
		local name=$1
		shift
		if ! (cd "$away" && "$@" >"$name.log" 2>&1 && grep -q 'audit verify' "$name.log"); then
			cat "$away/$name.log"
			echo "The demo failed: $name" >&2
			return 1
		fi
		echo "The demo ran: $name (at $SECONDS s)"
	}

	step "release: make install from a clone"
	git clone --quiet "file://$checkout" "$away/a clone"
	# The build keeps one of these modules only if the clone's source has the same fingerprint.
	cp -R runtime/registry/builtin "$away/a clone/runtime/registry/"
	make -C "$away/a clone" install PREFIX="$away/a prefix"
	pwsh -NoProfile -File "$away/a clone/scripts/install.ps1" -Folder "$away/by PowerShell"
	cmp "$away/a prefix/bin/cordon" "$away/by PowerShell/cordon"
	"$away/a prefix/bin/cordon" version | grep -F "(commit $(git rev-parse HEAD),"
	rm -rf "$away/a clone"
	demo clone "$away/a prefix/bin/cordon" demo --short

	step "release: make dist"
	make dist VERSION=0.0.0-ci TARGETS="linux/amd64 windows/amd64 linux/arm64"
	(cd dist && sha256sum --check --quiet SHA256SUMS)
	for archive in dist/*.tar.gz; do tar -xzf "$archive" -C "$away"; done
	unzip -q dist/*.zip -d "$away"
	unpacked=$away/cordon_0.0.0-ci

	step "release: the archives and bundles"
	# The demo starts the binary again, so the kernel must hand arm64 programs to qemu. It is told
	# to in a namespace of our own, which needs Linux 6.7.
	# shellcheck disable=SC2016
	demo arm64 unshare --user --map-root-user --mount sh -ec '
		mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
		cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
		exec "$0" demo --short' "${unpacked}_linux_arm64/cordon" &
	emulated=$!

	"${unpacked}_linux_amd64/install.sh" "$away/from the archive" | grep 'Installed cordon 0.0.0-ci '
	"$away/from the archive/cordon" version | grep -F "(commit $(git rev-parse HEAD)"
	demo archive "$away/from the archive/cordon" demo
	demo windows wine "${unpacked}_windows_amd64/cordon.exe" demo

	for bundle in dist/*.mcpb; do
		mcpb unpack "$bundle" "$away/$(basename "$bundle")" >/dev/null
		mcpb validate "$away/$(basename "$bundle")/manifest.json"
	done
	CORDON_BUNDLE=${unpacked}_linux_amd64.mcpb go test -count 1 -tags bundle -run '^TestTheBundle' ./scripts/dist
	wait "$emulated"
)
