# Completion for fish. The commands, options and keys are asked of the program itself.
function __nvcc_lite_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l commands (nvcc-lite --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]*\)  */\1\t/p')
    if test (count $words) = 1
        printf '%s\n' $commands nvcc gcc g++ clang clang++ --help --version --show-stats \
            --zero-stats --show-config --get-config --set-config --max-size --max-files \
            --cleanup --clear --print-stats --evict-older-than --archs=auto --archs=oldest \
            --archs=all
    else if string match -q -- '-*' $words[2]
        __fish_complete_path $word
    else if not contains -- $words[2] (string split -f1 \t -- $commands)
        # A compiler's arguments are left to its own completion.
        __fish_complete_subcommand
    else if string match -q -- '-*' "$word"
        nvcc-lite $words[2] --help | grep '^  -' | grep -o -- '--[a-z-]*'
    else if test $words[2] = config -a (count $words) = 2
        printf '%s\n' get set
    else if test $words[2] = config -a (count $words) = 3
        nvcc-lite config 2>/dev/null | sed -n '1,/^$/ s/^  \([a-z_]*\) .*/\1/p'
    else
        __fish_complete_path $word
    end
end

complete -c nvcc-lite -f -a '(__nvcc_lite_complete)'
