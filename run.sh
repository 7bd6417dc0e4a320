#!/usr/bin/env bash
# Installs and builds when needed, then runs autoresearch in the caller's directory.
set -euo pipefail

only=
script=${BASH_SOURCE[0]}
while [ -L "$script" ]; do
  target=$(readlink "$script")
  [[ $target = /* ]] && script=$target || script=$(dirname "$script")/$target
done
[[ $script = */* ]] && root=${script%/*} || root=.

if ! command -v node >/dev/null; then
  echo "autoresearch needs Node.js 20.19 or newer. Install it from https://nodejs.org and run this again." >&2
  exit 2
fi

if [ ! -e "$root/node_modules/.package-lock.json" ] || [ "$root/package-lock.json" -nt "$root/node_modules/.package-lock.json" ]; then
  echo "Installing dependencies..." >&2
  # The tools for tests and checks are a workspace, which only those who have it already get.
  [ -e "$root/node_modules/autoresearch-tools" ] || only=--workspaces=false
  (cd "$root" && npm ci $only --include=dev --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error) >&2
fi

if [ ! -e "$root/dist/main.js" ] || [ -n "$(find "$root/src" "$root/package-lock.json" -newer "$root/dist/main.js" -print -quit)" ]; then
  (cd "$root" && node scripts/build.mjs) >&2
fi

exec node "$root/dist/main.js" "$@"
