#!/bin/sh
# Installs cordon from the release archive that this script came in, or builds it
# with Go from the source tree that this script is in.
set -eu

case "$#:${1:-}" in
0: | 1:[!-]*) ;;
*)
	echo "usage: install.sh [FOLDER]    (default: ~/.local/bin)" >&2
	exit 2
	;;
esac

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
folder=${1:-$HOME/.local/bin}
# make passes PREFIX=~/x on as it is.
case $folder in \~/*) folder=$HOME/${folder#??} ;; esac
folder=${DESTDIR:-}$folder
name=cordon

if [ -f "$here/cordon" ]; then
	binary=$here/cordon
elif [ -f "$here/../go.mod" ]; then
	go=${GO:-go}
	command -v "$go" >/dev/null || {
		echo "install.sh: building Cordon needs Go (https://go.dev/dl); a release archive needs nothing" >&2
		exit 1
	}
	name=cordon$("$go" env GOEXE)
	binary=$here/../bin/$name
	echo "Building the modules, then $name. The first time takes a few minutes."
	(cd "$here/.." && export CGO_ENABLED=0 && "$go" generate ./runtime/registry &&
		GOEXPERIMENT=simd "$go" build -trimpath -ldflags "-X main.commit=$("$go" run ./scripts/commit)" \
			-o "bin/$name" ./cmd/cordon)
else
	echo "install.sh: there is neither a cordon binary nor its source beside this script" >&2
	exit 1
fi

mkdir -p "$folder"
folder=$(CDPATH='' cd -- "$folder" && pwd)
[ ! -d "$folder/$name" ] || {
	echo "install.sh: $folder/$name is a folder" >&2
	exit 1
}
# A rename leaves running servers their old file, and a failure leaves the old version.
draft=$folder/.$$.$name
trap 'rm -f "$draft"' EXIT
cp "$binary" "$draft"
chmod 755 "$draft"
version=$("$draft" version) || {
	echo "install.sh: this binary does not run here ($(uname -sm)); is the archive for another system?" >&2
	exit 1
}
mv -f "$draft" "$folder/$name"

echo "Installed $version as $folder/$name."
case ":$PATH:" in
*":$folder:"* | *":$folder/:"*) ;;
*) [ -n "${DESTDIR:-}" ] || echo "That folder is not on PATH. Add this to your shell's profile: export PATH=\"$folder:\$PATH\"" ;;
esac
echo "Next: cordon demo, then cordon install lmstudio --root DIR"
