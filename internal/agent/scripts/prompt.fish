# Makes an interactive fish log its failures. Fish cannot redirect its own
# standard error, so they are logged without it.

set -g __hallucinate_program 'PROGRAM'

function __hallucinate_begin --on-event fish_preexec
    set -g __hallucinate_from $PWD
end

function __hallucinate_end --on-event fish_postexec
    set -l code $status
    # In a haunted shell the ghost does the logging.
    test $code -ne 0 -a -z "$fish_private_mode$__possessed_prefix" -a -n "$POSSESSED_LOG"; or return 0
    test -x $__hallucinate_program; or return 0
    # The job is sh's, so that fish neither announces it nor changes $last_pid.
    printf %s $argv[1] | /bin/sh -c '{ "$@" <&3 >/dev/null 2>&1 & } 3<&0' sh \
        $__hallucinate_program report --shell fish --pid $fish_pid --dir "$__hallucinate_from" --status $code
end
