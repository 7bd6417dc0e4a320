#!/bin/sh
# Starts Codex with the settings that it reads as it starts, when its adapter has no way to pass them.
if [ "$1" = app-server ]; then
  set -- "$@" -c features.apps=false -c features.plugins=false
  # A login by API key is then held in memory only.
  [ -n "$DEFAULT_AUTH_REQUEST" ] && set -- "$@" -c 'cli_auth_credentials_store="ephemeral"'
fi
eval "exec $AUTORESEARCH_CODEX \"\$@\""
