"""What each shell offers."""

from builds import ROOT, with_br
from harness import BUILD, Case, Project

EXPECTED = {
    "br re": {"report", "replay"},
    "br --explain se": {"select"},
    "br --expl": {"--explain"},
    "br --invocation-fallback ": {"shared", "wide", "off"},
    "br report --format ": {"text", "json", "markdown", "html"},
    "br select --format g": {"gradle"},
    "br init --": {"--dry-run", "--undo", "--help"},
    "br index p": {"prune", "push", "pull"},
    "br mvn --expl": set(),
    "brscan d": {"diff"},
    "brscan edges --level ": {"method", "class", "package", "jar"},
}
BASH = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _blastradius "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
# zsh completes only on a terminal, so a second zsh gets one, and a compadd that also logs its matches.
ZSH = r"""zmodload zsh/zpty; cp $0 _br; zpty shell zsh -f -i
    zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; unsetopt auto_list'
    zpty -w shell 'compadd() { local -a found; builtin compadd -O found "$@"; print -l -- $found >>offered }'
    zpty -w shell 'finish() { zle complete-word; exit }; zle -N finish; bindkey "^I" finish; : >offered'
    zpty -w -n shell "$*"$'\t'; zpty -r shell >/dev/null; cat offered"""


class Completion(Case):
    def check(self, shell: str, script: str) -> None:
        for line, expected in EXPECTED.items():
            with self.subTest(line):
                source = str(ROOT / f"cli/completion/br.{shell}")
                done = Project().run(shell, "-c", script, source, *line.split(" "), env=with_br(BUILD / "bin"))
                self.assertEqual((set(done.out.split()), done.err), (expected, ""))

    def test_bash(self) -> None:
        self.check("bash", BASH)

    def test_slow_zsh(self) -> None:
        self.check("zsh", ZSH)
