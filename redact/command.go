package redact

import (
	"slices"
	"strings"

	"possessed/internal/cmdline"
)

// Command redacts a command line and its output together, so that a secret
// given on the line is also masked where the output repeats it. A secret that the
// line assigns is kept as by [Redactor.Variable]. The shell's aliases are seen through.
//
// The output is withheld altogether if the line runs a program whose purpose is
// to print secrets, or expands a secret-looking variable whose value is not known.
func (r *Redactor) Command(line string, aliases map[string]string, output string) (redactedLine, redactedOutput Text) {
	for _, phrase := range cmdline.Split(line) {
		for _, word := range phrase.Words {
			if name, value, ok := strings.Cut(word.Text, "="); ok && all(name, isName) && certain.holds(value) && classify(name) == certain {
				r.Variable(name, value)
			}
		}
	}
	redactedLine = r.Text(line)
	if r.expandsUnknown(line) || slices.ContainsFunc(cmdline.Parse(line, aliases), printsSecrets) {
		return redactedLine, Text{}
	}
	local := Redactor{values: slices.Clone(r.values), patterns: r.patterns}
	if spans, err := r.find(line); err == nil {
		for _, found := range spans {
			local.learn(line[found.start:found.end])
		}
	}
	return redactedLine, local.Text(output)
}

func (r *Redactor) expandsUnknown(line string) bool {
	for _, rest := range strings.Split(line, "$")[1:] {
		rest = strings.TrimPrefix(rest, "{")
		name := rest[:skip(rest, 0, func(b byte) bool { return isAlnum(b) || b == '_' })]
		// A variable that this very line sets may not hold what it held before.
		if name != "PWD" && classify(name) >= likely && (!r.names[name] || strings.Count(line, name) > strings.Count(line, "$"+name)+strings.Count(line, "${"+name)) {
			return true
		}
	}
	return false
}

// Programs that print secrets, each with the words that must be among its arguments.
const secretPrinters = `pass|gopass|passage|op|bw|rbw|lpass|keepassxc-cli|secret-tool|keyring|pwgen|apg|diceware|xkcdpass|oathtool|
age-keygen|mkpasswd|pbpaste|wl-paste|ssh-askpass|systemd-ask-password|wpa_passphrase|htpasswd|chamber|aws-vault|sops|
gh auth token|gh auth --show-token|glab auth token|git credential|heroku auth:token|heroku config|heroku config:get|fly auth token|fly tokens|
vault read|vault kv|vault token|vault login|vault print|vault unwrap|vault init|bao read|bao kv|doppler secrets|infisical secrets|
security find-generic-password|security find-internet-password|security dump-keychain|ansible-vault view|ansible-vault decrypt|
gpg -d|gpg --decrypt|gpg --export-secret-keys|gpg2 -d|age -d|age --decrypt|openssl rand|openssl -d|openssl passwd|wg genkey|wg genpsk|wg showconf|
aws get-secret-value|aws get-login-password|aws --with-decryption|aws get-session-token|aws export-credentials|aws configure get|aws get-token|
gcloud print-access-token|gcloud print-identity-token|gcloud secrets access|az get-access-token|az keyvault secret|az keys list|
kubectl secret -o|kubectl secrets -o|kubectl secret --output|kubectl create token|kubectl view --raw|oc whoami -t|kubeadm token|
terraform output -raw|terraform output -json|pulumi --show-secrets|nmcli --show-secrets|nmcli show-password|npm token|rclone reveal|
xclip -o|xsel -o|base64 -d|base64 --decode|base64 -D`

func printsSecrets(call *cmdline.Call) bool {
	if strings.HasPrefix(call.Name, "docker-credential-") || strings.HasPrefix(call.Name, "git-credential-") {
		return true
	}
	if cmdline.In(call.Name, "cat head tail less more bat printenv") && slices.ContainsFunc(call.Operands(""), secretFile) {
		return true
	}
	for printer := range strings.SplitSeq(secretPrinters, "|") {
		words := strings.Fields(printer)
		if words[0] == call.Name && !slices.ContainsFunc(words[1:], func(word string) bool { return !hasArgument(call, word) }) {
			return true
		}
	}
	return false
}

func hasArgument(call *cmdline.Call, word string) bool {
	return slices.ContainsFunc(call.Args, func(arg string) bool {
		return arg == word || strings.HasPrefix(arg, word+"/") || word[0] == '-' && strings.HasPrefix(arg, word)
	})
}
