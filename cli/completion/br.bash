# Completion for br and brscan. It reads their help, so it knows whatever the installed version does.
# shellcheck shell=bash

_blastradius() {
    local program=${COMP_WORDS[0]/#\~/$HOME} current=$2 previous=$3 command='' commands help place words=''
    local name=${program##*/}
    # bash splits --format=json into three words.
    [[ $current == = ]] && current=''
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" --help 2>/dev/null)
    commands=$(sed -n "s/^  $name \([a-z][a-z]*\).*/\1/p" <<<"$help")

    for ((place = 1; place < COMP_CWORD; place++)); do
        if [[ $name == br && ${COMP_WORDS[place]##*/} =~ ^(mvn[wd]?|gradlew?)$ ]]; then
            # The rest of the line is the build's, which bash-completion knows how to hand over.
            declare -F _command_offset >/dev/null && _command_offset "$place"
            return 0
        fi
        [[ -z $command ]] && grep -qxFe "${COMP_WORDS[place]}" <<<"$commands" && command=${COMP_WORDS[place]}
    done
    if [[ -n $command ]]; then
        help=$("$program" "$command" --help 2>/dev/null)
    elif [[ $name == br ]]; then
        help=$(sed '1,/^Options/d; /^Examples/d' <<<"$help")
        commands+=' mvn gradle'
    fi

    if [[ $previous =~ ^--[a-z-]+$ && $help =~ $previous\ ([a-z]+(\|[a-z]+)+) ]]; then
        words=${BASH_REMATCH[1]//|/ }
    elif [[ $previous =~ ^--[a-z-]+$ && $help =~ $previous\ [A-Z] ]]; then
        words=''
    elif [[ $current == -* ]]; then
        words=$(grep -oEe '--[a-z][a-z-]*' <<<"$help --help")
    elif [[ -z $command ]]; then
        words=$commands
    elif [[ $previous == index ]]; then
        words=$(sed -n 's/^  br index \([a-z|]*\).*/\1/p' <<<"$help" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" | sort -u)
}

complete -o default -F _blastradius br brscan
