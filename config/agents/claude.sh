#!/bin/bash
# Starts Claude Code in place of its adapter, which has no way to pass flags or a pipe.
here=${BASH_SOURCE[0]%/*}
login=${AUTORESEARCH_CLAUDE_LOGIN:-}
unset AUTORESEARCH_CLAUDE_LOGIN

# The adapter asks this twice in each turn, to tell its client which account is in use. Nobody reads that here.
[[ $* = *'auth status --json' ]] && exit 1

if [ "$1" = auth ]; then
  # It only says whether there is a login.
  [ -n "$login" ] && export CLAUDE_CODE_OAUTH_TOKEN=held-by-autoresearch
  exec "$AUTORESEARCH_CLAUDE" "$@"
fi

if [ -n "$login" ]; then
  exec 3< <("$AUTORESEARCH_NODE" -e 'http.get(process.argv[1], (reply) => reply.statusCode === 200 && reply.pipe(process.stdout))' "$login")
  export CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR=3
  # Bun splits its options at spaces, and the sandbox's own TMPDIR has none.
  if [[ $OSTYPE = linux* ]]; then
    /bin/ln -sf "$here/close-memory.js" "$TMPDIR/close-memory.js" || exit
    export BUN_OPTIONS="--preload $TMPDIR/close-memory.js"
  fi
fi
exec "$AUTORESEARCH_CLAUDE" "$@" --disallowedTools WebFetch,WebSearch
