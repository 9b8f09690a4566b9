#!/bin/bash
# Checks Rankfold on a cluster, with data of its own, and writes DIRECTORY/check.md.
#
#   sbatch --nodes 8 --ntasks-per-node 32 --time 30 check.sbatch check/
#
# It runs a word count, a join and PageRank on 1, 2, 4 and so on nodes, compares their bytes, and then kills and
# resumes a job. Each of the three inputs has 200 MB for each task of one node, or as many as a second argument says.
#SBATCH --job-name=rankfold-check
set -uo pipefail

if (($# < 1 || $# > 2)) || [[ $1 == -* || ! ${2:-1} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: sbatch [options] check.sbatch DIRECTORY [MB]" >&2
  exit 2
fi
directory=${1%/}
if ! mkdir -p "$directory" || [[ -n $(ls -A "$directory") ]]; then
  echo "check.sbatch: $directory must be a new or empty directory" >&2
  exit 2
fi

rankfold=${RANKFOLD:-rankfold}
program=$(command -v "$rankfold") || { echo "check.sbatch: there is no $rankfold on the PATH" >&2 && exit 2; }
# Slurm runs a copy of this file, so scaling.sbatch is beside the one that was submitted, or installed.
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p')
scaling=${submitted%/*.sbatch*}/scaling.sbatch
[[ -f $scaling ]] || scaling=${program%/*}/../share/rankfold/slurm/scaling.sbatch
[[ -f $scaling ]] || { echo "check.sbatch: keep scaling.sbatch beside this script" >&2 && exit 2; }

# Slurm's plugin for this program's MPI, if the site has it and the user has chosen none.
plugin=${SLURM_MPI_TYPE:-$("$rankfold" --slurm-plugin || true)}
[[ -z $plugin || $(srun --mpi=list 2>&1) != *"$plugin"* ]] || export SLURM_MPI_TYPE=$plugin
export TMPDIR=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}

nodes=$SLURM_JOB_NUM_NODES
tasks=${SLURM_NTASKS:-$nodes}
step=(srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"})
data=$directory/data
page=$directory/check.md
failures=0

# Each task writes one file of each input. A few words, customers and vertices are far commoner than the rest.
generate() {
  # shellcheck disable=SC2016
  local code='function skewed(n) { return int(n * rand() * rand() * rand()) }
    function path(name) { return sprintf("%s/%s/%05d", ENVIRON["CHECK_DATA"], name, task) }
    BEGIN {
      srand((task = ENVIRON["SLURM_PROCID"]) + 1)
      file = path("text")
      for (n = bytes / 43; n > 0; n--)
        printf "w%d w%d w%d w%d w%d w%d\n", skewed(1e3), skewed(1e4), skewed(1e5), skewed(1e6), skewed(1e6),
          skewed(1e7) > file
      keys = int(bytes / 200)
      print "customer,price,item" > (file = path("orders"))
      for (n = bytes / 22; n > 0; n--)
        printf "%d,%.2f,item%d\n", skewed(keys * tasks), 500 * rand(), skewed(1e5) > file
      print "customer,town" > (file = path("customers"))
      for (n = 0; n < keys; n++) printf "%d,town%d\n", n * tasks + task, skewed(1e4) > file
      file = path("links")
      for (n = bytes / 14; n > 0; n--) printf "%d %d\n", keys * tasks * rand(), skewed(keys * tasks) > file
    }'
  mkdir -p "$data"/{text,orders,customers,links}
  CHECK_DATA=$data LC_ALL=C "${step[@]}" --mpi=none awk -v bytes=$(($1 * 1000000 / nodes)) -v tasks="$tasks" "$code"
}

# A row for each report. The phases `load` and `exchange` are left out, since they overlap the others.
tabulate() {
  echo "| Nodes | Ranks | Seconds | Speed-up | Slowest phase | Most that a rank waited |"
  echo "|---|---|---|---|---|---|"
  local count first=
  for ((count = 1; count <= nodes; count++)); do
    [[ -f $1/nodes-$count.json ]] || continue
    first=${first:-$1/nodes-$count.json}
    LC_ALL=C awk -F '"' -v nodes="$count" '
      FNR == 1 { base = total; most = waited = 0 }
      { value = substr($3, 3) + 0 }
      /^  "/ { section = $2; if (section == "ranks") ranks = value; next }
      section == "seconds" && $2 == "total" { total = value }
      section == "seconds" && $2 !~ /^(total|load|exchange|)$/ && value >= most { most = value; phase = $2 }
      $2 == "seconds_waiting" && value > waited { waited = value }
      END { printf "| %d | %d | %.2f | %.2f | %s, %.2f s | %.2f s |\n", nodes, ranks, total, base / total, phase, most,
              waited }' "$first" "$1/nodes-$count.json"
  done
}

# conclude STATUS TEXT
conclude() {
  if (($1 == 0)); then
    printf '\n%s\n' "$2"
  else
    printf '\n**FAILED.** The log of Slurm job %s says why.\n' "$SLURM_JOB_ID"
    failures=$((failures + 1))
  fi >>"$page"
}

# sweep NAME JOB INPUT...
sweep() {
  local name=$1 results=$directory/$2 status
  bash "$scaling" "$results" "${@:2}"
  status=$?
  printf '\n## %s\n\n%s\n' "$name" "$(tabulate "$results")" >>"$page"
  conclude "$status" "All runs gave the same bytes."
  ((status != 0)) || rm "$results/output-1"
}

last_saved() {
  local states=("$data"/saved/state-*.h5)
  [[ -e ${states[0]} ]] && printf '%s\n' "${states[@]##*-}" | sed 's/^0*//; s/\.h5//' | sort -n | tail -n 1
}

kill_and_resume() {
  local job=("$rankfold" pagerank "$data/links" --top 1000) saving=(--checkpoint "$data/saved" --checkpoint-every 5)
  "${step[@]}" "${job[@]}" "${saving[@]}" --iterations 1000000000 -o "$data/never" &
  local launcher=$!
  until last_saved >/dev/null; do
    kill -0 "$launcher" || return
    sleep 0.1
  done
  kill "$launcher" # srun then sends SIGKILL to all its tasks
  ! wait "$launcher" && [[ ! -e $data/never ]] && saved=$(last_saved) || return
  job+=(--iterations $((saved + 5)))
  "${step[@]}" --nodes="$fewer" --ntasks=$((fewer * tasks / nodes)) "${job[@]}" "${saving[@]}" -o "$data/resumed" \
    --report "$directory/resumed.json" &&
    grep -q "\"resumed_from\": $saved\b" "$directory/resumed.json" &&
    "${step[@]}" "${job[@]}" -o "$data/unbroken" && cmp "$data/resumed" "$data/unbroken"
}

generate "${2:-200}" || exit
printf '# %s on %s\n\n%s tasks on %s nodes, with %s MB of input. Times leave out the start of MPI.\n' \
  "$("$rankfold" --version)" "${SLURM_CLUSTER_NAME:-this cluster}" "$tasks" "$nodes" \
  "$(du -sm "$data" | cut -f 1)" >"$page"
sweep "Word count" wordcount "$data/text"
sweep "Join" join "$data/orders" "$data/customers" --on customer
sweep "PageRank, 20 iterations" pagerank "$data/links" --iterations 20

printf '\n## Killing and resuming\n' >>"$page"
fewer=$(((nodes + 1) / 2)) saved=
kill_and_resume
conclude $? "PageRank was killed after iteration $saved, resumed on $fewer of the nodes, and gave the same bytes."

((failures > 0)) || rm -r "$data"
cat "$page"
((failures == 0))
