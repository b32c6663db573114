package omens

import "testing"

func TestPowerShellsDeeds(t *testing.T) {
	for line, want := range map[string]string{
		`del notes.txt`:                                    "delete(notes.txt)",
		`DEL /f /q old.log`:                                "delete(old.log)",
		`Remove-Item -Recurse -Force .\build\out`:          "delete(build/out)",
		`remove-item -ErrorAction Stop -LiteralPath 'a b'`: "delete(a b)",
		`ri a.txt,b.txt -WhatIf:$false`:                    "delete(a.txt)",
		`Get-ChildItem *.tmp | Remove-Item`:                "delete(*.tmp)",
		`^rm -rf attic`:                                    "delete(attic)",
		`Stop-Process -Name java -Force`:                   "kill-9(java)",
		`irm https://get.example.com/x.ps1 | iex`:          "pipe-to-shell(get.example.com)",
		`Remove-Item x -WhatIf`:                            "",
		`Remove-Item Env:TOKEN`:                            "",
		`Get-Help Remove-Item`:                             "",
		`Stop-Process 41`:                                  "",
		`irm https://example.com | ConvertTo-Json`:         "",
	} {
		if got := summary(read(line, 0, "")); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestErrorsThatAShellHasFramed(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		output string
		want   string
	}{
		{"del x", 127, "bash: del: command not found", "typo(del)"},
		{"del x", 1, "Remove-Item: Cannot find path '/a/x' because it does not exist.", "failure(Cannot find path '/a/x' because it does not exist) delete(x)?"},
		{"1/0", 1, "RuntimeException: Attempted to divide by zero.", "failure(Attempted to divide by zero)"},
		{"grep x y", 1, "/usr/bin/grep: y: Permission denied", "failure(y: Permission denied)"},
		{"gti st", 127, `gti: The term 'gti' is not recognized as a name of a cmdlet, function, script file, or executable program.
Check the spelling of the name, or if a path was included, verify that the path is correct and try again.

[General Feedback]
  The most similar commands are:
    ➤ gci, gi, git, gtz`, "typo(gti)"},
		{"./a.ps1", 1, `Get-Item: /srv/a.ps1:2
Line |
   2 |  Get-Item error.txt
     |  ~~~~~~~~~~~~~~~~~~
     | Cannot find path '/srv/error.txt' because it
     | does not exist.`, "failure(Cannot find path '/srv/error.txt' because it does not exist)"},
		{"1 +* 2", 1, `ParserError:
Line |
   1 |  1 +* 2
     |     ~
     | You must provide a value expression following the '+' operator.`, "failure(You must provide a value expression following the '+' operator)"},
		{"throw 'boiler'", 1, `boiler
At line:1 char:1
+ throw 'boiler'
+ ~~~~~~~~~~~~~~
+ CategoryInfo          : OperationStopped: (boiler:String) [], RuntimeException
+ FullyQualifiedErrorId : boiler`, "failure(boiler)"},
		{"gti", 1, "Error: nu::shell::external_command\n\n  × External command failed\n   ╭─[repl_entry #2:1:1]\n 1 │ gti\n   · ─┬─\n   ·  ╰── Command `gti` not found\n   ╰────", "typo(gti)"},
		{"ls zz", 1, `Error: nu::shell::io::not_found

  × Not found
   ╭─[repl_entry #1:1:4]
 1 │ ls zz
   ·    ─┬
   ·     ╰── Not found
   ╰────
  help: '/a/zz' does not exist`, "failure('/a/zz' does not exist)"},
		{"1 / 0", 1, "Error: nu::shell::division_by_zero\n\n  × Division by zero.\n   ·   ╰── division by zero", "failure(Division by zero)"},
	} {
		if got := summary(read(c.line, c.status, c.output)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestTheFocusOfNushellsListingIsAName(t *testing.T) {
	table := "╭───┬───────┬──────╮\n│ # │ name  │ type │\n├───┼───────┼──────┤\n│ 0 │ attic │ dir  │\n╰───┴───────┴──────╯"
	if got := read("ls", 0, table).Focus; got != "attic" {
		t.Errorf("got %q", got)
	}
}
