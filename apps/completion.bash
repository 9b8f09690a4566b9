# Bash completion for rankfold. It asks the command itself, once for each job.

declare -gA _rankfold_help

_rankfold() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} job=help words
  ((COMP_CWORD == 1)) || job=${COMP_WORDS[1]}
  [[ -v _rankfold_help[$job] ]] || _rankfold_help[$job]=$("${COMP_WORDS[0]}" "$job" --help 2>/dev/null)
  local help=${_rankfold_help[$job]}
  if ((COMP_CWORD == 1)); then
    words=$(sed -n '/[Jj]obs:$/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
  elif [[ $word == -* ]]; then
    words=$(grep -oE '(^ +|, ?)--?[A-Za-z][A-Za-z-]*' <<<"$help" | tr -d ' ,')
  else
    words=$(awk -v option="$before" '$1 == option && $2 ~ /^[a-z|-]+\|[a-z-]+$/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _rankfold rankfold
