# Starts bubblewrap. The arguments are the system call filter, in printf's escapes, and then the command line.
filter=$1
shift
set -o pipefail
# Node gives a child sockets for its streams, and a socket cannot be opened as /dev/stdin or /dev/stderr. Pipes can.
if [ -S /dev/stdin ]; then exec < <(cat); fi
{ "$@" 2>&1 >&5 5>&- 4< <(printf "$filter") | cat >&2; } 5>&1 | cat
