# shellcheck shell=bash
# Makes an interactive bash log its failures. While a command runs, its standard
# error goes through a terminal that possessed listens on.
# shellcheck disable=SC2016,SC2128,SC2178 # hooks are expanded later; PROMPT_COMMAND may be an array

__hallucinate_program='PROGRAM'

# In a haunted shell the ghost does the logging.
if [[ $- != *i* || -n ${__possessed_prefix-} || -n ${__hallucinate_hooked-} ]]; then
	return 0
fi
__hallucinate_hooked=1 __hallucinate_dir='' __hallucinate_armed=0 __hallucinate_from=$PWD

__hallucinate_remember() {
	local status=$?
	__hallucinate_before=$(HISTTIMEFORMAT='' builtin history 1) __hallucinate_from=$PWD
	return "$status"
}

# __hallucinate_tell ARG... hands over the line just typed, if the history has taken it.
__hallucinate_tell() {
	local entry
	entry=$(HISTTIMEFORMAT='' builtin history 1)
	[[ $entry != "${__hallucinate_before-$entry}" && -n ${POSSESSED_LOG-} && -x $__hallucinate_program ]] || return 0
	builtin printf %s "${entry#*[0-9][ *] }" |
		(exec -a possessed "$__hallucinate_program" report --shell bash --pid $$ --dir "$__hallucinate_from" "$@") &
}

__hallucinate_begin() {
	[[ $__hallucinate_armed == 1 && $BASH_SUBSHELL == 0 ]] || return 0
	__hallucinate_armed=0
	[[ -t 2 ]] || return 0
	__hallucinate_dir=$(__hallucinate_tell)
	[[ -z $__hallucinate_dir ]] || exec 96>&2 2>>"$__hallucinate_dir/stderr"
	return 0
}

__hallucinate_end() {
	local status=$?
	__hallucinate_armed=0
	if [[ -n $__hallucinate_dir ]]; then
		[[ ! -t 2 ]] || exec 2>&96
		exec 96>&-
		{ builtin echo "$status" 1<>"$__hallucinate_dir/status" && builtin read -r -t 1 _; } 2>/dev/null <>"$__hallucinate_dir/done" || :
		__hallucinate_dir=
	elif ((status)); then
		(__hallucinate_tell --status "$status" >/dev/null 2>&1)
	fi
	return "$status"
}

PROMPT_COMMAND=$'__hallucinate_end && :\n'${PROMPT_COMMAND-}$'\n__hallucinate_remember && :'

# PS0 is expanded only when a typed command is about to run. Another's DEBUG trap is
# left alone: then, unless it is bash-preexec's, failures are logged without their errors.
if builtin shopt -q promptvars; then
	PS0=${PS0-}'${__hallucinate_hooked+${__hallucinate_hooked:(__hallucinate_armed=1):0}}'
fi
if [[ -n ${bash_preexec_imported-}${__bp_imported-} ]]; then
	preexec_functions+=(__hallucinate_begin)
elif [[ -z ${__hallucinate_trap-} ]]; then
	builtin trap '__hallucinate_begin "$_"' DEBUG
fi
