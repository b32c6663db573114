package ledger_test

import (
	"io/fs"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"possessed/vibe/internal/ledger"
)

func TestErrorsAreThoseOfUnix(t *testing.T) {
	f := empty()
	must(t, f.MkdirAll("/d/e"), f.WriteFile("/f", nil), f.Symlink("loop", "/loop"), f.Symlink("d/e", "/link"))
	is(t, errOf(f.Stat("/loop")), syscall.ELOOP)
	is(t, errOf(f.Stat("/f/")), syscall.ENOTDIR)
	is(t, errOf(f.ReadFile("/d")), syscall.EISDIR)
	is(t, f.Mkdir("/f"), syscall.EEXIST)
	is(t, f.Mkdir(strings.Repeat("n", 256)), syscall.ENAMETOOLONG)
	is(t, f.Unlink("/d"), syscall.EISDIR)
	is(t, f.Rmdir("/d"), syscall.ENOTEMPTY)
	is(t, f.Rmdir("/d/e/."), syscall.EINVAL)
	is(t, f.Rmdir("/link/"), syscall.ENOTDIR)
	is(t, f.Rmdir("/"), syscall.EBUSY)
	is(t, f.Rename("/d", "/link/in"), syscall.EINVAL)
	is(t, f.Rename("/d/.", "/g"), syscall.EBUSY)
	is(t, f.Rename("/link/", "/g"), syscall.ENOTDIR)
	is(t, f.Link("/d", "/g"), syscall.EPERM)
	is(t, f.CopyFile("/f", "/g/"), syscall.ENOTDIR)
	is(t, f.Symlink("f", "/g/"), syscall.ENOENT)
	equal(t, look(f, "/link/.."), "e")
}

func TestPermissions(t *testing.T) {
	root := empty()
	must(t, root.Mkdir("/tmp"), root.Chmod("/tmp", fs.ModeSticky|0o777), root.Mkdir("/vault"), root.Chmod("/vault", 0o700),
		root.WriteFile("/tmp/f", []byte("x")), root.Chown("/tmp/f", "", "staff"), root.Chmod("/tmp/f", 0o640))
	user := root
	user.User = ledger.User{Name: "ann", Group: "ann"}
	is(t, user.Mkdir("/d"), syscall.EACCES)
	is(t, errOf(user.Stat("/vault/f")), syscall.EACCES)
	is(t, errOf(user.ReadFile("/tmp/f")), syscall.EACCES)
	is(t, user.Unlink("/tmp/f"), syscall.EPERM)
	is(t, user.Chmod("/tmp/f", 0o777), syscall.EPERM)
	is(t, root.Access("/tmp/f", ledger.Execute), syscall.EACCES)
	user.User.Groups = []string{"staff"}
	equal(t, look(user, "/tmp/f"), "x")
	is(t, user.WriteFile("/tmp/f", nil), syscall.EACCES)
	must(t, user.WriteFile("/tmp/own", nil), user.Chown("/tmp/own", "", "staff"))
	is(t, user.Chown("/tmp/own", "root", ""), syscall.EPERM)
}

func TestACopyIsApartAndALinkIsNot(t *testing.T) {
	f := empty()
	must(t, f.WriteFile("/f", []byte("a")), f.CopyFile("/f", "/copy"), f.Link("/f", "/hard"))
	for _, name := range []string{"f", "copy"} {
		w, err := f.Create(name, true)
		must(t, err, errOf(w.Write([]byte(name))))
	}
	equal(t, look(f, "/hard")+" "+look(f, "/copy"), "af acopy")
}

func TestBytesAreLimitedAndGivenBack(t *testing.T) {
	f := empty()
	must(t, f.Mknod("/zero"), f.WriteFile("/0", make([]byte, ledger.MaxFile)))
	is(t, errOf(f.ReadFile("/zero")), syscall.EFBIG)
	w, _ := f.Create("/0", true)
	is(t, errOf(w.Write([]byte("x"))), syscall.ENOSPC)
	must(t, f.Unlink("/zero"))
	for i := 1; i < ledger.MaxBytes/ledger.MaxFile; i++ {
		must(t, f.CopyFile("/0", strconv.Itoa(i)))
	}
	is(t, f.CopyFile("/0", "/more"), syscall.ENOSPC)
	is(t, f.Symlink("0", "/more"), syscall.ENOSPC)
	must(t, f.Unlink("/1"), f.CopyFile("/0", "/more"))
}

func TestNodesAreLimitedAndGivenBack(t *testing.T) {
	f, _ := unimagined()
	for i := 1; i < ledger.MaxNodes; i++ {
		must(t, f.WriteFile(strconv.Itoa(i), nil))
	}
	is(t, f.Mkdir("/more"), syscall.ENOSPC)
	is(t, f.Unlink("/taken/on/trust"), syscall.ENOSPC)
	must(t, f.Unlink("/1"), f.Mkdir("/more"))
}
