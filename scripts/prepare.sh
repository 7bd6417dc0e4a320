#!/usr/bin/env bash
# Builds after an install and before a pack.
set -euo pipefail

if [ ! -d node_modules/esbuild ]; then
  # For a global install from git, npm puts the build's tools in the global folder, and races itself there.
  echo 'autoresearch cannot be built without its dependencies. In a clone, run `npm ci` first.' >&2
  echo 'npm cannot install it globally straight from git. Run: npm install --global "./$(npm pack --silent --allow-git=all <git URL>)"' >&2
  exit 1
fi
node scripts/build.mjs
