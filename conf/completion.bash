# shellcheck shell=bash
# Bash completion for tickq's commands. Options, and the kinds of their values and of operands, are
# read from each command's --help. What a command prints is only ever compared and quoted: it must
# not reach eval, compgen -W or an array's subscript.

# Splits the line up to the cursor. Sets `words`, the last of which is being completed; `kept`, the
# part of that which readline will not replace; and `quote`, if one is open.
_tickq_split() {
	local line=${COMP_LINE:0:COMP_POINT} word='' i c
	for ((i = 0; i < ${#line}; i++)); do
		c=${line:i:1}
		if [[ $c == \\ && $quote != \' ]]; then
			i=$((i + 1))
			word+=${line:i:1}
		elif [[ $c == "$quote" ]]; then
			quote='' kept=$unquoted
		elif [[ $quote ]]; then
			word+=$c
		elif [[ $c == [\'\"] ]]; then
			quote=$c unquoted=$kept kept=$word
		elif [[ $c == [[:space:]] ]]; then
			[[ -z $word ]] || words+=("$word")
			word='' kept=''
		else
			[[ $c != @ || ${COMP_WORDBREAKS-} != *@* ]] || kept=$word
			word+=$c
			[[ $c == @ || ${COMP_WORDBREAKS-} != *"$c"* ]] || kept=$word
		fi
	done
	words+=("$word")
}

# Offers each line of standard input that continues the word after `lead`.
_tickq_offer() {
	local name
	while IFS= read -r name; do
		[[ $name && $lead$name == "$word"* ]] || continue
		name=$lead$name
		name=${name:${#kept}}
		[[ $name != *= ]] || compopt -o nospace 2>/dev/null
		case $quote in
		\') name=${name//\'/\'\\\'\'} ;;
		\")
			name=${name//\\/\\\\} name=${name//\"/\\\"} name=${name//\$/\\\$}
			name=${name//\`/\\\`} name=${name//!/\"\\!\"}
			;;
		*)
			[[ -z $name ]] || printf -v name %q "$name"
			name=${name//\\,/,}
			;;
		esac
		# Readline closes the quote, unless the text ends in such a mark.
		[[ -z $quote || $name != *"$quote" ]] || name+=$quote
		COMPREPLY+=("$name")
	done
}

# Asking would make a personal instance where there is none.
_tickq_has_instance() {
	if [[ ${TICKQ_HOME-} ]]; then
		[[ -d $TICKQ_HOME ]]
	else
		[[ -d /etc/tickq || -d ${XDG_STATE_HOME:-${HOME-}/.local/state}/tickq ]]
	fi
}

# The command that is being completed, in the dialect in force.
_tickq_self() (
	if ! _tickq_has_instance && [[ ! -s ${XDG_CONFIG_HOME:-${HOME-}/.config}/tickq/dialect ]]; then
		export TICKQ_DIALECT=${TICKQ_DIALECT:-pbs}
	fi
	timeout 2 "$program" "$@" </dev/null 2>&1
)

# _tickq_ask COMMAND...: one of the same installation, in the one dialect that is read here.
_tickq_ask() {
	local real
	_tickq_has_instance && real=$(readlink -f -- "$program") &&
		TICKQ_DIALECT=pbs timeout 2 "${real%/*}/$1" "${@:2}" </dev/null 2>/dev/null
}

_tickq_jobs() {
	local ids
	ids=$(_tickq_ask qselect -u "${USER:-$(id -un)}")
	# Others' jobs are offered once a digit narrows them down.
	[[ $word != "$lead"[0-9]* ]] || ids=$(_tickq_ask qselect)
	if [[ $(_tickq_self --version) == *'Grid Engine'* ]]; then
		grep -oE '^[0-9]+' <<<"$ids"
	else
		cut -d . -f 1 <<<"$ids"
	fi
}

_tickq_nodes() { _tickq_ask pbsnodes -a | grep '^[^[:space:]]'; }

_tickq_resources() {
	case $(_tickq_self --version) in
	*'Grid Engine'*) printf '%s=\n' h_rt s_rt h_cpu h_vmem mem_free gpu hostname ;;
	*TORQUE*) printf '%s=\n' nodes ppn gpus procs walltime cput mem pmem ;;
	*) printf '%s=\n' select ncpus mem ngpus mpiprocs ompthreads host place walltime cput ;;
	esac
	{ _tickq_ask qstat -Bfw | sed 's/ = .*/ = /' && _tickq_ask pbsnodes -a; } |
		sed -nE '/\.(host|vnode|mem|ncpus|ngpus) /d; s/^ *resources_available\.([^ ]+) = /\1=/p' |
		sort -u
}

# _tickq_values NAME: completes what --help calls so.
_tickq_values() {
	local name=${1^^} lead=$lead
	[[ $name != *,...* || $word != *,* ]] || lead=${word%,*},
	case $name in
	*RESOURCE*)
		[[ $word != *[,:+]* ]] || lead=${word%"${word##*[,:+]}"}
		if [[ $word =~ ^"$lead"(host|hostname|vnode)= ]]; then
			lead=${BASH_REMATCH[0]}
			_tickq_offer < <(_tickq_nodes)
		else
			_tickq_offer < <(_tickq_resources)
		fi
		;;
	*QUEUE*) _tickq_offer < <(_tickq_ask qstat -Qfw | sed -n 's/^Queue: //p') ;;
	*JOB*) _tickq_offer < <(_tickq_jobs) ;;
	*NODE* | *HOST*) _tickq_offer < <(_tickq_nodes) ;;
	*RESERVATION*) _tickq_offer < <(_tickq_ask pbs_rstat | grep -oE '^R[0-9]+') ;;
	*USER*) _tickq_offer < <(compgen -u) ;;
	*SIGNAL*) _tickq_offer < <(compgen -A signal SIG | sed 's/^SIG//') ;;
	*FOLDER* | *DIR*) compopt -o dirnames 2>/dev/null ;;
	*FILE* | *PATH* | *SCRIPT* | *INPUT* | *PROGRAM* | *SHELL* | LOG* | *SAVED-RUN*)
		compopt -o default 2>/dev/null
		;;
	*) [[ ! $1 =~ ^[a-z0-9_|]+$ ]] || _tickq_offer <<<"${1//|/$'\n'}" ;;
	esac
}

