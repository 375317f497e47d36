#!/usr/bin/env bash
# Builds the binary for a target, runs the demo with it, and packs it with the manual into target/dist/.
# Usage: package-release.sh x86_64-unknown-linux-gnu
set -euo pipefail
cd "$(dirname "$0")/.."
name=collabscope-$1
stage=target/dist/$name

rm -rf "$stage" "$stage-demo"
cargo install --path . --locked --target "$1" --root "$stage" --no-track
"$stage/bin/collabscope" demo --out "$stage-demo"
cp -R README.md CHANGELOG.md LICENSE lexicons/words-LICENSE.txt docs "$stage"
tar -czf "$stage.tar.gz" -C target/dist "$name"
