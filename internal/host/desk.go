package host

import (
	"encoding/json"
	"io"
	"net"
	"time"

	"possessed/internal/rundir"
	"possessed/internal/tenant"
	"possessed/internal/wire"
)

const maxQuestion = 64 << 10

// openDesk answers the questions that are put to the proxy itself.
func (g *guest) openDesk(dir rundir.Dir) {
	listener, err := net.Listen("unix", wire.ProxySocket(dir.Socket()))
	if err != nil {
		return
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go g.answer(conn, dir)
		}
	}()
}

func (g *guest) answer(conn net.Conn, dir rundir.Dir) {
	defer func() { _, _ = recover(), conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(2 * fixPatience))
	var q wire.Question
	if json.NewDecoder(io.LimitReader(conn, maxQuestion)).Decode(&q) != nil {
		return
	}
	tenant.CatchUp(string(dir))
	answer := wire.Answer{Prompt: int(g.keeper.queued.Load())}
	if q.Command == wire.Fix {
		answer = g.answerFix(q)
	}
	_ = json.NewEncoder(conn).Encode(answer)
}
