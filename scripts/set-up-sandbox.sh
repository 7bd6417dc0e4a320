#!/usr/bin/env bash
# For action.yml: makes bubblewrap work on a runner that GitHub hosts. Anybody else's machine is left as it is.
set -euo pipefail

[ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] || exit 0

if ! command -v bwrap >/dev/null; then
  sudo apt-get update -qq
  sudo apt-get install -qq --yes bubblewrap
fi

# Ubuntu 24.04 denies user namespaces to programs without an AppArmor profile. 26.04 has one for bwrap. It forbids
# a second sandbox inside the first, and we start none.
if ! bwrap --unshare-user --ro-bind / / true 2>/dev/null; then
  sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
fi
