# Completion for bash. The commands, options and keys are asked of the program itself.
_nvcc_lite() {
  local program=$1 word=$2 command=${COMP_WORDS[1]} choices=''
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]*\) .*/\1/p')
      nvcc gcc g++ clang clang++ --help --version --show-stats --zero-stats --show-config
      --get-config --set-config --max-size --max-files --cleanup --clear --print-stats
      --evict-older-than --archs=auto --archs=oldest --archs=all"
  elif ! "$program" --help | grep -q -- "^  $command "; then
    # A compiler's arguments are left to its own completion.
    if [[ $command != -* ]] && declare -F _command_offset >/dev/null; then
      _command_offset 1
    fi
    return 0
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help | grep '^  -' | grep -o -- '--[a-z-]*')
  elif [[ $command == config ]] && ((COMP_CWORD == 2)); then
    choices='get set'
  elif [[ $command == config ]] && ((COMP_CWORD == 3)); then
    choices=$("$program" config 2>/dev/null | sed -n '1,/^$/ s/^  \([a-z_]*\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _nvcc_lite nvcc-lite
