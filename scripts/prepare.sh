#!/usr/bin/env bash
# Builds after an install or before a pack. For a global install from git, npm runs this in a clone without
# dependencies, and unless told otherwise goes on to link that clone and delete it.
set -euo pipefail

if [ ! -d node_modules/esbuild ]; then
  if [ -n "${_PACOTE_NO_PREPARE_:-}" ] && [ "${npm_config_install_links:-}" != true ]; then
    echo "To install autoresearch globally from git, add a flag: npm install --global --install-links <url>" >&2
    exit 1
  fi
  npm ci --global=false --prefix . --include=dev --ignore-scripts --loglevel=error >&2
fi
node scripts/build.mjs
