# Makes an interactive zsh log its failures. While a command runs, its standard
# error goes through a terminal that possessed listens on.

typeset -g __hallucinate_program='PROGRAM'

# In a haunted shell the ghost does the logging.
[[ -o interactive && -z ${__possessed_prefix-} ]] || return 0

__hallucinate_tell() {
	builtin print -rn -- "$__hallucinate_line" |
		ARGV0=possessed "$__hallucinate_program" report --shell zsh --pid $$ --dir "$__hallucinate_from" "$@" &!
}

# With HIST_REDUCE_BLANKS, preexec is given the line without its leading space.
__hallucinate_typed() {
	builtin emulate -L zsh
	typeset -g __hallucinate_hidden=${(M)1#[[:blank:]]}
}

__hallucinate_begin() {
	builtin emulate -L zsh
	[[ -z $__hallucinate_hidden && -n $POSSESSED_LOG && -x $__hallucinate_program ]] || return 0
	typeset -g __hallucinate_line=$1 __hallucinate_from=$PWD __hallucinate_dir=
	[[ ! -t 2 ]] || __hallucinate_dir=$(__hallucinate_tell)
	[[ -z $__hallucinate_dir ]] || exec {__hallucinate_stderr}>&2 2>>$__hallucinate_dir/stderr
	return 0
}

__hallucinate_end() {
	local code=$? REPLY
	builtin emulate -L zsh
	if [[ -n $__hallucinate_dir ]]; then
		[[ ! -t 2 ]] || exec 2>&$__hallucinate_stderr
		exec {__hallucinate_stderr}>&-
		{ builtin print $code 1<>$__hallucinate_dir/status && builtin read -r -t 1 } 2>/dev/null <>$__hallucinate_dir/done
	elif [[ -n $__hallucinate_line ]] && ((code)); then
		(__hallucinate_tell --status $code &>/dev/null)
	fi
	typeset -g __hallucinate_line= __hallucinate_dir=
}

typeset -ga zshaddhistory_functions preexec_functions precmd_functions
zshaddhistory_functions=(__hallucinate_typed ${zshaddhistory_functions:#__hallucinate_typed})
preexec_functions=(${preexec_functions:#__hallucinate_begin} __hallucinate_begin)
precmd_functions=(__hallucinate_end ${precmd_functions:#__hallucinate_end})
