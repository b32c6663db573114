# shellcheck shell=bash
# Read through BASH_ENV by every bash that is not interactive. An outermost bash -c
# starts again under possessed, with the same options and before any of its script
# has run. Every other bash only reads the file that BASH_ENV named before.

{
	__hallucinate_flags=$-
	builtin set +ax
	__hallucinate_program='PROGRAM'
} 2>/dev/null

if [[ $- == *c* && $- != *r* && -z ${POSSESSED_WRAPPED-} && -x $__hallucinate_program ]]; then
	__hallucinate_args=(+Bh "-${__hallucinate_flags//[!abefhkmuxBCEPT]/}")
	[[ ${__hallucinate_args[1]} != - ]] || __hallucinate_args=(+Bh)
	[[ :$SHELLOPTS: != *:pipefail:* ]] || __hallucinate_args+=(-o pipefail)
	while builtin read -r -d : __hallucinate_name; do
		[[ -z $__hallucinate_name || $__hallucinate_name == login_shell ]] || __hallucinate_args+=(-O "$__hallucinate_name")
	done <<<"${BASHOPTS-}:"

	if builtin shopt -q login_shell; then
		# The profile has run. It is not run again: what it defined is handed on.
		__hallucinate_args=(--noprofile --login "${__hallucinate_args[@]}")
		exec 97<<<"$(
			IFS=$'\n'
			for __hallucinate_each in $(builtin compgen -v); do
				case $__hallucinate_each in
				__hallucinate_* | BASH* | DIRSTACK | EPOCH* | *UID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO) ;;
				PIPESTATUS | PPID | *RANDOM | SECONDS | SHELLOPTS | SHLVL | _) ;;
				*) builtin declare -p "$__hallucinate_each" ;;
				esac
			done
			builtin declare -f
			builtin alias -p
		)"
		builtin export POSSESSED_PROFILE=97
	fi
	exec -a possessed "$__hallucinate_program" bash --real-bash "$BASH" -- \
		"${__hallucinate_args[@]}" -c -- "$BASH_EXECUTION_STRING" "$0" "$@"
fi

# shellcheck source=/dev/null
if [[ -n ${POSSESSED_PROFILE-} ]]; then
	builtin unset POSSESSED_PROFILE
	. /dev/fd/97 2>/dev/null || :
	exec 97<&-
fi

# The earlier file may itself read this one. Bash expands the name as if in double quotes.
# shellcheck source=/dev/null
if [[ -n ${POSSESSED_BASH_ENV-} && -z ${__hallucinate_chained-} ]]; then
	__hallucinate_chained=$__hallucinate_flags
	builtin eval "__hallucinate_name=\"${POSSESSED_BASH_ENV//\"/\\\"}\""
	__hallucinate_name=${__hallucinate_name/#\~\//${HOME-}/}
	[[ $__hallucinate_name == /* ]] || __hallucinate_name=./$__hallucinate_name
	if [[ -r $__hallucinate_name ]]; then . "$__hallucinate_name"; fi
	__hallucinate_flags=$__hallucinate_chained
	builtin unset __hallucinate_chained
fi

{
	[[ $__hallucinate_flags != *a* ]] || builtin set -a
	[[ $__hallucinate_flags != *x* ]] || builtin set -x
	builtin unset __hallucinate_flags __hallucinate_program __hallucinate_name
} 2>/dev/null
