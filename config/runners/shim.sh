# Stands in for a program on the PATH, to pass it what the environment cannot. src/project/recording/injection.ts writes the
# script that sources this and sets its variables. Their underscores keep them apart from the command's own.
_here=${BASH_SOURCE%/*}
# For good, or a version manager that searches the PATH would come back here.
PATH=${PATH//"$_shims:"/}
[[ $AUTORESEARCH_RECORDING == "$_here" && -z $_nested ]] || exec "$_program" "$@"

_words=" $* "
has() { [[ $_words =~ \ ($1)[\ =] ]]; }

case $_program in
# Commands such as `NODE_OPTIONS=--experimental-vm-modules jest` and `PYTHONPATH=src pytest` drop what we added.
node)
  export NODE_OPTIONS=${NODE_OPTIONS//"$_preload"/}
  # With permissions on, Node would refuse to read the preload.
  has '--(experimental-)?permission' || NODE_OPTIONS=$_preload$NODE_OPTIONS
  ;;
python* | pytest | uv) [[ $PYTHONPATH == *"$_here"* ]] || export PYTHONPATH=$_here${PYTHONPATH:+:$PYTHONPATH} ;;
go)
  if [[ $1 == test || ($1 == -C && $3 == test) ]] && ! has '--?(c|n|h|help|list)'; then
    exec "$_node" "$_here/go-test.cjs" "$@"
  fi
  ;;
cargo)
  if [[ $_words =~ ^\ ([+-][^ ]*\ )*(test|t)\  ]] && ! has '--(no-run|list|message-format)'; then
    unset AUTORESEARCH_RECORDING
    _flags=()
    export CARGO_TERM_VERBOSE=false
    # With --quiet, tests are dots. With --verbose, targets have no names.
    while [[ $# -gt 0 && $1 != -- ]]; do
      [[ $1 =~ ^(-q|--quiet|-v+|--verbose|--no-fail-fast)$ ]] || _flags+=("$1")
      shift
    done
    # A harness of the project's own may refuse filters.
    if [ ${#_only[@]} = 0 ] || has --exact || grep -rqs --include=Cargo.toml --exclude-dir=target 'harness *= *false' .; then
      _only=()
    fi
    # One stream, because stderr names the target whose results follow on stdout.
    exec cargo "${_flags[@]}" --no-fail-fast -- "${@:2}" "${_only[@]}" 2>&1
  fi
  ;;
ctest)
  unset AUTORESEARCH_RECORDING
  if [ ${#_only[@]} -gt 0 ] && ! has '-[SDMRIU]|--(build-and-test|tests-regex|union)'; then
    set -- -R "^($(IFS='|' && echo "${_only[*]}"))\$" "${@/--no-tests=error/--no-tests=ignore}"
  fi
  ;;
mvn)
  unset AUTORESEARCH_RECORDING
  has '-f[afn]e?|--fail-[a-z-]+' || set -- --fail-at-end "$@"
  ;;
esac
exec "$_program" "$@"
