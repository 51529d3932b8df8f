# The sandbox's first process. When it ends, the kernel ends every other, so nothing of a script outlives its step.
# The arguments are the size of the largest file that may be written, in KiB, and then the command line.
ulimit -c 0 -f "$1" 2>/dev/null
shift
"$@"
status=$?
# A process such as the `wc` of `tee >(wc -l)` needs a moment more than the script.
for _ in {1..50}; do
  kill -0 -1 2>/dev/null || exit $status
  sleep 0.01
done
echo "behest ended what the script left running in the background." >&2
exit $status
