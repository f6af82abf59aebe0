#compdef br brscan
# It reads the program's help, so it knows whatever the installed version does.

local program=${words[1]/#\~/$HOME} name=${words[1]:t} previous=$words[CURRENT-1] command MATCH MBEGIN MEND
local help="$($program --help 2>/dev/null)"
local -a commands given match mbegin mend
commands=(${(uf)"$(sed -n "s/^  $name \([a-z][a-z]*\).*/\1/p" <<<$help)"})

local -i build=${words[(i)(*/|)(mvn|mvn[wd]|gradle|gradlew)]}
if [[ $name == br ]] && ((build < CURRENT)); then
    shift $((build - 1)) words
    ((CURRENT -= build - 1))
    _normal
    return
fi

given=(${words[2,CURRENT-1]})
given=(${given:*commands})
command=$given[1]
if [[ -n $command ]]; then
    help=$($program $command --help 2>/dev/null)
elif [[ $name == br ]]; then
    help=$(sed '1,/^Options/d; /^Examples/d' <<<$help)
    commands+=(mvn gradle)
fi

[[ $PREFIX == --*=* ]] && previous=${PREFIX%%=*} && compset -P '*='
if [[ $previous == --[a-z]* && $help == *$previous* && $help =~ "$previous ([a-z]+([|][a-z]+)+)" ]]; then
    compadd -- ${(s:|:)match[1]}
elif [[ $previous == --* && $help == *$previous\ [A-Z]* ]]; then
    _files
elif [[ $PREFIX == -* ]]; then
    compadd -- ${(uf)"$(grep -oEe '--[a-z][a-z-]*' <<<"$help --help")"}
elif [[ -z $command ]]; then
    compadd -a commands || _files
elif [[ $previous == index ]]; then
    compadd -- $(sed -n 's/^  br index \([a-z|]*\).*/\1/p' <<<$help | tr '|' ' ')
else
    _files
fi
