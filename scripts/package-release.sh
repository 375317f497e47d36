#!/usr/bin/env bash
# Builds the binary (for CARGO_BUILD_TARGET, if set), runs the demo with it, and packs it with the manual into target/dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
name=collabscope-${CARGO_BUILD_TARGET:-$(rustc --print host-tuple)}
stage=target/dist/$name

rm -rf "$stage" "$stage-demo"
cargo install --path . --locked --root "$stage" --no-track
"$stage/bin/collabscope" demo --out "$stage-demo"
cp -R README.md CHANGELOG.md LICENSE lexicons/words-LICENSE.txt docs "$stage"
tar -czf "$stage.tar.gz" -C target/dist "$name"
