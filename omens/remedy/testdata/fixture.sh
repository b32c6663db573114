# Fills the current folder for the cases in cases.txt.
set -e
mkdir -p lib/core manual assets .hidden
printf 'one\ntwo\ntwo\nthree\n' >words.txt
printf 'ash:4\nelm:12\noak:9\n' >trees.dat
printf 'left\tright\n' >tabs.tsv
printf '{"port": 80}\n' >settings.json
printf 'print("up")\n' >lib/server.py
printf 'console.log("up")\n' >lib/worker.js
printf 'print "up\\n";\n' >lib/core/report.pl
printf '# Intro\n' >manual/Intro.md
printf 'x\n' >'manual/user guide.md'
printf 'int main(void) { return 0; }\n' >prog.c
printf 'package main\n\nfunc main() {}\n' >manual/main.go
printf 'module example\n\ngo 1.21\n' >manual/go.mod
printf 'all: lint\nlint:\n\t@true\ninstall:\n\t@true\nclean:\n\t@true\nbroken:\n\t@cat missing.txt\n' >Makefile
printf '{"name": "x", "version": "1.0.0", "scripts": {"compile": "true", "format": "true"}}\n' >package.json
printf '#!/bin/sh\necho ready\n' | tee locked.sh >launch.sh
cat >cli.py <<'END'
import argparse
p = argparse.ArgumentParser()
p.add_argument("--output-dir")
p.add_argument("--verbose", action="store_true")
p.add_argument("-q", "--quiet", action="store_true")
p.add_argument("--level", choices=["debug", "warning", "error"])
sub = p.add_subparsers(dest="command")
sub.add_parser("migrate")
sub.add_parser("serve")
p.parse_args()
END
chmod +x launch.sh
tar -czf backup.tar.gz manual
gzip -k words.txt
git init -q -b trunk .
git config user.name Test
git config user.email test@example.invalid
git add .
git commit -qm first
git tag -m stable stable
git branch bugfix/parser
git branch staging
git init -q --bare .git/far.git
git remote add upstream .git/far.git
git push -q upstream trunk
echo more >>tabs.tsv
git commit -qam second
