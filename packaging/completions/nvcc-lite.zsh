#compdef nvcc-lite
# Completion for zsh. The commands, options and keys are asked of the program itself.

local program=$words[1]
local -a subcommands choices
subcommands=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]*\)  */\1:/p')"})

if ((CURRENT == 2)); then
  _describe command subcommands
  compadd -- nvcc gcc g++ clang clang++ --help --version --show-stats --zero-stats --show-config \
    --get-config --set-config --max-size --max-files --cleanup --clear --print-stats \
    --evict-older-than --archs=auto --archs=oldest --archs=all
elif [[ $words[2] == -* ]]; then
  _files
elif [[ -z ${(M)subcommands:#$words[2]:*} ]]; then
  # A compiler's arguments are left to its own completion.
  shift words
  ((CURRENT--))
  _normal
elif [[ $PREFIX == -* ]]; then
  choices=($($program $words[2] --help | grep '^  -' | grep -o -- '--[a-z-]*'))
  compadd -a choices
elif [[ $words[2] == config ]] && ((CURRENT == 3)); then
  compadd get set
elif [[ $words[2] == config ]] && ((CURRENT == 4)); then
  choices=($($program config 2>/dev/null | sed -n '1,/^$/ s/^  \([a-z_]*\) .*/\1/p'))
  compadd -a choices
else
  _files
fi
