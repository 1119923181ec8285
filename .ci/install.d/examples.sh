# shellcheck shell=bash
# Compilers for modules/examples: clang and lld for the C module, and a Rust that can target wasm32 for the
# Extism plug-in. If the machine's Rust cannot, conda-forge's is used, or else rustup adds the target.
apt_install clang lld

rust_has_wasm() { [ -d "$("$1" --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]; }

if ! rust_has_wasm rustc; then
	if command -v micromamba >/dev/null; then
		rust_version=1.96.0
		rust_has_wasm "$TOOLS/rust/bin/rustc" || micromamba create -q -y --no-deps -p "$TOOLS/rust" -c conda-forge \
			"rust=$rust_version" "rust-std-$(uname -m)-unknown-linux-gnu=$rust_version" "rust-std-wasm32-unknown-unknown=$rust_version"
		ln -sf "$TOOLS/rust/bin/rustc" "$TOOLS/rust/bin/cargo" "$TOOLS/bin/"
	else
		command -v rustup >/dev/null || apt_install rustup
		rustc --version >/dev/null 2>&1 || rustup default stable
		rustup target add wasm32-unknown-unknown
	fi
	hash -r
fi
command -v cc >/dev/null || apt_install gcc libc6-dev
export CARGO_TARGET_DIR=$TOOLS/cargo-target
# Compiling the PDK now keeps that load away from the tests that have deadlines.
cargo build --quiet --locked --release --target wasm32-unknown-unknown --manifest-path modules/examples/extism/Cargo.toml
