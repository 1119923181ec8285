# shellcheck shell=bash
# The commit that released version 1 of each stored format and of the module ABI, built, for e2e/released.
released=9c369d7
export CORDON_RELEASED=$TOOLS/released-$released
if [ ! -x "$CORDON_RELEASED/bin/cordon" ]; then
	mkdir -p "$CORDON_RELEASED"
	git archive "$released" | tar --extract --directory "$CORDON_RELEASED"
	make -C "$CORDON_RELEASED" build
fi
