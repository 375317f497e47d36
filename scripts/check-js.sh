#!/usr/bin/env bash
# Lints the report's JavaScript, and checks its types against the JSDoc comments. Needs Node 20.19 or later and npm.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=${CARGO_TARGET_DIR:-$PWD/target}/js-tools
pinned=(eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@7.1.2)

if [ "$(cat "$tools/installed" 2>/dev/null)" != "${pinned[*]}" ]; then
    mkdir -p "$tools"
    npm install --prefix "$tools" --no-save --no-package-lock --no-audit --no-fund --loglevel error "${pinned[@]}"
    echo "${pinned[*]}" >"$tools/installed"
fi

files=(templates/*.js tests/report/*.js)
NODE_PATH=$tools/node_modules "$tools/node_modules/.bin/eslint" --config scripts/eslint.config.cjs --max-warnings 0 "${files[@]}"
# The page joins its scripts into one, so they share their globals and their types.
"$tools/node_modules/.bin/tsc" --allowJs --checkJs --noEmit --strict --target es2022 --lib es2022,dom "${files[@]}"