# _tickq_option OPTION: sets `value` to the name of the value that it takes, or to nothing.
_tickq_option() {
	local line
	value=''
	for line in "${help[@]}"; do
		[[ $line == "  $1 "* ]] || continue
		line=${line#"  $1 "}
		[[ $line == ' '* ]] || value=${line%% *}
		return 0
	done
	# In a cluster of letters, the last may take one.
	[[ ! $1 =~ ^-[[:alnum:]]{2,3}$ ]] || ! _tickq_is_flag "${1:0:2}" || _tickq_option "-${1:2}"
}

_tickq_is_flag() { [[ ${help[*]} == *"  $1  "* ]]; }

# qadm's usage is a list of actions, each of which starts with its own words.
_tickq_action() {
	local action i typed=${#operands[@]}
	local -a parts
	while IFS= read -r action; do
		read -ra parts <<<"$action"
		for ((i = 0; i < typed && i < ${#parts[@]}; i++)); do
			[[ ${parts[i]} =~ ^[a-z] && "|${parts[i]}|" != *"|${operands[i]}|"* ]] && continue 2
		done
		if [[ ${operands[*]} == 'points import'* ]]; then
			_tickq_values FILE
		elif ((typed < ${#parts[@]})); then
			_tickq_values "${parts[typed]#[}"
		elif [[ ${parts[-1]} == *... ]]; then
			_tickq_values "${parts[-1]}"
		fi
	done <<<"${usage// | /$'\n'}"
}

_tickq_operand() {
	local usage=${help[0]#usage: * } name
	local -a names
	usage=${usage#'[OPTION]... '}
	case ${program##*/}:${#operands[@]} in
	qadm:*) _tickq_action ;;
	qmove:0) _tickq_values QUEUE ;;
	qmove:*) _tickq_values JOB ;;
	*)
		# Without the options and their values.
		read -ra names < <(sed -E 's/\[-[^]]*\]//g; s/[][|]/ /g' <<<"$usage")
		for name in "${names[@]}"; do
			[[ $name != [A-Z]* ]] || _tickq_values "$name"
			[[ $name != NODE || $usage != *COMMAND* || ${#operands[@]} == 0 ]] || COMPREPLY=()
		done
		;;
	esac
}

_tickq() {
	local kept='' unquoted='' quote='' lead='' value='' program word i
	local -a words=() operands=() help=()
	local IFS=$' \t\n'
	COMPREPLY=()
	_tickq_split
	word=${words[-1]}
	program=$(type -P -- "${1/#\~\//${HOME-}/}") && mapfile -t help < <(_tickq_self --help)
	if [[ ${help[0]-} != 'usage: '* ]]; then
		compopt -o default 2>/dev/null
		return 0
	fi
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		if [[ ${words[i]} == -- || (${words[i]} == [\<\>] && $i == $((${#words[@]} - 2))) ]]; then
			compopt -o default 2>/dev/null
			return 0
		elif [[ $value ]]; then
			value=''
		elif [[ ${words[i]} == -?* ]]; then
			_tickq_option "${words[i]}"
		else
			operands+=("${words[i]}")
		fi
	done
	if [[ -z $value && $word == -*=* ]]; then
		lead=${word%%=*}=
		_tickq_option "${lead%=}"
	fi
	if [[ $value ]]; then
		_tickq_values "$value"
	elif [[ $word == -* ]]; then
		_tickq_offer < <(printf '%s\n' "${help[@]}" | grep -oE '^  -[^ ,]+(, -[^ ]+)?' | tr -s ' ,' '\n')
	else
		_tickq_operand
	fi
	return 0
}
