#!/bin/sh
# Starts Codex so that it holds a login by API key in memory only. Codex reads that setting as it starts, and its
# adapter has no way to pass it then.
[ "$1" = app-server ] && set -- "$@" -c 'cli_auth_credentials_store="ephemeral"'
eval "exec $AUTORESEARCH_CODEX \"\$@\""
