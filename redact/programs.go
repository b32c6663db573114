package redact

import (
	"strings"

	"possessed/internal/cmdline"
)

// programRule masks what only this program treats as a secret: -p is a password
// to sshpass and a port to ssh. c starts at the program's name.
func programRule(name string, c command) {
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlpump", "mysqlsh", "mysqlbinlog",
		"mysqlslap", "mysql_upgrade", "mysql_secure_installation", "mariadb-check", "mariadb-import", "mariabackup", "xtrabackup",
		"mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "7zz", "rar", "unrar":
		// A separate word after -p is the database or the archive.
		for i, word := range c.words {
			if strings.HasPrefix(word.Text, "-p") || strings.HasPrefix(word.Text, "-hp") && strings.HasSuffix(name, "rar") {
				c.mask(i, "p", certain)
			}
		}
		c.maskAfter("password", 1, strings.HasSuffix(name, "admin"))
	case "sshpass":
		c.upTo(3).maskFlag("-p", certain)
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "twine", "cqlsh", "cypher-shell", "rdesktop",
		"useradd", "usermod", "rabbitmqadmin", "beeline", "ncftp", "ncftpget", "ncftpput", "evil-winrm", "steghide", "mycli", "vncdo":
		c.maskFlag("-p", certain)
	case "sqlcmd", "bcp", "osql", "isql", "tsql", "ipmitool", "mosquitto_pub", "mosquitto_sub", "zip", "unzip", "zipcloak", "p4":
		c.maskFlag("-P", certain)
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd", "slappasswd", "iscsiadm":
		c.maskFlag("-w", certain)
		if strings.HasSuffix(name, "passwd") {
			c.maskFlags("-s -a")
		}
	case "redis-cli", "valkey-cli", "keydb-cli", "redis-benchmark":
		c.maskFlag("-a", certain)
		if at := c.index("AUTH auth"); at >= 0 && at < len(c.words)-1 {
			c.mask(len(c.words)-1, "", certain)
		}
	case "snmpwalk", "snmpget", "snmpset", "snmpbulkwalk", "snmptrap":
		c.maskFlags("-A -X")
		if !c.has("public") {
			c.maskFlag("-c", certain)
		}
	case "ssh-keygen":
		c.maskFlags("-N -P")
	case "security":
		if strings.HasPrefix(c.text(1), "add-") || strings.HasSuffix(c.text(1), "-keychain") || c.text(1) == "import" {
			c.maskFlags("-w -p -P")
		}
	case "plink", "pscp", "putty", "psftp":
		c.maskFlag("-pw", certain)
	case "openssl":
		c.maskFlags("-k -K -hmac")
		for i, word := range c.words {
			if strings.HasPrefix(word.Text, "pass:") {
				c.mask(i, "pass:", certain)
			}
		}
		if operands := c.operands(); c.text(1) == "passwd" && len(operands) > 1 && !c.has("-stdin -in") && c.text(len(c.words)-2) != "-salt" {
			c.mask(operands[len(operands)-1], "", certain)
		}
	case "curl":
		c.maskPair("-u -U -E --cert --proxy-cert", ":")
		if at := c.index("-b --cookie"); at >= 0 && at+1 < len(c.words) {
			word := c.words[at+1]
			inside, _ := quotedValue(c.scan.text, c.offset+word.Start)
			if inside.start == 0 {
				inside = span{c.offset + word.Start, c.offset + word.End}
			}
			c.scan.spans = append(c.scan.spans, cookies(c.scan.text, span{inside.start, min(inside.end, c.offset+word.End)}, false)...)
		}
	case "http", "https", "xh", "hey":
		c.maskPair("-a", ":")
	case "ab":
		c.maskPair("-A -P", ":")
	case "lftp":
		c.maskPair("-u", ",")
	case "smbclient", "rpcclient", "smbget", "smbcacls", "winexe":
		c.maskPair("-U --user", "%")
	case "net":
		c.maskPair("-U", "%")
		c.maskAfter("user", 2, true)
		if last := len(c.words) - 1; c.text(1) == "use" && strings.HasPrefix(c.text(last-1), "/user:") {
			c.mask(last, "", certain)
		}
	case "sqlplus", "expdp", "impdp", "rman", "sqlldr":
		for _, i := range c.operands() {
			if user, rest, found := strings.Cut(c.raw(i), "/"); found && all(user, isWord) {
				password, _, _ := strings.Cut(rest, "@")
				if start := c.offset + c.words[i].Start + len(user) + 1; !harmless(password) {
					c.scan.add(start, start+len(password))
				}
			}
		}
	case "xfreerdp", "wlfreerdp", "cmdkey":
		for i := range c.words {
			if flag, _, _ := strings.Cut(c.text(i), ":"); cmdline.In(flag, "/p /pass") {
				c.mask(i, ":", certain)
			}
		}
	case "htpasswd", "mosquitto_passwd":
		if operands := c.operands(); len(operands) >= 2 && (&cmdline.Call{Args: c.texts()}).Has("-b") {
			c.mask(operands[len(operands)-1], "", certain)
		}
	case "rabbitmqctl":
		c.maskAfter("add_user change_password authenticate_user", 2, true)
	case "wpa_passphrase":
		c.mask(2, "", certain)
	case "nmcli":
		c.maskAfter("password", 1, true)
	case "networksetup":
		c.maskAfter("-setairportnetwork", 3, true)
	case "vault", "bao":
		if c.text(1) == "login" && !strings.Contains(c.text(2), "=") || c.text(2) == "unseal" {
			c.maskAfter("login unseal", 1, true)
		}
	case "bw":
		c.maskAfter("unlock", 1, true)
		c.maskAfter("login", 2, true)
	case "mc":
		c.maskAfter("set", 4, c.text(1) == "alias")
	case "ngrok":
		c.maskAfter("authtoken add-authtoken", 1, true)
	case "cargo":
		c.maskAfter("login", 1, true)
	case "rclone":
		c.maskAfter("obscure", 1, true)
		c.maskAfter("pass", 1, c.text(1) == "config")
	case "cf":
		c.maskAfter("auth", 2, true)
	case "pulumi":
		if operands := c.operands(); c.has("--secret") && len(operands) == 4 {
			c.mask(operands[3], "", certain)
		}
	case "signtool":
		c.maskFlags("/p")
	case "pdftk":
		c.maskFlags("input_pw owner_pw user_pw")
	case "pdftotext", "pdfinfo", "pdftoppm", "pdfimages":
		c.maskFlags("-upw -opw")
	case "sendemail", "sendEmail":
		c.maskFlags("-xp")
	case "grafana-cli", "grafana", "neo4j-admin":
		c.maskFlags("reset-admin-password set-initial-password")
	case "ansible-vault":
		c.maskFlags("encrypt_string")
	case "mkpasswd":
		if last := len(c.words) - 1; last > 0 && !cmdline.In(c.text(last-1), "-m -S -R -l --method") {
			c.mask(last, "", likely)
			c.maskAfter("-m", 2, true)
		}
	case "codecov", "nuget":
		c.maskFlag("-t", faint)
		c.maskFlag("-k", faint)
	case "poetry", "composer":
		for i := range c.words {
			if kind, _, _ := strings.Cut(c.text(i), "."); kind == "http-basic" {
				c.mask(i+2, "", certain)
			} else if cmdline.In(kind, "github-oauth gitlab-oauth") {
				c.mask(i+1, "", certain)
			}
		}
	case "bundle":
		if last := len(c.words) - 1; c.text(1) == "config" && strings.Count(c.text(last), ":") == 1 && strings.Contains(c.text(last-1), ".") && !strings.Contains(c.text(last), "/") {
			c.mask(last, ":", certain)
		}
	case "ConvertTo-SecureString":
		if operands := c.operands(); len(operands) > 0 {
			c.mask(operands[0], "", certain)
		}
	}
}

func (c command) maskFlags(flags string) {
	for i, word := range c.words {
		if cmdline.In(word.Text, flags) {
			c.mask(i+1, "", certain)
		}
	}
}

// maskAfter masks the nth word after one of the verbs, if the rule applies.
func (c command) maskAfter(verbs string, n int, applies bool) {
	if at := c.index(verbs); applies && at > 0 {
		c.mask(at+n, "", certain)
	}
}

func (c command) texts() []string {
	texts := make([]string, len(c.words))
	for i, word := range c.words {
		texts[i] = word.Text
	}
	return texts
}
